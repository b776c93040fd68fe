#include "against/yardstick.hpp"

#include "check/by_field.hpp"
#include "compile/signatures/struct_layouts.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "values/summary.hpp"

#include <algorithm>
#include <cmath>

namespace cukload::cli {
namespace {

Array read_as(const Array& bytes, Scalar type) {
  Array numbers = Array::uninitialized(type, {bytes.count() / detail::size_of(type)});
  std::ranges::copy(bytes.bytes(), numbers.bytes().begin());
  return numbers;
}

Check compared(const Job& job, const std::string& name, const Array& mine, const Array& theirs,
               const std::string& label) {
  const ToleranceRule rule = job.tolerances.of(name, mine.type(), theirs.type());
  Check check{.name = name, .reference = label, .comparison = compare(mine, theirs, rule)};
  check.is_all_nan =
      check.passed() && std::isnan(detail::to_double(mine.at(0))) && summarize(mine).nans == mine.count();
  return check;
}

/// False if the two aren't bytes of the same length.
bool judge_fields(const Job& job, const detail::Layout* layout, const Result& mine, const Result& theirs,
                  const std::string& label, Verdict& verdict) {
  const Array& bytes = mine.data;
  if (layout == nullptr || bytes.type() != Scalar::u8 || bytes.bytes().size() != theirs.data.bytes().size())
    return false;
  const std::map<std::string, Array> expected = numbers_by_field(*layout, theirs.data.bytes());
  for (const auto& [path, numbers] : numbers_by_field(*layout, bytes.bytes())) {
    const Comparison found = compare(numbers, expected.at(path), job.tolerances.of(mine.name, numbers.type()));
    verdict.checks.push_back({.name = mine.name + path, .reference = label, .comparison = found});
  }
  return true;
}

const detail::Layout* layout_of_global(const Job& job, const std::string& name) {
  const auto global = std::ranges::find(job.image.globals(), name, &GlobalInfo::name);
  return job.layouts && global->type.scalar == Scalar::none ? job.layouts->of(*global) : nullptr;
}

void require_same_length(const Result& mine, const Result& theirs, const std::string& label) {
  if (mine.data.count() == theirs.data.count()) return;
  detail::fail(ErrorCode::check_failed, "{} has {}, but {} in {}; check such kernels with --expect", mine.name,
               detail::counted(mine.data.count(), "number"), detail::grouped(theirs.data.count()), label);
}

/// A global whose type one image doesn't know is read as the other's.
Check compared_globals(const Job& job, const Result& mine, const Result& theirs, const std::string& label) {
  const Array& left = mine.data;
  const Array& right = theirs.data;
  if (left.bytes().size() == right.bytes().size() && left.type() != right.type()) {
    if (left.type() == Scalar::u8) return compared(job, mine.name, read_as(left, right.type()), right, label);
    if (right.type() == Scalar::u8) return compared(job, mine.name, left, read_as(right, left.type()), label);
  }
  require_same_length(mine, theirs, label);
  return compared(job, mine.name, left, right, label);
}

void leave_out(const Result& mine, const Yardstick& yardstick, Verdict& verdict) {
  for (const auto& [name, count] : yardstick.unpaired) {
    if (count != mine.data.count()) continue;
    detail::fail(ErrorCode::check_failed,
                 "the kernel changed {0} and {1} changed {2}, which may be the same result; to compare them, put "
                 "{2}=@{0} after the reference's name",
                 mine.name, yardstick.label, name);
  }
  verdict.unpaired.push_back(mine.name);
}

const Result* named(std::span<const Result> results, const std::string& name) {
  const auto found = std::ranges::find(results, name, &Result::name);
  return found == results.end() ? nullptr : &*found;
}

void judge_buffers(const Job& job, std::span<const Result> buffers, const Yardstick& yardstick, Verdict& verdict) {
  for (const Result& mine : buffers) {
    const Result* const theirs = named(yardstick.results.shown, mine.name);
    if (theirs == nullptr && mine.is_touched) leave_out(mine, yardstick, verdict);
    if (theirs == nullptr || (!mine.is_touched && !theirs->is_touched)) continue;
    require_same_length(mine, *theirs, yardstick.label);
    const PlannedBuffer& planned = job.plan.buffers[static_cast<std::size_t>(&mine - buffers.data())];
    if (judge_fields(job, planned.layout.get(), mine, *theirs, yardstick.label, verdict)) continue;
    Check& check = verdict.checks.emplace_back(compared(job, mine.name, mine.data, theirs->data, yardstick.label));
    check.misses_update = misses_update(check.comparison, planned.data, theirs->data,
                                        job.tolerances.of(mine.name, mine.data.type(), theirs->data.type()));
    count_unwritten(job, mine, theirs, check);
  }
}

void judge_globals(const Job& job, std::span<const Result> globals, const Yardstick& yardstick, Verdict& verdict) {
  for (const Result& mine : globals) {
    const Result* const theirs = named(yardstick.results.globals, mine.name);
    if (!mine.is_touched && (theirs == nullptr || !theirs->is_touched)) continue;
    if (theirs == nullptr) {
      verdict.unpaired.push_back(mine.name);
    } else if (!judge_fields(job, layout_of_global(job, mine.name), mine, *theirs, yardstick.label, verdict)) {
      verdict.checks.push_back(compared_globals(job, mine, *theirs, yardstick.label));
    }
  }
  for (const Result& theirs : yardstick.results.globals) {
    if (theirs.is_touched && named(globals, theirs.name) == nullptr) verdict.unpaired.push_back(theirs.name);
  }
}

}  // namespace

Yardstick run_reference(const Device& device, const ReferenceJob& reference, const Job& checked,
                        ExecutionOptions options) {
  options.is_compared = true;
  Outcome outcome;
  try {
    static_cast<void>(Execution(device, reference.job, options, outcome));
  } catch (const Error& error) {
    detail::fail(error.code(), "in the reference {}: {}", reference.label, error.what());
  }
  Yardstick yardstick{.label = reference.label, .shape = outcome.shape};
  yardstick.results.globals = std::move(outcome.results.globals);
  for (std::size_t i = 0; i < reference.job.plan.buffers.size(); ++i) {
    Result& result = outcome.results.shown[i];
    const auto pair = std::ranges::find(reference.pairs, i, &BufferPair::reference);
    if (pair != reference.pairs.end()) {
      result.name = checked.plan.buffers[pair->checked].name;
      yardstick.results.shown.push_back(std::move(result));
    } else if (result.is_touched) {
      yardstick.unpaired.emplace(result.name, result.data.count());
    }
  }
  return yardstick;
}

bool Verdict::agrees() const { return !checks.empty() && std::ranges::all_of(checks, &Check::passed); }

Verdict judge(const Job& checked, const Results& results, const Yardstick& yardstick) {
  Verdict verdict{.shape = yardstick.shape};
  judge_buffers(checked, std::span(results.shown).first(checked.plan.buffers.size()), yardstick, verdict);
  judge_globals(checked, results.globals, yardstick, verdict);
  for (const auto& [name, count] : yardstick.unpaired) verdict.unpaired.push_back(name);
  return verdict;
}

std::string nothing_compared(std::string_view label) {
  return fmt::format(
      "nothing was compared with {}: neither kernel changed a buffer or global that both have. Check the launch's "
      "shape and the parameters' names",
      label);
}

}  // namespace cukload::cli
