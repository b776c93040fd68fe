#include "job/run/results.hpp"

#include "job/check/coverage_text.hpp"
#include "runtime/launch/launch_shape.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <map>

namespace cukload::job {
namespace {

bool has_expectation(const ArrayResult& result) {
  return result.requested != nullptr && !result.requested->expectations.empty();
}

std::string cleared_argument(const PlannedBuffer& buffer) { return buffer.name + '=' + buffer.origin; }

Scalar type_of(const Job& job, const GlobalInfo& global) {
  const auto requested = std::ranges::find(job.outputs, &global, &RequestedOutput::global);
  if (requested != job.outputs.end()) return requested->global_type;
  return global.type.scalar != Scalar::none ? global.type.scalar : Scalar::u8;
}

/// Addresses differ from one launch's buffers to another's.
bool holds_address(const Job& job, const GlobalInfo& global) {
  if (global.type.kind == TypeKind::pointer || detail::contains(global.type.name, "* [")) return true;
  return std::ranges::any_of(job.launches, [&](const Launch& launch) {
    return std::ranges::any_of(launch.globals, [&](const GlobalSetting& setting) {
      return setting.global == &global && !setting.value.places.empty();
    });
  });
}

bool may_have_unwritten_zeros(const ArrayResult& result, bool is_compared) {
  if (!result.coverage || !result.coverage->is_assumed_output || result.coverage->written) return false;
  return is_compared || has_expectation(result);
}

void take_unwritten(ArrayResult& result, std::vector<bool> unwritten) {
  const auto written = static_cast<std::size_t>(std::ranges::count(unwritten, false));
  result.is_touched = written > 0;
  if (result.coverage) result.coverage->written = written;
  if (result.coverage && written == unwritten.size()) result.coverage->gap.reset();
  result.unwritten = std::move(unwritten);
}

}  // namespace

JobResults download_results(const Job& job, const LoadedJob& loaded) {
  JobResults results;
  for (std::size_t i = 0; i < job.buffers.size(); ++i) {
    const PlannedBuffer& planned = job.buffers[i];
    ArrayResult result{.name = planned.name, .data = loaded.download(i)};
    result.is_touched = result.coverage.emplace(measure_coverage(planned, result.data)).touched > 0;
    const auto requested = std::ranges::find(job.outputs, std::optional(i), &RequestedOutput::buffer);
    if (requested != job.outputs.end()) result.requested = &*requested;
    results.shown.push_back(std::move(result));
  }
  for (const RequestedOutput& requested : job.outputs) {
    if (requested.global == nullptr) continue;
    results.shown.push_back({.name = requested.global->name,
                             .data = loaded.download(*requested.global, requested.global_type),
                             .requested = &requested});
  }
  for (const LoadedJob::InitialGlobal& initial : loaded.initial_globals()) {
    const GlobalInfo& global = *initial.info;
    if (global.space == MemorySpace::constant || holds_address(job, global)) continue;
    ArrayResult result{.name = job.name_of(global), .data = loaded.download(global, type_of(job, global))};
    result.is_touched = !std::ranges::equal(result.data.bytes(), initial.bytes);
    results.globals.push_back(std::move(result));
  }
  return results;
}

void find_unwritten(const Job& job, const LoadedJob& loaded, bool is_compared, const std::function<void()>& launch,
                    JobResults& results) {
  std::map<std::size_t, Array> marked;
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < job.buffers.size(); ++i) {
    if (!may_have_unwritten_zeros(results.shown[i], is_compared)) continue;
    marked.emplace(i, marks_for(results.shown[i].data));
    arguments.push_back(cleared_argument(job.buffers[i]));
  }
  if (marked.empty()) return;
  loaded.restore();
  for (const auto& [buffer, marks] : marked) loaded.memories()[buffer].write(marks.bytes());
  try {
    launch();
    loaded.check_guards();
  } catch (const Error& error) {
    detail::fail(error.code(), "on an output that wasn't cleared, {}. If it may count on a cleared output, give {}",
                 error.what(), detail::join(arguments, " "));
  }
  for (const auto& [buffer, marks] : marked)
    take_unwritten(results.shown[buffer], marks_left(marks, loaded.download(buffer)));
}

void count_unwritten(const Job& job, const ArrayResult& mine, const ArrayResult* theirs, Check& check) {
  const bool is_known = theirs == nullptr || !theirs->coverage || theirs->coverage->written;
  if (mine.unwritten.empty() || !is_known) return;
  const bool has_all = theirs == nullptr || theirs->unwritten.empty();
  for (std::size_t index = 0; index < mine.unwritten.size(); ++index)
    check.unwritten += mine.unwritten[index] && (has_all || !theirs->unwritten[index]) ? 1U : 0U;
  check.cleared = cleared_argument(*std::ranges::find(job.buffers, mine.name, &PlannedBuffer::name));
}

std::vector<Check> check_expectations(const Job& job, const JobResults& results) {
  std::vector<Check> checks;
  for (const ArrayResult& result : results.shown) {
    if (!has_expectation(result)) continue;
    for (const Expectation& expectation : result.requested->expectations)
      count_unwritten(job, result, nullptr,
                      checks.emplace_back(expectation.check(result.data, job.buffers, job.tolerances)));
  }
  return checks;
}

std::vector<std::string> shape_warnings(const KernelInfo& kernel, LaunchConfig shape, const JobResults& results,
                                        std::span<const Check> expectations) {
  std::vector<std::string> warnings;
  shape.grid = detail::blocks_in(shape.grid, kernel);
  for (const ArrayResult& result : results.shown) {
    // A buffer that passed a check needs no warning.
    const auto names_it = [&](const Check& check) { return check.name == result.name && check.passed(); };
    if (!result.coverage || std::ranges::any_of(expectations, names_it)) continue;
    auto warning = shape_warning(result.name, *result.coverage, result.data.shape(), shape);
    if (warning) warnings.push_back(std::move(*warning));
  }
  return warnings;
}

}  // namespace cukload::job
