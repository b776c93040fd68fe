#include "compile/source_compile.hpp"

#include "compile/diagnostics.hpp"
#include "compile/parameter_names.hpp"
#include "compile/target_choice.hpp"
#include "compile/type_probe.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <set>

namespace cukload::detail {
namespace {

std::vector<std::string> nvrtc_options(const Toolkit& toolkit, const CompileOptions& options, const Target& target) {
  std::vector<std::string> words{"--gpu-architecture=" + to_string(target), "--std=" + options.standard};
  for (const std::string& define : options.defines) words.push_back("--define-macro=" + define);
  for (const auto& folder : options.include_dirs) words.push_back("--include-path=" + folder.string());
  for (const auto& folder : toolkit.include_dirs) words.push_back("--include-path=" + folder.string());
  if (options.debug) words.emplace_back("--device-debug");
  if (options.line_info && !options.debug) words.emplace_back("--generate-line-info");
  if (options.fast_math) words.emplace_back("--use_fast_math");
  if (options.max_registers != 0) words.push_back(fmt::format("--maxrregcount={}", options.max_registers));
  words.insert(words.end(), options.flags.begin(), options.flags.end());
  return words;
}

/// "geo::fill<int>" for "fill<int>", if that is the only template of the name: kernels are found so too.
std::string qualified_instance(const std::string& typed, const Declarations& declared) {
  const std::size_t open = std::min(typed.find('<'), typed.size());
  const std::string name(trim(std::string_view(typed).substr(0, open)));
  std::set<std::string> meant;
  for (const DeclaredKernel& kernel : declared.kernels) {
    const std::string full = qualified_name(kernel.scope, kernel.name);
    if (full == name) return typed;
    if (kernel.is_template && full.ends_with("::" + name)) meant.insert(full);
  }
  return meant.size() == 1 ? *meant.begin() + typed.substr(open) : typed;
}

class SourceCompile {
public:
  SourceCompile(const Toolkit& toolkit, const Nvrtc& nvrtc, const Source& source, const CompileOptions& options)
      : toolkit_(toolkit), nvrtc_(nvrtc), source_(source), options_(options) {
    find_declarations(lex(source.code()), declared_);
    for (const std::string& typed : options.instantiate) instances_.push_back(qualified_instance(typed, declared_));
  }

  ImageState run() {
    Target target = first_target();
    TypeProbe probe = TypeProbe::before_compiling(declared_, instances_);
    NvrtcResult result = attempt(target, probe);
    if (!result.succeeded && TypeProbe::caused(result.log)) {
      probe = {};
      result = attempt(target, probe);
    }
    if (!result.succeeded && options_.targets.empty() && has_specific_variant(target) && blames_target(result.log)) {
      target.variant = Target::Variant::specific;
      result = attempt(target, probe);
    }
    if (!result.succeeded) fail_to_compile(target, result.log);

    ImageState image = read_image(source_.name(), std::move(result.output));
    apply(probe, result, image);
    if (const TypeProbe late = TypeProbe::for_untyped_kernels(image, declared_); !late.empty()) {
      // Only the answers are wanted, so stop before assembling.
      target.is_ptx = true;
      if (const NvrtcResult again = attempt(target, late); again.succeeded) apply(late, again, image);
    }
    add_declared_names(declared_, image);
    image.warnings = split_diagnostics(result.log);
    std::erase_if(image.warnings, TypeProbe::caused);
    return image;
  }

private:
  [[nodiscard]] Target first_target() const {
    if (options_.targets.size() > 1) {
      fail(ErrorCode::bad_option, "can't compile {} for {} at once", source_.name(), join(options_.targets, " and "));
    }
    if (!options_.targets.empty()) {
      const Target target = parse_target(options_.targets.front());
      require_supported(target, nvrtc_.architectures());
      return target;
    }
    const Target gpu = parse_target(options_.gpu.empty() ? default_gpu : options_.gpu);
    Target target = target_for_gpu(gpu.number, nvrtc_.architectures());
    if (has_specific_variant(target) && asks_for_specific_variant(source_.code())) {
      target.variant = Target::Variant::specific;
    }
    return target;
  }

  [[nodiscard]] NvrtcResult attempt(const Target& target, const TypeProbe& probe) const {
    NvrtcJob job{.name = source_.name(),
                 .code = source_.code() + probe.code(),
                 .options = nvrtc_options(toolkit_, options_, target),
                 .name_expressions = instances_,
                 .output = target.is_ptx ? NvrtcJob::Output::ptx : NvrtcJob::Output::cubin};
    for (std::string& expression : probe.name_expressions()) job.name_expressions.push_back(std::move(expression));
    return nvrtc_.run(job);
  }

  void apply(const TypeProbe& probe, const NvrtcResult& result, ImageState& image) const {
    const std::span names(result.lowered_names);
    probe.apply(names.subspan(instances_.size()), names.first(instances_.size()), image);
  }

  [[noreturn]] void fail_to_compile(const Target& target, std::string_view log) const {
    std::string summary = fmt::format("can't compile {} for {}", source_.name(), to_string(target));
    std::vector<std::string> diagnostics = split_diagnostics(log);
    if (blames_target(log)) {
      const std::vector<Target> others = richer_targets(target, nvrtc_.architectures());
      const auto works =
          std::ranges::find_if(others, [&](const Target& other) { return attempt(other, {}).succeeded; });
      if (works != others.end()) summary += fmt::format(": it needs {}", to_string(*works));
    }
    // NVRTC reports a bad name expression several times over, in a file of its own making.
    const auto is_about_name = [](const std::string& text) { return text.starts_with("__nv_name_map"); };
    if (const auto first = std::ranges::find_if(diagnostics, is_about_name); first != diagnostics.end()) {
      const bool is_only_error = std::ranges::none_of(
          diagnostics, [&](const std::string& text) { return !is_about_name(text) && contains(text, " error"); });
      const std::string_view line = split(*first, '\n').front();
      if (is_only_error) {
        fail(ErrorCode::not_found, "can't instantiate {} from {}: {}", join(instances_, " and "), source_.name(),
             trim(line.substr(line.find("error:") + std::string_view("error:").size())));
      }
      std::erase_if(diagnostics, is_about_name);
    }
    throw CompileError(summary, join(diagnostics, "\n"));
  }

  const Toolkit& toolkit_;
  const Nvrtc& nvrtc_;
  const Source& source_;
  const CompileOptions& options_;
  Declarations declared_;
  std::vector<std::string> instances_;
};

}  // namespace

ImageState compile_source(const Toolkit& toolkit, const Nvrtc& nvrtc, const Source& source,
                          const CompileOptions& options) {
  return SourceCompile(toolkit, nvrtc, source, options).run();
}

}  // namespace cukload::detail
