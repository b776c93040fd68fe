#include "compile/source_compile.hpp"

#include "compile/diagnostics.hpp"
#include "compile/spill_log.hpp"
#include "compile/type_probe.hpp"
#include "source/device_source.hpp"
#include "support/fail.hpp"
#include "support/first_line.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace cukload::detail {
namespace {

/// A macro's value is the user's text too.
std::string renamed(const std::string& define, const HostEnvironment& host) {
  std::string text;
  const char* copied = define.data();
  for (const Token& token : lex(define)) {
    text.append(copied, token.text.data()).append(host.renamed(token.text).value_or(token.text));
    copied = std::to_address(token.text.end());
  }
  return text.append(copied, define.data() + define.size());
}

/// The user's folders in which NVRTC must seek headers itself.
std::vector<std::filesystem::path> folders_on_disk(const SourceRequest& request) {
  if (request.unit.untracked_because().empty()) return {};
  std::vector<std::filesystem::path> folders = request.options.include_dirs;
  // NVRTC takes the source's own folder from its label.
  const std::filesystem::path own = std::filesystem::path(request.unit.name()).parent_path();
  if (label_for(own.native()) != own.native()) folders.insert(folders.begin(), own);
  return folders;
}

/// NVRTC names a header that it read from disk by its path.
std::string with_labels(std::string log, const SourceRequest& request) {
  for (const std::filesystem::path& folder : folders_on_disk(request)) {
    const std::string& path = folder.native();
    const std::string label = label_for(path);
    if (label == path) continue;
    for (auto at = log.find(path); at != std::string::npos; at = log.find(path, at + label.size())) {
      log.replace(at, path.size(), label);
    }
  }
  return log;
}

std::vector<std::string> nvrtc_options(const SourceRequest& request, const HostEnvironment& host) {
  const CompileOptions& options = request.options;
  std::vector<std::string> words{"--std=" + language_standard(options)};
  // CUDA 12 may warn of the `__host__ __device__` that cukload puts on a defaulted virtual destructor.
  if (request.cuda_version < 13000) words.emplace_back("--diag-suppress=20012");
  for (const std::string& define : options.defines) words.push_back("--define-macro=" + renamed(define, host));
  for (const auto& folder : folders_on_disk(request)) words.push_back("--include-path=" + folder.string());
  for (const auto& folder : request.toolkit.include_dirs) words.push_back("--include-path=" + folder.string());
  if (options.debug) words.emplace_back("--device-debug");
  if (options.line_info && !options.debug) words.emplace_back("--generate-line-info");
  if (options.fast_math) words.emplace_back("--use_fast_math");
  if (options.max_registers != 0) words.push_back(fmt::format("--maxrregcount={}", options.max_registers));
  if (request.linkage == Linkage::relocatable) {
    words.emplace_back(options.lto ? "--dlink-time-opt" : "--relocatable-device-code=true");
  }
  if (needs_spill_log(request)) words.emplace_back("--ptxas-options=-v");
  words.insert(words.end(), options.flags.begin(), options.flags.end());
  return words;
}

bool is_host_include_of_cub(const std::string& diagnostic) {
  const std::string_view line = first_line(diagnostic);
  return contains(line, "/cub/") && contains(line, "cannot open source file");
}

DeviceSource device_source(const SourceRequest& request) {
  HostEnvironment host({.toolkit_dirs = request.toolkit.include_dirs,
                        .cuda_version = request.cuda_version,
                        .arch = request.target.number,
                        .standard = language_standard(request.options),
                        .arch_suffix = static_cast<char>(request.target.variant),
                        .is_relocatable = request.linkage == Linkage::relocatable,
                        .is_debug = request.options.debug});
  return {*request.unit.tree(), std::move(host), all_defines(request.options), request.options.instantiate};
}

/// NVRTC reads a header of its own after the command line's macros, and names things `T`, `a` or `x` there. This
/// moves the macros behind that header, but for those that are meant to configure it.
void define_macros_late(NvrtcJob& job) {
  std::string lines;
  std::vector<std::string> kept;
  for (const std::string& option : job.options) {
    constexpr std::string_view start = "--define-macro=";
    const std::string define = option.starts_with(start) ? option.substr(start.size()) : "";
    const std::size_t equals = define.find('=');
    const std::string name = define.substr(0, equals);
    if (name.empty() || name.starts_with('_') || name.starts_with("CUDA") || name == "NDEBUG") {
      kept.push_back(option);
      continue;
    }
    lines += fmt::format("#undef {}\n#define {} {}\n", name.substr(0, name.find('(')), name,
                         equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  job.options = std::move(kept);
  job.options.emplace_back("--pre-include=__cukload_macros.h");
  job.headers.push_back({.name = "__cukload_macros.h", .code = std::move(lines)});
}

NvrtcJob job_for(const SourceRequest& request, const DeviceSource& source) {
  DeviceSource::Text text = source.text(!request.unit.untracked_because().empty());
  NvrtcJob job{.name = text.files.front().name,
               .code = text.files.front().text,
               .options = nvrtc_options(request, source.host()),
               .is_self_contained = request.unit.untracked_because().empty()};
  if (!job.is_self_contained) text.files.resize(1);
  if (request.compiled_text != nullptr) {
    request.compiled_text->clear();
    for (const NamedText& file : text.files) {
      *request.compiled_text +=
          text.files.size() == 1 ? file.text : fmt::format("#line 1 \"{}\"\n{}\n", file.name, file.text);
    }
  }
  if (!text.prelude.empty()) {
    job.options.emplace_back("--pre-include=__cukload_prelude.h");
    text.stand_ins.push_back({.name = "__cukload_prelude.h", .text = std::move(text.prelude)});
  }
  std::ranges::move(std::span(text.files).subspan(1), std::back_inserter(text.stand_ins));
  for (NamedText& header : text.stand_ins)
    job.headers.push_back({.name = std::move(header.name), .code = std::move(header.text)});
  return job;
}

class SourceCompile {
public:
  SourceCompile(const SourceRequest& request, const RunNvrtc& run)
      : request_(request), run_(run), source_(device_source(request)), declared_(source_.declarations()) {
    for (const std::string& typed : request.options.instantiate)
      instances_.push_back(qualified_instance(typed, declared_));
  }

  [[nodiscard]] Product run() {
    TypeProbe probe = TypeProbe::before_compiling(declared_, instances_);
    NvrtcResult result = compile_retreating(probe);
    SourceFacts facts{.target = to_string(request_.target),
                      .kernels = declared_.kernels,
                      .types = answers(probe, result),
                      .enumerators = declared_.enumerators};
    if (needs_spill_log(request_)) facts.spills = read_spill_log(result.log, result.output);
    std::vector<std::string> risks = source_.risks();
    if (request_.linkage == Linkage::whole) {
      ImageState image = read_image(job_.name, result.output);
      for (const KernelInfo& kernel : image.kernels) {
        if (!contains(kernel.symbol, "__cukload")) continue;
        risks.push_back(
            fmt::format("{}:1: warning: {} has a stand-in for a host class as its argument", job_.name, kernel.name));
      }
      ask_again(std::move(image), facts);
    }

    Product product{.bytes = std::move(result.output),
                    .target = facts.target,
                    .compiler = "nvrtc",
                    .warnings = diagnostics_in(result.log),
                    .notes = source_.notes(),
                    .risks = std::move(risks)};
    std::erase_if(product.warnings,
                  [this](const std::string& text) { return TypeProbe::caused(text) || source_.is_spurious(text); });
    product.warnings.insert(product.warnings.end(), product.risks.begin(), product.risks.end());
    product.facts.push_back(std::move(facts));
    return product;
  }

private:
  [[nodiscard]] std::vector<std::string> diagnostics_in(std::string_view log) const {
    std::vector<std::string> diagnostics = split_diagnostics(with_labels(std::string(log), request_));
    drop_spill_log(diagnostics, request_);
    for (std::string& text : diagnostics) text = source_.host().restored(std::move(text));
    return diagnostics;
  }

  [[nodiscard]] NvrtcJob adapted_job() const {
    NvrtcJob job = job_for(request_, source_);
    if (has_late_macros_) define_macros_late(job);
    if (has_default_device_) job.options.emplace_back("--device-as-default-execution-space");
    return job;
  }

  /// Compiles, setting aside after each failure what turns out to be host code.
  NvrtcResult compile_retreating(TypeProbe& probe) {
    constexpr int most_attempts = 7;
    std::vector<std::string> reported;
    for (int attempts = 1;; ++attempts) {
      job_ = adapted_job();
      NvrtcResult result = attempt(request_.target, probe);
      if (result.succeeded) return result;

      std::vector<std::string> diagnostics = diagnostics_in(result.log);
      std::vector<std::string> errors;
      std::ranges::copy_if(diagnostics, std::back_inserter(errors), is_error);
      if (adapt(result.log, errors)) continue;
      const bool blames_probe = !probe.empty() && std::ranges::any_of(errors, TypeProbe::caused);
      std::erase_if(diagnostics, [this](const std::string& text) {
        return TypeProbe::caused(text) || source_.is_spurious(text) || source_.is_incidental(text);
      });
      // Later errors may only be the result of what was set aside, so the first real ones are the ones to show.
      if (reported.empty() && !blames_probe && std::ranges::any_of(diagnostics, is_error)) {
        reported = source_.explained(diagnostics, request_.toolkit.include_dirs);
      }

      const bool is_late = attempts >= most_attempts - 2;
      const bool retreats = (is_late && source_.abandon_launches()) || source_.retreat(errors);
      if (blames_probe && !retreats) probe = {};
      const bool blames_launches = contains(result.log, "__cukload_launches");
      const bool has_changed = retreats || blames_probe || (blames_launches && source_.abandon_launches());
      if (attempts < most_attempts && has_changed) continue;
      fail_to_compile(reported.empty() ? source_.explained(errors, request_.toolkit.include_dirs) : reported);
    }
  }

  /// Mends, once each, what NVRTC refuses and nvcc takes, without setting anything aside.
  bool adapt(std::string_view log, std::span<const std::string> errors) {
    const bool has_broken_builtins = std::ranges::any_of(errors, [](const std::string& error) {
      return error.starts_with("__nv_nvrtc_builtin_header.h") || error.starts_with("__cukload_prelude.h");
    });
    if (has_broken_builtins && !request_.options.defines.empty() && !std::exchange(has_late_macros_, true)) return true;
    // Only for a lambda, or a function that the outline missed: a host variable must stay an error.
    const bool needs_default_device = contains(log, "-default-device") && !contains(log, "host variable");
    if (needs_default_device && !std::exchange(has_default_device_, true)) return true;
    return source_.fold_constants(errors);
  }

  [[nodiscard]] NvrtcResult attempt(const Target& target, const TypeProbe& probe) const {
    NvrtcJob job = job_;
    job.code += probe.code();
    job.options.insert(job.options.begin(), "--gpu-architecture=" + to_string(target));
    job.name_expressions = instances_;
    std::ranges::move(probe.name_expressions(), std::back_inserter(job.name_expressions));
    job.output = target.is_ptx ? NvrtcJob::Output::ptx : NvrtcJob::Output::cubin;
    if (request_.linkage == Linkage::relocatable && request_.options.lto) job.output = NvrtcJob::Output::lto_ir;
    return run_(job);
  }

  [[nodiscard]] std::vector<TypeAnswer> answers(const TypeProbe& probe, const NvrtcResult& result) const {
    const std::span names(result.lowered_names);
    return probe.answers(names.subspan(instances_.size()), names.first(instances_.size()));
  }

  /// The compiled code shows which kernels the first probe missed.
  void ask_again(ImageState image, SourceFacts& facts) const {
    annotate(image, facts);
    const TypeProbe probe = TypeProbe::for_untyped_kernels(image, declared_);
    if (probe.empty()) return;
    Target unassembled = request_.target;
    unassembled.is_ptx = true;
    if (const NvrtcResult result = attempt(unassembled, probe); result.succeeded) {
      std::ranges::move(answers(probe, result), std::back_inserter(facts.types));
    }
  }

  [[noreturn]] void fail_to_compile(std::vector<std::string> diagnostics) const {
    // NVRTC reports a bad name expression several times over, in a file of its own making.
    const auto is_about_name = [](const std::string& text) { return text.starts_with("__nv_name_map"); };
    if (const auto first = std::ranges::find_if(diagnostics, is_about_name); first != diagnostics.end()) {
      const bool is_only_error = std::ranges::none_of(
          diagnostics, [&](const std::string& text) { return !is_about_name(text) && contains(text, " error"); });
      const std::string_view line = first_line(*first);
      if (is_only_error) {
        fail(ErrorCode::not_found, "can't instantiate {} from {}: {}", join(instances_, " and "), job_.name,
             trim(line.substr(line.find("error:") + std::string_view("error:").size())));
      }
      std::erase_if(diagnostics, is_about_name);
    }
    if (request_.cuda_version < 12050 && std::ranges::any_of(diagnostics, is_host_include_of_cub)) {
      diagnostics.emplace_back("note: NVRTC can compile CUB from CUDA 12.5 on; use a newer toolkit, or nvcc");
    }
    throw CompileError(fmt::format("can't compile {} for {}", job_.name, to_string(request_.target)),
                       join(diagnostics, "\n"));
  }

  const SourceRequest& request_;
  const RunNvrtc& run_;
  DeviceSource source_;
  const Declarations& declared_;
  NvrtcJob job_;
  bool has_default_device_ = false;
  bool has_late_macros_ = false;
  std::vector<std::string> instances_;
};

}  // namespace

Product compile_source(const SourceRequest& request, const RunNvrtc& run) { return SourceCompile(request, run).run(); }

SourceSurvey survey_source(const SourceRequest& request) {
  const DeviceSource source = device_source(request);
  // nvcc stops at a missing header, so only the note on host code can hold for it.
  std::vector<std::string> notes = source.notes();
  std::erase_if(notes, [](const std::string& note) { return !note.starts_with("host code"); });
  return {.declared = source.declarations(), .notes = std::move(notes)};
}

bool needs_device_runtime(std::string_view log) noexcept {
  return contains(log, "requires separate compilation") || contains(log, "required runtime APIs are not declared") ||
         contains(log, "Unresolved extern function 'cuda") || contains(log, "Unresolved extern function '__cudaCDP");
}

}  // namespace cukload::detail
