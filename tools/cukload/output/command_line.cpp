#include "output/command_line.hpp"

#include "compile/choice_names.hpp"
#include "compile/flags/flag_lists.hpp"
#include "image/names/lookup.hpp"
#include "job/build/compile_options.hpp"
#include "job/plan/arguments/value.hpp"
#include "job/values/number.hpp"
#include "options/spelling.hpp"
#include "output/console.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;

bool has_control(const std::string& word) {
  return printable(word) != word || word.find_first_of("\t\n\r") != std::string::npos;
}

/// Control characters never reach the terminal as they are, so such a word takes the shell's own escapes.
std::string pasteable(const std::string& word) {
  if (!has_control(word)) return shell_quoted(word);
  std::string text = "$'";
  for (const char c : word) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '\'' && c != '\\';
    text += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return text + '\'';
}

void append_each(CommandWords& words, const char* option, const CommandWords& values) {
  for (const std::string& value : values) append_words(words, {option, value});
}

/// Rewrites paths to be relative to another folder.
struct PathRebaser {
  fs::path start{};  ///< Empty for the current folder.

  [[nodiscard]] fs::path of(const fs::path& path) const { return start.empty() ? path : fs::proximate(path, start); }

  /// `[TYPE:]VALUE`, whose file, if it names one, is under `folder`.
  [[nodiscard]] std::string value(std::string_view text, const fs::path& folder) const {
    const job::TypedText typed = job::split_type(text);
    if (!job::is_data_file(typed.value) || folder == start) return std::string(text);
    const std::string_view file = job::split_data_file(typed.value).path;
    return fmt::format("{}{}{}", text.substr(0, text.size() - typed.value.size()), of(folder / file).string(),
                       typed.value.substr(file.size()));
  }

  [[nodiscard]] std::string assignment(const job::ExpectSpec& expect, const fs::path& folder) const {
    return expect.name + '=' + value(expect.value, folder);
  }
};

/// The `TYPE:` that a bare number needs if the image doesn't know the parameter's type.
std::string type_prefix(const Parameter& param, const job::Binding& binding) {
  const auto number = job::parse_number(binding.text);
  if (param.type.kind != TypeKind::unknown || !number) return {};
  Scalar type = detail::integer_of_size(param.size, detail::to_double(*number) < 0);
  if (detail::is_floating(number->type)) type = param.size == 4 ? Scalar::f32 : Scalar::f64;
  return fmt::format("{}:", to_string(type));
}

bool declares(const job::LaunchSpec& launch, std::string_view name) {
  return std::ranges::count(launch.buffers, name, &job::ArgumentSpec::name) != 0;
}

CommandWords input_words(const job::Job& job, const job::JobSpec& spec, std::size_t step, const PathRebaser& paths) {
  const job::Launch& launch = job.launches[step];
  const job::LaunchSpec& typed = spec.launches[step];
  const job::LaunchSpec& by_file = launch.defaults->launch;
  const fs::path& file_folder = by_file.folder;
  CommandWords words;
  for (std::size_t i = 0; i < launch.plan.params.size(); ++i) {
    const job::Binding& param = launch.plan.params[i];
    words.push_back(param.name + '=' + type_prefix(launch.plan.signature[i], param) +
                    paths.value(param.text, param.given == job::ValueSource::by_file ? file_folder : typed.folder));
  }
  for (const job::PlannedBuffer& buffer : job.buffers) {
    const bool is_typed = declares(typed, buffer.name);
    if (!is_typed && (step > 0 || !declares(by_file, buffer.name))) continue;
    append_words(words,
                 {"--buffer", buffer.name + '=' + paths.value(buffer.origin, is_typed ? typed.folder : file_folder)});
  }
  for (const job::GlobalSetting& setting : launch.globals)
    append_words(words, {"--set", setting.global->name + '=' + paths.value(setting.value.text, {})});
  append_words(words, {"--seed", std::to_string(launch.plan.seed)});
  if (launch.warm_up) words.emplace_back("--warm-up");
  return words;
}

/// The inputs and the shape of the first launch, and a `--then` for each later one.
CommandWords step_words(const job::Job& job, const job::JobSpec& spec, std::span<const LaunchConfig> shapes,
                        const PathRebaser& paths) {
  CommandWords words = input_words(job, spec, 0, paths);
  append_words(words, shape_words(shapes.front()));
  for (std::size_t step = 1; step < shapes.size(); ++step) {
    const job::LaunchSpec& typed = spec.launches[step];
    const job::Launch& launch = job.launches[step];
    CommandWords own{(typed.file ? paths.of(*typed.file).string() + ':' : "") +
                     typed.kernel.value_or(detail::selector(launch.image, *launch.kernel))};
    append_words(own, input_words(job, spec, step, paths));
    append_words(own, shape_words(shapes[step]));
    std::ranges::transform(own, own.begin(), shell_quoted);
    append_words(words, {"--then", detail::join(own, " ")});
  }
  if (spec.steps == job::StepSource::user && shapes.size() == 1) append_words(words, {"--then", ""});
  return words;
}

/// The file's expectations that this launch checks. Spelling out its inputs would otherwise switch them off.
CommandWords expects_of_file(const job::Job& job, const job::CheckSpec& typed, const PathRebaser& paths) {
  CommandWords words;
  if (!job.checks_file_expectations) return words;
  const job::JobSettings& by_file = *job.launches.front().defaults;
  CommandWords taken;
  std::ranges::transform(typed.expects, std::back_inserter(taken), &job::ExpectSpec::name);
  for (const job::ExpectSpec& expect : by_file.checks.expects | std::views::reverse) {
    if (std::ranges::count(taken, expect.name) != 0) continue;
    taken.push_back(expect.name);
    append_words(words, {"--expect", paths.assignment(expect, by_file.launch.folder)});
  }
  return words;
}

void append_checks(CommandWords& words, const job::CheckSpec& checks, const PathRebaser& paths) {
  append_each(words, "--print", checks.prints);
  for (const job::ExpectSpec& expect : checks.expects) append_words(words, {"--expect", paths.assignment(expect, {})});
  for (const job::ToleranceSpec& rtol : checks.rtols) append_words(words, {"--rtol", rtol.text});
  for (const job::ToleranceSpec& atol : checks.atols) append_words(words, {"--atol", atol.text});
}

}  // namespace

std::string shell_line(std::span<const std::string> words) {
  CommandWords quoted;
  for (const std::string& word : words) quoted.push_back(pasteable(word));
  return detail::join(quoted, " ");
}

std::string sanitizer_command(const Options& options) {
  CommandWords words{options.words[0], options.words[1], "--sanitize", "memcheck"};
  // The sanitizer slows a kernel many times over.
  for (std::size_t i = 2; i < options.words.size(); ++i) {
    const std::string& word = options.words[i];
    if (word == "--timeout") {
      ++i;
    } else if (word != "--json" && !word.starts_with("--timeout=")) {
      words.push_back(word);
    }
  }
  return shell_line(words);
}

CommandWords compile_words(const CompileOptions& compile, const std::optional<std::string>& standard,
                           std::span<const fs::path> links) {
  CommandWords words;
  for (const fs::path& folder : compile.include_dirs) append_words(words, {"-I", folder.string()});
  for (const std::string& define : compile.defines) append_words(words, {"-D", detail::escaped_macro(define)});
  append_words(words, compile.flags);
  append_each(words, "--without-header", compile.without_headers);
  if (compile.dialect != Dialect::automatic)
    append_words(words, {"--dialect", std::string(detail::name_of(compile.dialect))});
  if (standard) words.push_back("-std=" + *standard);
  for (const std::string& target : compile.targets) words.push_back("-arch=" + target);
  if (compile.line_info) words.emplace_back("-lineinfo");
  if (compile.debug) words.emplace_back("-G");
  if (compile.fast_math) words.emplace_back("--use_fast_math");
  if (compile.max_registers != 0) words.push_back(fmt::format("-maxrregcount={}", compile.max_registers));
  if (compile.compiler != CompilerChoice::automatic) {
    append_words(words, {"--compiler", std::string(detail::name_of(compile.compiler))});
  }
  for (const fs::path& link : links) append_words(words, {"--link", link.string()});
  if (compile.lto) words.emplace_back("--lto");
  return words;
}

CommandWords shape_words(const LaunchConfig& shape) {
  CommandWords words;
  if (shape.grid.given() && shape.grid.x != 0) append_words(words, {"--grid", job::extents_text(shape.grid)});
  if (shape.block.given()) append_words(words, {"--block", job::extents_text(shape.block)});
  append_words(words, {"--shared", std::to_string(shape.shared_bytes)});
  if (shape.cluster.given()) append_words(words, {"--cluster", job::extents_text(shape.cluster)});
  if (shape.cooperative) words.emplace_back("--cooperative");
  if (shape.dependent) words.emplace_back("--dependent");
  if (shape.priority) append_words(words, {"--priority", std::to_string(*shape.priority)});
  if (shape.carveout) append_words(words, {"--carveout", std::to_string(*shape.carveout)});
  return words;
}

ExplicitCommand explicit_command(const job::Job& job, const job::JobSpec& spec, const Options& options,
                                 std::span<const LaunchConfig> shapes, const CommandWords& against) {
  const job::BuiltFile& build = job.build();
  const job::LaunchSpec& typed = spec.launches.front();
  const job::CheckSpec& by_file = job.launches.front().defaults->checks;
  const std::string kernel = typed.kernel.value_or(detail::selector(job.image(), *job.launches.front().kernel));
  const std::string& file = spec.file.path();
  const auto standard = spec.build.standard ? spec.build.standard : build.file.defaults().common.build.standard;
  const std::vector<fs::path> all_links = job::links_of(build.file, build.spec);

  CommandWords words{options.words[0], options.words[1], file.starts_with('-') && file != "-" ? "./" + file : file,
                     "-k", kernel};
  CompileOptions compile = build.compile;
  compile.targets = spec.build.compile.targets;
  append_words(words, compile_words(compile, standard, all_links));
  append_words(words, step_words(job, spec, shapes, {}));
  append_words(words, expects_of_file(job, spec.checks, {}));
  append_checks(words, spec.checks, {});
  append_each(words, "--against", against);
  for (const job::SaveSpec& save : spec.checks.saves)
    append_words(words, {"--save", save.name + '=' + save.file.string()});
  if (const int device = options.device.value_or(0); device != 0)
    append_words(words, {"--device", std::to_string(device)});
  if (options.run.repeats != 0) append_words(words, {"--repeat", std::to_string(options.run.repeats)});
  if (options.run.timeout_seconds) append_words(words, {"--timeout", fmt::format("{}", *options.run.timeout_seconds)});
  if (compile.timeout_seconds > 0)
    append_words(words, {"--compile-timeout", fmt::format("{}", compile.timeout_seconds)});
  if (options.run.guards == job::Guards::off) words.emplace_back("--no-guards");

  const PathRebaser beside_file{fs::path(file).parent_path()};
  std::vector<fs::path> links;
  links.reserve(all_links.size());
  for (const fs::path& link : all_links) links.push_back(fs::proximate(link, fs::absolute(file).parent_path()));
  CommandWords comment{"-k", kernel};
  append_words(comment,
               compile_words({.defines = compile.defines, .lto = compile.lto, .compiler = CompilerChoice::automatic},
                             standard, links));
  append_words(comment, step_words(job, spec, shapes, beside_file));
  append_words(comment, expects_of_file(job, spec.checks, beside_file));
  append_checks(comment, {.prints = by_file.prints, .rtols = by_file.rtols, .atols = by_file.atols}, beside_file);
  append_checks(comment, spec.checks, beside_file);
  if (!build.file.text() || std::ranges::any_of(comment, has_control)) return {.words = std::move(words)};
  return {.words = std::move(words), .comment = "// cukload: " + shell_line(comment)};
}

}  // namespace cukload::cli
