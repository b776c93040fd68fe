#include "compile/nvcc/compiler_choice.hpp"

#include "compile/diagnostics.hpp"
#include "compile/nvcc/nvcc_compile.hpp"
#include "compile/nvcc/nvcc_log.hpp"
#include "support/first_line.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::detail {
namespace {

std::vector<std::string> errors_in(const CompileError& error) {
  std::vector<std::string> errors = split_diagnostics(error.log());
  std::erase_if(errors, [](const std::string& text) { return !is_error(text); });
  return errors;
}

/// Whether the front end accepted the source: both compilers have the same assembler, and the same need to link.
bool got_past_front_end(const CompileError& error, Linkage linkage) {
  if (linkage == Linkage::whole && needs_device_runtime(error.log())) return true;
  const std::vector<std::string> errors = errors_in(error);
  return !errors.empty() && errors.front().starts_with("ptxas");
}

bool is_stop(const Error& error) {
  return error.code() == ErrorCode::cancelled || error.code() == ErrorCode::timed_out;
}

Product with_note(Product product, std::string note) {
  product.notes.insert(product.notes.begin(), std::move(note));
  return product;
}

/// Where nvcc stopped, if that was at something which no kernel needs; otherwise empty.
std::string stop_outside_kernels(const CompileError& error, const SourceTree& tree, std::string_view device_code) {
  std::string place;
  for (const std::string& text : errors_in(error)) {
    const std::optional<UserLine> line = line_named(text, tree);
    if (contains(first_line(text), "No such file or directory")) return "at a missing header";
    if (!line || contains(device_code, trim(line->text))) return {};
    if (place.empty()) place = "in host code, at " + line->place;
  }
  return place;
}

}  // namespace

Product CompilerChooser::compile(const SourceRequest& request, const RunNvrtc& run, NvccDependence& dependence) {
  if (request.options.compiler == CompilerChoice::nvrtc) return compile_source(request, run);
  const auto known = beyond_nvrtc_.find(&request.unit);
  if (request.options.compiler == CompilerChoice::nvcc || known != beyond_nvrtc_.end()) {
    dependence.note_installation(request.toolkit);
    Product product = compile_with_nvcc(require_nvcc(request.toolkit), request, stop_, dependence);
    return known == beyond_nvrtc_.end() ? std::move(product) : with_note(std::move(product), known->second);
  }

  std::string device_code;
  Product product;
  try {
    product = compile_source(request, [&](const NvrtcJob& job) {
      NvrtcResult result = run(job);
      if (!result.succeeded) {
        device_code = job.code;
        for (const NvrtcHeader& header : job.headers) device_code += header.code;
      }
      return result;
    });
  } catch (const CompileError& error) {
    if (got_past_front_end(error, request.linkage)) throw;
    return after_error(request, error, device_code, dependence);
  }
  return product.risks.empty() ? std::move(product) : after_risks(request, std::move(product), dependence);
}

Product CompilerChooser::after_risks(const SourceRequest& request, Product risky, NvccDependence& dependence) {
  dependence.note_installation(request.toolkit);
  const std::optional<Nvcc> nvcc = find_nvcc(request.toolkit);
  if (!nvcc) return risky;
  const std::string nvrtc_text = request.compiled_text != nullptr ? *request.compiled_text : "";
  try {
    return with_note(
        compile_with_nvcc(*nvcc, request, stop_, dependence),
        fmt::format("nvcc was used, since NVRTC's result may differ: {}", first_line(risky.risks.front())));
  } catch (const Error& error) {
    if (is_stop(error)) throw;
    const auto* rejection = dynamic_cast<const CompileError*>(&error);
    const std::vector<std::string> errors = rejection != nullptr ? errors_in(*rejection) : std::vector<std::string>();
    risky.notes.push_back(fmt::format("NVRTC's result is kept, since nvcc failed: {}",
                                      first_line(errors.empty() ? error.what() : errors.front().c_str())));
  }
  if (request.compiled_text != nullptr) *request.compiled_text = nvrtc_text;
  return risky;
}

Product CompilerChooser::after_error(const SourceRequest& request, const CompileError& error,
                                     std::string_view device_code, NvccDependence& dependence) {
  dependence.note_installation(request.toolkit);
  const std::optional<Nvcc> nvcc = find_nvcc(request.toolkit);
  if (!nvcc) throw;
  const std::vector<std::string> errors = errors_in(error);
  const std::string note = fmt::format("nvcc was used, since NVRTC failed: {}",
                                       first_line(errors.empty() ? error.what() : errors.front().c_str()));
  const std::string nvrtc_text = request.compiled_text != nullptr ? *request.compiled_text : "";
  std::string remark;
  try {
    return with_note(compile_with_nvcc(*nvcc, request, stop_, dependence), note);
  } catch (const CompileError& second) {
    if (got_past_front_end(second, request.linkage)) beyond_nvrtc_.emplace(&request.unit, note);
    const std::string place = stop_outside_kernels(second, *request.unit.tree(), device_code);
    if (place.empty()) throw;
    remark = fmt::format(" (nvcc was tried too, and stopped {})", place);
  } catch (const Error& second) {
    if (is_stop(second) || second.code() == ErrorCode::not_found) throw;
    remark = fmt::format(" (nvcc was of no help: {})", first_line(second.what()));
  }
  if (request.compiled_text != nullptr) *request.compiled_text = nvrtc_text;
  std::string_view summary = first_line(error.what());
  if (summary.ends_with(':')) summary.remove_suffix(1);
  throw CompileError(std::string(summary) + remark, error.log());
}

}  // namespace cukload::detail
