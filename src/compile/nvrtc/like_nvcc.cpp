#include "compile/nvrtc/like_nvcc.hpp"

#include "compile/diagnostics.hpp"
#include "compile/nvrtc/nvrtc_job.hpp"
#include "source/host_headers/respelling.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace cukload::detail {
namespace {

/// The value of a `-D` is the user's text too, so it is respelled in the same way.
std::string with_respelled_macros(const std::string& define) {
  std::string text;
  const char* copied = define.data();
  for (const Token& token : lex(define)) {
    text.append(copied, token.text.data()).append(respelled_macro(token.text));
    copied = std::to_address(token.text.end());
  }
  return text.append(copied, define.data() + define.size());
}

/// Whether NVRTC rejected an `alignas` that cukload wrote to check an `aligned` attribute, which nvcc would ignore.
bool lowers_alignment(const std::string& error) {
  return contains(first_line(error), "alignment cannot be set to less");
}

class LikeNvccCompile {
public:
  LikeNvccCompile(const SourceRequest& request, DeviceSource& source, const RunNvrtc& run, bool may_edit)
      : request_(request), source_(source), nvrtc_(request, source.declarations(), run), may_edit_(may_edit) {}

  [[nodiscard]] Artifact run() {
    if (std::vector<std::string> missing = source_.missing_headers(); !missing.empty())
      nvrtc_.fail_with(std::move(missing));
    NvrtcResult result = compile_with_retries();
    std::vector<std::string> differences = differences_from_nvcc(request_, source_);
    if (request_.linkage == Linkage::whole && contains(result.output, "__cukload")) {
      for (const KernelInfo& kernel : read_image(request_.unit.name(), result.output).kernels) {
        if (!contains(kernel.symbol, "__cukload")) continue;
        differences.push_back(
            fmt::format("{}:1: error: {} has a stand-in for a host class as its argument", label(), kernel.name));
      }
    }
    if (!differences.empty()) refuse(std::move(differences));

    std::vector<std::string> warnings = diagnostics_in(result.log);
    std::erase_if(warnings, [this](const std::string& text) { return source_.is_spurious(text); });
    Artifact artifact = nvrtc_.artifact(std::move(result), std::move(warnings));
    artifact.notes = source_.notes();
    return artifact;
  }

private:
  [[nodiscard]] const std::string& label() const { return request_.unit.tree()->files.front().label; }

  [[noreturn]] void refuse(std::vector<std::string> errors) const {
    errors.emplace_back(
        "note: let nvcc compile it, with --compiler auto or CompilerChoice::automatic. If it was written for NVRTC, "
        "say so with --dialect nvrtc or Dialect::nvrtc");
    throw MayDifferFromNvcc(fmt::format("can't compile {} with NVRTC, whose result may differ from nvcc's", label()),
                            join(errors, "\n"));
  }

  [[nodiscard]] std::vector<std::string> diagnostics_in(std::string_view log) const {
    std::vector<std::string> diagnostics = nvrtc_diagnostics(log, request_);
    for (std::string& text : diagnostics) text = with_original_names(std::move(text));
    return diagnostics;
  }

  [[nodiscard]] NvrtcJob job() const {
    DeviceSource::Text text = source_.text(request_.has_headers_on_disk());
    std::vector<std::string> defines;
    for (const std::string& define : request_.settings().defines) defines.push_back(with_respelled_macros(define));
    NvrtcJob made = nvrtc_job(request_, std::move(text.files), defines);
    made.outside_headers = std::move(text.outside_headers);
    // CUDA 12 may warn of the `__host__ __device__` that cukload puts on a defaulted virtual destructor.
    if (request_.cuda_version < 13000) made.options.emplace_back("--diag-suppress=20012");
    if (!text.prelude.empty()) pre_include(made, {.name = "__cukload_prelude.h", .code = std::move(text.prelude)});
    for (NamedText& header : text.stand_ins)
      made.headers.push_back({.name = std::move(header.name), .code = std::move(header.text)});
    if (has_late_macros_) define_macros_late(made);
    if (has_default_device_) made.options.emplace_back("--device-as-default-execution-space");
    return made;
  }

  /// Compiles, setting aside after each failure what turns out to be host code.
  NvrtcResult compile_with_retries() {
    constexpr int most_attempts = 7;
    std::vector<std::string> reported;
    for (int attempts = 1;; ++attempts) {
      NvrtcResult result = nvrtc_.attempt(job());
      if (result.succeeded) return result;

      std::vector<std::string> diagnostics = diagnostics_in(result.log);
      std::vector<std::string> errors;
      std::ranges::copy_if(diagnostics, std::back_inserter(errors), is_error);
      if (std::ranges::any_of(errors, lowers_alignment)) refuse(std::move(errors));
      if (work_around(result.log, errors)) continue;
      const bool blames_probe = std::ranges::any_of(errors, TypeProbe::caused);
      std::erase_if(diagnostics, [this](const std::string& text) {
        return TypeProbe::caused(text) || source_.is_spurious(text) || source_.is_incidental(text);
      });
      // Report the first real errors, since later errors may only result from the code that was left out.
      if (reported.empty() && !blames_probe && std::ranges::any_of(diagnostics, is_error))
        reported = source_.explained(diagnostics);

      const bool is_late = attempts >= most_attempts - 2;
      const bool has_omitted_code =
          may_edit_ && ((is_late && source_.abandon_launches()) || source_.omit_failing_code(errors));
      const bool drops_probe = blames_probe && !has_omitted_code && nvrtc_.drop_probe();
      const bool blames_launches = contains(result.log, "__cukload_launches");
      const bool has_changed = has_omitted_code || drops_probe || (blames_launches && source_.abandon_launches());
      if (attempts < most_attempts && has_changed) continue;
      nvrtc_.fail_with(reported.empty() ? source_.explained(errors) : reported);
    }
  }

  /// Works around errors in code that nvcc accepts, without leaving any code out. Each workaround is tried once.
  /// Returns whether anything changed.
  bool work_around(std::string_view log, std::span<const std::string> errors) {
    const bool has_broken_builtins = std::ranges::any_of(errors, [](const std::string& error) {
      return error.starts_with("__nv_nvrtc_builtin_header.h") || error.starts_with("__cukload_prelude.h");
    });
    if (has_broken_builtins && !request_.settings().defines.empty() && !std::exchange(has_late_macros_, true))
      return true;
    // This option is for a lambda, or a function that the outline missed. Using a host variable must stay an error.
    const bool needs_default_device = contains(log, "-default-device") && !contains(log, "host variable");
    if (needs_default_device && !std::exchange(has_default_device_, true)) return true;
    return may_edit_ && source_.fold_constants(errors);
  }

  const SourceRequest& request_;
  DeviceSource& source_;
  NvrtcCompile nvrtc_;
  bool may_edit_;
  bool has_default_device_ = false;
  bool has_late_macros_ = false;
};

}  // namespace

std::vector<std::string> differences_from_nvcc(const SourceRequest& request, const DeviceSource& source) {
  std::vector<std::string> differences = source.differences(request.has_headers_on_disk());
  for (const std::string& name : request.settings().undefines) {
    if (contains(source.host().predefined(), fmt::format("#define {} ", name)) && name.starts_with("__"))
      differences.push_back(fmt::format("error: -U can't take the compiler's own {} away under NVRTC", name));
  }
  return differences;
}

Artifact compile_like_nvcc(const SourceRequest& request, DeviceSource& source, const RunNvrtc& run, bool may_edit) {
  // Record the headers after a failure too, since the failure may decide which compiler is used.
  const auto note_headers = [&] { request.dependencies.add(source.host().tracked()); };
  try {
    Artifact artifact = LikeNvccCompile(request, source, run, may_edit).run();
    note_headers();
    return artifact;
  } catch (const CompileError&) {
    note_headers();
    throw;
  }
}

}  // namespace cukload::detail
