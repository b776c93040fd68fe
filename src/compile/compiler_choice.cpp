#include "compile/compiler_choice.hpp"

#include "compile/diagnostics.hpp"
#include "compile/nvcc/nvcc_compile.hpp"
#include "compile/nvcc/nvcc_log.hpp"
#include "compile/nvrtc/as_written.hpp"
#include "compile/nvrtc/like_nvcc.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <memory>

namespace cukload::detail {
namespace {

using Mode = HostEnvironment::Mode;

std::string first_error_line(const CompileError& error) {
  const std::vector<std::string> diagnostics = split_diagnostics(error.log());
  const std::string_view first = first_error(diagnostics);
  return std::string(first_line(first.empty() ? std::string_view(error.what()) : first));
}

/// "k.cu:3: what is wrong" for "k.cu:3: error: what is wrong".
std::string as_reason(std::string error) {
  constexpr std::string_view mark = "error: ";
  if (const std::size_t at = error.find(mark); at != std::string::npos) error.erase(at, mark.size());
  return error;
}

std::string reason_for(const CompileError& error) { return as_reason(first_error_line(error)); }

Artifact with_reason(Artifact artifact, Dialect dialect, std::string reason, std::string_view remark = {}) {
  if (!remark.empty()) artifact.notes.push_back(fmt::format("{}, since {}", remark, reason));
  artifact.dialect = dialect;
  artifact.compiler_reason = std::move(reason);
  return artifact;
}

/// The ways to compile one source. Each throws `CompileError` if the source is at fault.
class CompileRoutes {
public:
  CompileRoutes(const SourceRequest& request, const RunNvrtc& run) : request_(request), run_(run) {}

  /// Whether every other route would fail in the same way, since all routes use the same assembler and linker.
  [[nodiscard]] bool is_final(const CompileError& error) const {
    if (request_.linkage == Linkage::whole && needs_device_runtime(error.log())) return true;
    return first_error_line(error).starts_with("ptxas") || contains(error.log(), "--Werror all-warnings");
  }

  [[nodiscard]] bool tests_for_nvrtc() {
    return request_.settings().only_for_nvcc.empty() && AsWritten::may_be_for_nvrtc(*request_.unit.tree()) &&
           plain_nvrtc().tests_for_nvrtc();
  }

  [[nodiscard]] Artifact as_written(std::string reason) {
    const bool needs_note = !request_.settings().is_for_nvrtc;
    return with_reason(plain_nvrtc().compile(run_), Dialect::nvrtc, std::move(reason),
                       needs_note ? "NVRTC compiled it exactly as written" : "");
  }

  /// Tries plain NVRTC after `error`. Returns nothing if plain NVRTC fails too, or succeeds only by skipping a kernel.
  [[nodiscard]] std::optional<Artifact> try_as_written(const CompileError& error) {
    try {
      Artifact artifact = as_written("it fails with nvcc's meaning: " + reason_for(error));
      const auto is_kept = [&](const DeclaredKernel& kernel) {
        return std::ranges::count(artifact.facts.front().kernels, kernel.name, &DeclaredKernel::name) > 0;
      };
      if (!source_ || std::ranges::all_of(source_->declarations().kernels, is_kept)) return artifact;
    } catch (const CompileError& last) {
      if (is_final(last)) throw;
    }
    return std::nullopt;
  }

  [[nodiscard]] Artifact nvcc_as_asked() {
    request_.dependencies.add_nvcc(request_.toolkit);
    const Nvcc nvcc = require_nvcc(request_.toolkit);
    return with_reason(compile_with_nvcc(nvcc, request_, source(Mode::nvcc_roughly)), Dialect::nvcc,
                       "nvcc was asked for");
  }

  /// Compiles the edited text. Throws `MayDifferFromNvcc` unless the text is known to mean the same as under nvcc.
  [[nodiscard]] Artifact nvrtc_like_nvcc(std::string_view why_not_nvcc) {
    DeviceSource& text = source(Mode::nvcc);
    Artifact artifact = compile_like_nvcc(request_, text, run_, true);
    const std::string edit = text.why_edited();
    return with_reason(std::move(artifact), Dialect::nvcc,
                       edit.empty() ? std::string(needs_no_edit) : fmt::format("{}, and {}", edit, why_not_nvcc));
  }

  /// Compiles as written. With `-default-device` alone, a source may also use the standard headers, as under Jitify.
  [[nodiscard]] Artifact as_declared() {
    try {
      return as_written("it is declared to be for NVRTC");
    } catch (const CompileError& error) {
      const bool lacks_header = contains(first_error_line(error), "open source file");
      if (request_.options.dialect == Dialect::nvrtc || !lacks_header || plain_nvrtc().tests_for_nvrtc()) throw;
    }
    return nvrtc_like_nvcc("only NVRTC has -default-device");
  }

  /// Uses NVRTC if the file needs no edit, and otherwise nvcc. Falls back on the edited text if nvcc can't be used.
  [[nodiscard]] Artifact automatic() {
    if (const std::string& flag = request_.settings().only_for_nvrtc; !flag.empty())
      return nvrtc_like_nvcc("nvcc has no " + flag);
    std::string reason = why_nvcc();
    if (reason.empty()) {
      try {
        return with_reason(compile_like_nvcc(request_, source(Mode::nvcc), run_, false), Dialect::nvcc,
                           std::string(needs_no_edit));
      } catch (const CompileError& error) {
        if (is_final(error)) throw;
        reason = "NVRTC failed: " + reason_for(error);
      }
    }

    request_.dependencies.add_nvcc(request_.toolkit);
    const std::optional<Nvcc> nvcc = find_nvcc(request_.toolkit);
    if (!nvcc) return nvrtc_like_nvcc("there is no nvcc");
    std::string nvcc_error;
    try {
      return with_reason(compile_with_nvcc(*nvcc, request_, *source_), Dialect::nvcc, std::move(reason),
                         "nvcc was used");
    } catch (const CompileError& error) {
      if (is_final(error) || !stops_outside_device_code(error)) throw;
      nvcc_error = reason_for(error);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unavailable) throw;
      // A host compiler that is too new will still be too new next time. Any other failure may be temporary.
      if (!contains(error.what(), "host_config.h")) request_.dependencies.prevent_reuse();
      nvcc_error = first_line(error.what());
    }
    return nvrtc_after_nvcc_failed(nvcc_error);
  }

private:
  static constexpr std::string_view needs_no_edit = "it needs no edit";

  AsWritten& plain_nvrtc() {
    if (!plain_nvrtc_) plain_nvrtc_ = std::make_unique<AsWritten>(request_);
    return *plain_nvrtc_;
  }

  /// Analyses the source once. A rough analysis is redone precisely only if real headers could change the result.
  DeviceSource& source(Mode mode) {
    if (!source_ || (mode == Mode::nvcc && source_->host().settings().mode != mode && source_->may_rest_on_headers())) {
      source_ = std::make_unique<DeviceSource>(*request_.unit.tree(), request_.environment(mode),
                                               request_.settings().defines, request_.options.instantiate);
    }
    return *source_;
  }

  /// Why the source needs nvcc. Empty if NVRTC is known to compile the unedited text with nvcc's meaning.
  std::string why_nvcc() {
    if (std::string edit = source(Mode::nvcc_roughly).why_edited(); !edit.empty()) return edit;
    if (const std::string& flag = request_.settings().only_for_nvcc; !flag.empty()) return "NVRTC has no " + flag;
    const DeviceSource& text = source(Mode::nvcc);
    const std::vector<std::string> differences = differences_from_nvcc(request_, text);
    return differences.empty() ? text.why_edited() : as_reason(differences.front());
  }

  bool stops_outside_device_code(const CompileError& error) {
    const DeviceSource& text = source(Mode::nvcc);
    return std::ranges::all_of(split_diagnostics(error.log()), [&](const std::string& each) {
      if (!is_error(each)) return true;
      const std::optional<std::string> header = header_not_found(each);
      if (header && text.host().role(*header) != HeaderRole::missing) request_.dependencies.prevent_reuse();
      return header || text.is_outside_device_code(each);
    });
  }

  Artifact nvrtc_after_nvcc_failed(std::string_view nvcc_error) {
    try {
      Artifact artifact = nvrtc_like_nvcc(fmt::format("nvcc failed: {}", nvcc_error));
      artifact.notes.push_back(fmt::format("NVRTC was used, since nvcc failed: {}", nvcc_error));
      return artifact;
    } catch (const MayDifferFromNvcc& refusal) {
      throw MayDifferFromNvcc(summary_of(refusal),
                              fmt::format("{}\nnote: nvcc was tried too: {}", refusal.log(), nvcc_error));
    } catch (const CompileError& error) {
      if (contains(error.log(), "--without-header")) throw;
      throw CompileError(summary_of(error), fmt::format("{}\nnote: nvcc was tried too: {}", error.log(), nvcc_error));
    }
  }

  static std::string summary_of(const CompileError& error) { return std::string(first_line(error.what())); }

  const SourceRequest& request_;
  const RunNvrtc& run_;
  std::unique_ptr<AsWritten> plain_nvrtc_;
  std::unique_ptr<DeviceSource> source_;
};

/// Whether NVRTC failed on host code or a missing header, which shows that the source was written for nvcc.
bool points_to_host_code(const CompileError& error) {
  const std::string line = first_error_line(error);
  return contains(line, "JIT mode") || contains(line, "open source file");
}

}  // namespace

Artifact compile_source(const SourceRequest& request, const RunNvrtc& run) {
  const CompileOptions& options = request.options;
  const CompileSettings& settings = request.settings();
  CompileRoutes routes(request, run);
  if (options.compiler == CompilerChoice::nvcc) {
    if (options.dialect != Dialect::nvrtc) return routes.nvcc_as_asked();
    fail(ErrorCode::bad_option, "nvcc can't compile {}, whose dialect is NVRTC's; change one of the two",
         request.unit.name());
  }
  if (settings.is_for_nvrtc) return routes.as_declared();

  const bool may_be_for_nvrtc = options.dialect == Dialect::automatic;
  std::exception_ptr error_as_written;
  const bool tests_for_nvrtc = may_be_for_nvrtc && routes.tests_for_nvrtc();
  try {
    if (tests_for_nvrtc) return routes.as_written("it tests __CUDACC_RTC__");
  } catch (const CompileError& error) {
    if (routes.is_final(error)) throw;
    if (!points_to_host_code(error)) error_as_written = std::current_exception();
  }

  try {
    return options.compiler == CompilerChoice::nvrtc ? routes.nvrtc_like_nvcc("NVRTC was asked for")
                                                     : routes.automatic();
  } catch (const MayDifferFromNvcc&) {
    throw;
  } catch (const CompileError& error) {
    if (routes.is_final(error) || !may_be_for_nvrtc || !settings.only_for_nvcc.empty()) throw;
    if (error_as_written) std::rethrow_exception(error_as_written);
    // Plain NVRTC might succeed only by skipping the branch that includes the missing header.
    if (tests_for_nvrtc || contains(error.log(), "--without-header")) throw;
    if (std::optional<Artifact> artifact = routes.try_as_written(error)) return std::move(*artifact);
    throw;
  }
}

bool needs_device_runtime(std::string_view log) noexcept {
  return contains(log, "requires separate compilation") || contains(log, "required runtime APIs are not declared") ||
         contains(log, "Unresolved extern function 'cuda") || contains(log, "Unresolved extern function '__cudaCDP");
}

}  // namespace cukload::detail
