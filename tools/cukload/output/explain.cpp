#include "output/explain.hpp"

#include "image/target.hpp"
#include "job/build/compile_options.hpp"
#include "options/spelling.hpp"
#include "output/command_line.hpp"
#include "output/console.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <optional>

namespace cukload::cli {

std::string describe_build(const job::KernelFile& file, const job::BuildSpec& spec, const Image& built, bool has_gpu) {
  const std::string targets = detail::join(built.targets(), ", ");
  const Origin& origin = built.origin();
  if (origin.target.empty()) return fmt::format("{}, {} for {}", file.name(), to_string(built.format()), targets);
  const bool is_alone = job::links_of(file, spec).empty();
  std::string_view work = "linked";
  if (is_alone && file.is_ptx()) work = "assembled";
  if (file.source() != nullptr) work = is_alone ? "compiled" : "compiled and linked";
  return fmt::format("{}, {} for {}{}{}", file.name(), work, targets, default_target_remark(targets, spec, has_gpu),
                     origin.cache == CacheUse::hit ? ", from the cache" : "");
}

std::string_view default_target_remark(std::string_view targets, const job::BuildSpec& spec, bool has_gpu) {
  const std::optional<detail::Target> target = detail::try_parse_target(targets);
  const bool is_default = target && target->number == detail::parse_target(default_gpu).number;
  return is_default && !has_gpu && spec.compile.targets.empty() ? " (the default with no GPU)" : "";
}

std::string describe_build(const job::BuiltFile& build) {
  return describe_build(build.file, build.spec, build.image, build.gpu.has_value());
}

void explain_origin(std::string_view name, const Origin& origin, const Options& options) {
  if (!options.json) {
    for (const std::string& note : origin.notes) print_diagnostic("note", note);
  }
  if (!options.verbose) return;
  if (!origin.compiler.empty())
    print_diagnostic("note",
                     fmt::format("{}: compiled by {}, since {}", name, origin.compiler, origin.compiler_reason));
  const std::string_view reason = options.no_cache ? "--no-cache was given" : std::string_view(origin.cache_reason);
  print_diagnostic("note",
                   fmt::format("{}: cache {}{}{}", name, to_string(origin.cache), reason.empty() ? "" : ": ", reason));
}

void explain_build(const job::BuiltFile& build, const Options& options) {
  explain_origin(build.file.name(), build.image.origin(), options);
  if (!options.json) print_compiler_warnings(build.image.warnings());
}

std::exception_ptr explained(const Error& error, const Options& options) {
  std::string text = error.what();
  if (error.code() == ErrorCode::unavailable) {
    text = "nothing was launched: " + text;
  } else if (error.code() == ErrorCode::kernel_fault && options.sanitizers.empty()) {
    text += "\nTo find the line with compute-sanitizer, run:\n  " + sanitizer_command(options);
  }
  return std::make_exception_ptr(Error(error.code(), text));
}

Error with_commands(const job::KernelChoiceNeeded& error, std::span<const std::string> words) {
  const auto& [file, count, names, templates] = error.choices();
  const std::string command = shell_line(words);
  std::string text = fmt::format("{} has {}; choose one with -k:", file,
                                 count == 0 ? "only template kernels" : detail::counted(count, "kernel"));
  for (const std::string& name : names) text += fmt::format("\n  {} -k {}", command, shell_quoted(name));
  if (count > names.size()) text += fmt::format("\nand {} more, which 'cukload inspect' lists", count - names.size());
  for (const std::string& name : templates) {
    text += fmt::format("\n{} is a template: put its arguments in -k {}", name, shell_quoted(name + "<...>"));
  }
  return {error.code(), text};
}

}  // namespace cukload::cli
