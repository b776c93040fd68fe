#include "job/reference/python/function_outputs.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::job {
namespace {

bool may_write(const Launch& launch, std::size_t buffer) {
  for (std::size_t i = 0; i < launch.plan.params.size(); ++i) {
    const bool points_there = std::ranges::count(launch.plan.params[i].places, buffer, &AddressPlace::buffer) != 0;
    if (points_there && !launch.plan.signature[i].type.read_only) return true;
  }
  return false;
}

}  // namespace

ReferenceOutputs function_outputs(PythonFunction& function, const Job& checked) {
  ReferenceOutputs expected{.label = function.label()};
  const std::vector<const GlobalInfo*> globals = checked.globals();
  for (auto& [name, data] : function.call(checked)) {
    ArrayResult result{.name = name, .data = std::move(data), .is_touched = true};
    expected.is_one_unnamed = name.empty();
    if (const auto buffer = checked.buffers.find(name); buffer || name.empty()) {
      if (buffer) result.name = checked.buffers[*buffer].name;
      expected.results.shown.push_back(std::move(result));
      continue;
    }
    const auto is_it = [&](const GlobalInfo* global) {
      return global->name == result.name && global->space != MemorySpace::constant;
    };
    if (std::ranges::none_of(globals, is_it)) {
      detail::fail(ErrorCode::bad_argument, "{} returned '{}', which is no buffer or global; the buffers are {}",
                   expected.label, name, detail::join(checked.buffers.names(), ", "));
    }
    expected.results.globals.push_back(std::move(result));
  }
  return expected;
}

const ArrayResult& sole_output(const Job& job, std::span<const ArrayResult> buffers, std::string_view label) {
  std::vector<std::string> changed;
  std::vector<std::string> writable;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const bool is_writable = may_write(job.launches.back(), i);
    if (is_writable) writable.push_back(buffers[i].name);
    // What only an earlier step writes is on the way to the result.
    if (job.launches.size() > 1 && !is_writable) continue;
    if (buffers[i].is_touched || job.buffers[i].is_assumed_output) changed.push_back(buffers[i].name);
  }
  const std::vector<std::string>& candidates = changed.empty() ? writable : changed;
  if (candidates.size() == 1) return *std::ranges::find(buffers, candidates.front(), &ArrayResult::name);
  detail::fail(ErrorCode::check_failed, "{} returned one array, but {} {}; return a dict by name", label, job.name(),
               changed.empty() ? "changed no buffer" : "has the outputs " + detail::join(changed, ", "));
}

}  // namespace cukload::job
