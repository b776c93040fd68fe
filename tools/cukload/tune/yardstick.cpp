#include "tune/yardstick.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstring>

namespace cukload::cli {
namespace {

bool differ(std::span<const std::byte> one, std::span<const std::byte> other) {
  return !one.empty() && std::memcmp(one.data(), other.data(), one.size()) != 0;
}

Check compared(const Job& job, const Output& mine, const Output& theirs, const std::string& label) {
  if (mine.data.count() != theirs.data.count()) {
    detail::fail(ErrorCode::check_failed, "{} has {}, but {} in {}; check such variants with --expect", mine.name,
                 detail::counted(mine.data.count(), "number"), detail::grouped(theirs.data.count()), label);
  }
  // The less precise of the two types limits how close they can be.
  const Tolerance first = job.tolerances.of(mine.name, mine.data.type());
  const Tolerance second = job.tolerances.of(mine.name, theirs.data.type());
  const Tolerance tolerance{.rtol = std::max(first.rtol, second.rtol), .atol = std::max(first.atol, second.atol)};
  return {.name = mine.name, .reference = label, .comparison = compare(mine.data, theirs.data, tolerance)};
}

}  // namespace

std::vector<Output> download_outputs(const Job& job, const LoadedJob& loaded) {
  std::vector<Output> outputs;
  for (std::size_t i = 0; i < job.plan.buffers.size(); ++i) {
    const PlannedBuffer& planned = job.plan.buffers[i];
    Output output{.name = planned.name, .data = loaded.download(i)};
    output.changed = differ(output.data.bytes(), planned.data.bytes());
    const auto wanted = std::ranges::find(job.wanted, std::optional(i), &Wanted::buffer);
    if (wanted != job.wanted.end()) output.wanted = &*wanted;
    outputs.push_back(std::move(output));
  }
  for (const Wanted& wanted : job.wanted) {
    if (wanted.global == nullptr) continue;
    outputs.push_back({.name = wanted.global->name,
                       .data = loaded.download(*wanted.global, wanted.global_type),
                       .changed = true,
                       .wanted = &wanted});
  }
  return outputs;
}

Yardstick yardstick_of(const ReferenceJob& reference, Outcome outcome, const Job& checked) {
  Yardstick yardstick{.label = reference.label};
  for (const BufferPair& pair : reference.pairs) {
    Result& result = outcome.results[pair.reference];
    yardstick.outputs.push_back({.name = checked.plan.buffers[pair.checked].name,
                                 .data = std::move(result.data),
                                 .changed = result.coverage && result.coverage->touched > 0});
  }
  return yardstick;
}

void require_right(const Job& job, const std::vector<Output>& outputs, const std::vector<Yardstick>& yardsticks) {
  std::vector<Check> checks;
  for (const Output& output : outputs) {
    for (const Yardstick& yardstick : yardsticks) {
      const auto theirs = std::ranges::find(yardstick.outputs, output.name, &Output::name);
      if (theirs == yardstick.outputs.end() || (!output.changed && !theirs->changed)) continue;
      checks.push_back(compared(job, output, *theirs, yardstick.label));
    }
    if (output.wanted == nullptr) continue;
    for (const Expectation& expectation : output.wanted->expectations) {
      checks.push_back(expectation.check(output.data, job.plan, job.tolerances));
    }
  }
  require_passed(checks);
}

}  // namespace cukload::cli
