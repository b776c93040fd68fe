#include "compile/nvrtc/nvrtc_compile.hpp"

#include "compile/diagnostics.hpp"
#include "compile/nvrtc/minimal.hpp"
#include "compile/nvrtc/nvrtc_job.hpp"
#include "compile/spill_log.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace cukload::detail {
namespace {

bool is_host_include_of_cub(const std::string& diagnostic) {
  const std::string_view line = first_line(diagnostic);
  return contains(line, "/cub/") && contains(line, "cannot open source file");
}

}  // namespace

NvrtcCompile::NvrtcCompile(const SourceRequest& request, const Declarations& declared, const RunNvrtc& run)
    : request_(request), declared_(declared), run_(run) {
  for (const std::string& typed : request.options.instantiate)
    instances_.push_back(qualified_instance(typed, declared));
  probe_ = TypeProbe::before_compiling(declared, instances_);
}

NvrtcResult NvrtcCompile::attempt(NvrtcJob job) {
  job_ = std::move(job);
  add_library_headers(job_, request_);
  if (!has_failed_ && is_same_when_minimal(job_, request_)) {
    job_.options.emplace_back("--minimal");
    NvrtcResult result = run(request_.target.is_ptx, probe_);
    // The assembler runs last, and its errors don't come from the option.
    if (result.succeeded || first_error(split_diagnostics(result.log)).starts_with("ptxas")) return result;
    job_.options.pop_back();
    has_failed_ = true;
  }
  return run(request_.target.is_ptx, probe_);
}

bool NvrtcCompile::drop_probe() { return !std::exchange(probe_, {}).empty(); }

NvrtcResult NvrtcCompile::run(bool to_ptx, const TypeProbe& probe) {
  // The headers may be many megabytes, so they are lent and not copied.
  std::vector<NvrtcHeader> headers = std::exchange(job_.headers, {});
  NvrtcJob job = job_;
  job.headers = std::move(headers);
  job.code += probe.code();
  Target arch = request_.arch();
  arch.is_ptx = to_ptx;
  job.options.insert(job.options.begin(), "--gpu-architecture=" + to_string(arch));
  if (!to_ptx && arch != request_.target) job.options.push_back("--ptxas-options=-arch=" + to_string(request_.target));
  std::ranges::transform(instances_, std::back_inserter(job.name_expressions), address_of_instance);
  std::ranges::move(probe.name_expressions(), std::back_inserter(job.name_expressions));
  job.output = to_ptx ? NvrtcJob::Output::ptx : NvrtcJob::Output::cubin;
  if (request_.linkage == Linkage::relocatable && request_.options.lto) job.output = NvrtcJob::Output::lto_ir;
  NvrtcResult result = run_(job);
  job_.headers = std::move(job.headers);
  return result;
}

std::vector<TypeAnswer> NvrtcCompile::answers(const TypeProbe& probe, const NvrtcResult& result) const {
  const std::span names(result.lowered_names);
  return probe.answers(names.subspan(instances_.size()), names.first(instances_.size()));
}

Artifact NvrtcCompile::artifact(NvrtcResult result, std::vector<std::string> warnings) {
  std::erase_if(warnings, TypeProbe::caused);
  const auto is_warning = [](const std::string& text) { return contains(first_line(text), "warning"); };
  if (request_.settings().warnings_are_errors && std::ranges::any_of(warnings, is_warning)) {
    warnings.emplace_back("error: --Werror all-warnings makes these warnings errors");
    fail_with(std::move(warnings));
  }
  SourceFacts facts{.target = to_string(request_.target),
                    .kernels = declared_.kernels,
                    .types = answers(probe_, result),
                    .enumerators = declared_.enumerators,
                    .variables = declared_.variables};
  for (std::size_t i = 0; i < instances_.size(); ++i)
    facts.instances.push_back({.asked_as = request_.options.instantiate[i], .symbol = result.lowered_names[i]});
  if (needs_spill_log(request_)) facts.spills = read_spill_log(result.log, result.output);
  if (request_.linkage == Linkage::whole) probe_untyped_kernels(read_image(job_.name, result.output), facts);

  Artifact made{
      .bytes = std::move(result.output), .target = facts.target, .compiler = "nvrtc", .warnings = std::move(warnings)};
  made.facts.push_back(std::move(facts));
  return made;
}

/// The compiled code shows which kernels the first probe missed.
void NvrtcCompile::probe_untyped_kernels(ImageState image, SourceFacts& facts) {
  annotate(image, facts);
  const TypeProbe probe = TypeProbe::for_untyped_kernels(image, declared_);
  if (probe.empty()) return;
  if (const NvrtcResult result = run(true, probe); result.succeeded) {
    std::ranges::move(answers(probe, result), std::back_inserter(facts.types));
  }
}

void NvrtcCompile::fail_with(std::vector<std::string> diagnostics) const {
  // NVRTC reports a bad name expression several times over, in a file of its own making.
  const auto is_about_name = [](const std::string& text) { return text.starts_with("__nv_name_map"); };
  if (const auto first = std::ranges::find_if(diagnostics, is_about_name); first != diagnostics.end()) {
    const bool is_only_error = std::ranges::none_of(
        diagnostics, [&](const std::string& text) { return !is_about_name(text) && is_error(text); });
    const std::string_view line = first_line(*first);
    if (is_only_error) {
      std::string notes;
      for (const std::string& text : diagnostics) {
        if (contains(first_line(text), ": note: the header ")) notes += '\n' + text;
      }
      fail(ErrorCode::not_found, "can't instantiate {} from {}: {}{}", join(instances_, " and "), job_.name,
           trim(line.substr(line.find("error:") + std::string_view("error:").size())), notes);
    }
    std::erase_if(diagnostics, is_about_name);
  }
  if (request_.cuda_version < 12050 && std::ranges::any_of(diagnostics, is_host_include_of_cub)) {
    diagnostics.emplace_back("note: NVRTC can compile CUB from CUDA 12.5 on; use a newer toolkit, or nvcc");
  }
  throw CompileError(
      fmt::format("can't compile {} for {}", request_.unit.tree()->files.front().label, to_string(request_.target)),
      join(diagnostics, "\n"));
}

}  // namespace cukload::detail
