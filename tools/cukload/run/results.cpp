#include "run/results.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <map>

namespace cukload::cli {
namespace {

bool has_expectation(const Result& result) { return result.wanted != nullptr && !result.wanted->expectations.empty(); }

std::string cleared_argument(const PlannedBuffer& buffer) { return buffer.name + '=' + buffer.origin; }

Scalar type_of(const Job& job, const GlobalInfo& global) {
  const auto wanted = std::ranges::find(job.wanted, &global, &Wanted::global);
  if (wanted != job.wanted.end()) return wanted->global_type;
  return global.type.scalar != Scalar::none ? global.type.scalar : Scalar::u8;
}

/// Addresses differ from one launch's buffers to another's.
bool holds_address(const Job& job, const GlobalInfo& global) {
  const auto setting = std::ranges::find(job.settings, &global, &GlobalSetting::global);
  return global.type.kind == TypeKind::pointer || detail::contains(global.type.name, "* [") ||
         (setting != job.settings.end() && !setting->value.places.empty());
}

bool is_in_doubt(const Result& result, bool is_compared) {
  if (!result.coverage || !result.coverage->is_assumed_output || result.coverage->written) return false;
  return is_compared || has_expectation(result);
}

void take_unwritten(Result& result, std::vector<bool> unwritten) {
  const auto written = static_cast<std::size_t>(std::ranges::count(unwritten, false));
  result.is_touched = written > 0;
  if (result.coverage) result.coverage->written = written;
  if (result.coverage && written == unwritten.size()) result.coverage->gap.reset();
  result.unwritten = std::move(unwritten);
}

}  // namespace

Results download_results(const Job& job, const LoadedJob& loaded) {
  Results results;
  for (std::size_t i = 0; i < job.plan.buffers.size(); ++i) {
    const PlannedBuffer& planned = job.plan.buffers[i];
    Result result{.name = planned.name, .data = loaded.download(i)};
    result.is_touched = result.coverage.emplace(measure_coverage(planned, result.data)).touched > 0;
    const auto wanted = std::ranges::find(job.wanted, std::optional(i), &Wanted::buffer);
    if (wanted != job.wanted.end()) result.wanted = &*wanted;
    results.shown.push_back(std::move(result));
  }
  for (const Wanted& wanted : job.wanted) {
    if (wanted.global == nullptr) continue;
    results.shown.push_back(
        {.name = wanted.global->name, .data = loaded.download(*wanted.global, wanted.global_type), .wanted = &wanted});
  }
  for (const LoadedJob::InitialGlobal& initial : loaded.initial_globals()) {
    const GlobalInfo& global = *initial.info;
    if (global.space == MemorySpace::constant || holds_address(job, global)) continue;
    Result result{.name = global.name, .data = loaded.download(global, type_of(job, global))};
    result.is_touched = !std::ranges::equal(result.data.bytes(), initial.bytes);
    results.globals.push_back(std::move(result));
  }
  return results;
}

void find_unwritten(const Job& job, const LoadedJob& loaded, bool is_compared, const std::function<void()>& launch,
                    Results& results) {
  std::map<std::size_t, Array> marked;
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < job.plan.buffers.size(); ++i) {
    if (!is_in_doubt(results.shown[i], is_compared)) continue;
    marked.emplace(i, marks_for(results.shown[i].data));
    arguments.push_back(cleared_argument(job.plan.buffers[i]));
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

void count_unwritten(const Job& job, const Result& mine, const Result* theirs, Check& check) {
  const bool is_known = theirs == nullptr || (theirs->coverage && theirs->coverage->written);
  if (mine.unwritten.empty() || !is_known) return;
  const bool has_all = theirs == nullptr || theirs->unwritten.empty();
  for (std::size_t index = 0; index < mine.unwritten.size(); ++index)
    check.unwritten += mine.unwritten[index] && (has_all || !theirs->unwritten[index]) ? 1U : 0U;
  check.cleared = cleared_argument(*std::ranges::find(job.plan.buffers, mine.name, &PlannedBuffer::name));
}

std::vector<Check> check_expectations(const Job& job, const Results& results) {
  std::vector<Check> checks;
  for (const Result& result : results.shown) {
    if (!has_expectation(result)) continue;
    for (const Expectation& expectation : result.wanted->expectations)
      count_unwritten(job, result, nullptr,
                      checks.emplace_back(expectation.check(result.data, job.plan, job.tolerances)));
  }
  return checks;
}

}  // namespace cukload::cli
