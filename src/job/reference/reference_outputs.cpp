#include "job/reference/reference_outputs.hpp"

#include "compile/signatures/struct_layouts.hpp"
#include "job/capture/replay_job.hpp"
#include "job/check/by_field.hpp"
#include "job/reference/python/function_outputs.hpp"
#include "job/values/summary.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cmath>

namespace cukload::job {
namespace {

Check compared(const Job& job, const std::string& name, const Array& mine, const Array& theirs,
               const std::string& label) {
  const ToleranceRule rule = job.tolerances.of(name, mine.type(), theirs.type());
  Check check{.name = name, .reference = label, .comparison = compare(mine, theirs, rule)};
  check.is_all_nan =
      check.passed() && std::isnan(detail::to_double(mine.at(0))) && summarize(mine).nans == mine.count();
  return check;
}

/// Compares structs field by field. Returns false, and compares nothing, unless both are bytes of the same length.
bool compare_fields(const Job& job, const detail::Layout* layout, const ArrayResult& mine, const ArrayResult& theirs,
                    const std::string& label, ReferenceVerdict& verdict) {
  const Array& bytes = mine.data;
  if (layout == nullptr || bytes.type() != Scalar::u8 || bytes.bytes().size() != theirs.data.bytes().size())
    return false;
  const std::map<std::string, Array> their_fields = numbers_by_field(*layout, theirs.data.bytes());
  for (const auto& [path, numbers] : numbers_by_field(*layout, bytes.bytes())) {
    const Comparison found = compare(numbers, their_fields.at(path), job.tolerances.of(mine.name, numbers.type()));
    verdict.checks.push_back({.name = mine.name + path, .reference = label, .comparison = found});
  }
  return true;
}

const detail::Layout* layout_of_global(const Job& job, const std::string& name) {
  for (const GlobalInfo* global : job.globals()) {
    if (global->type.scalar != Scalar::none || job.name_of(*global) != name) continue;
    if (const auto& layouts = job.launch_with(*global).build->layouts) return layouts->of(*global);
  }
  return nullptr;
}

void require_same_length(const ArrayResult& mine, const ArrayResult& theirs, const std::string& label) {
  if (mine.data.count() == theirs.data.count()) return;
  if (mine.coverage && !theirs.coverage) {
    detail::fail(ErrorCode::check_failed, "{0} has {1}, but {2} returned {3}; if that is right, give {0}=zeros:{4}",
                 mine.name, detail::counted(mine.data.count(), "number"), label, detail::grouped(theirs.data.count()),
                 shape_text(theirs.data.shape()));
  }
  detail::fail(ErrorCode::check_failed, "{} has {}, but {} in {}; check such kernels with --expect", mine.name,
               detail::counted(mine.data.count(), "number"), detail::grouped(theirs.data.count()), label);
}

/// If only one image knows a global's type, both globals are read as that type.
Check compared_globals(const Job& job, const ArrayResult& mine, const ArrayResult& theirs, const std::string& label) {
  const Array& left = mine.data;
  const Array& right = theirs.data;
  if (left.bytes().size() == right.bytes().size() && left.type() != right.type()) {
    if (left.type() == Scalar::u8)
      return compared(job, mine.name, Array::from_bytes(right.type(), left.bytes()), right, label);
    if (right.type() == Scalar::u8)
      return compared(job, mine.name, left, Array::from_bytes(left.type(), right.bytes()), label);
  }
  require_same_length(mine, theirs, label);
  return compared(job, mine.name, left, right, label);
}

void leave_out(const ArrayResult& mine, const ReferenceOutputs& expected, ReferenceVerdict& verdict) {
  for (const auto& [name, count] : expected.unpaired) {
    if (count != mine.data.count()) continue;
    detail::fail(ErrorCode::check_failed,
                 "the kernel changed {0} and {1} changed {2}, which may be the same result; to compare them, put "
                 "{2}=@{0} after the reference's name",
                 mine.name, expected.label, name);
  }
  verdict.unpaired.push_back(mine.name);
}

const ArrayResult* named(std::span<const ArrayResult> results, const std::string& name) {
  const auto found = std::ranges::find(results, name, &ArrayResult::name);
  return found == results.end() ? nullptr : &*found;
}

void require_same_rows(const PlannedBuffer& mine, const Array& theirs, const std::string& label) {
  const std::size_t lanes = std::max<std::size_t>(1, mine.element_size / detail::size_of(mine.data.type()));
  if (only_regroups(mine.data.shape(), theirs.shape(), lanes)) return;
  detail::fail(ErrorCode::check_failed, "{} has the shape {}, but {} returned {}", mine.name,
               shape_text(mine.data.shape()), label, shape_text(theirs.shape()));
}

void compare_buffers(const Job& job, std::span<const ArrayResult> buffers, const ReferenceOutputs& expected,
                     ReferenceVerdict& verdict) {
  const ArrayResult* const sole = expected.is_one_unnamed ? &sole_output(job, buffers, expected.label) : nullptr;
  for (const ArrayResult& mine : buffers) {
    const ArrayResult* const theirs =
        &mine == sole ? expected.results.shown.data() : named(expected.results.shown, mine.name);
    if (theirs == nullptr && mine.is_touched) leave_out(mine, expected, verdict);
    if (theirs == nullptr || (!mine.is_touched && !theirs->is_touched)) continue;
    require_same_length(mine, *theirs, expected.label);
    const PlannedBuffer& planned = job.buffers[static_cast<std::size_t>(&mine - buffers.data())];
    if (!theirs->coverage) require_same_rows(planned, theirs->data, expected.label);
    if (compare_fields(job, planned.layout.get(), mine, *theirs, expected.label, verdict)) continue;
    Check& check = verdict.checks.emplace_back(compared(job, mine.name, mine.data, theirs->data, expected.label));
    check.misses_update = misses_update(check.comparison, planned.data, theirs->data,
                                        job.tolerances.of(mine.name, mine.data.type(), theirs->data.type()));
    check.misses_update = check.misses_update || (job.capture && check.passed() && !mine.is_touched);
    count_unwritten(job, mine, theirs, check);
  }
}

void compare_globals(const Job& job, std::span<const ArrayResult> globals, const ReferenceOutputs& expected,
                     ReferenceVerdict& verdict) {
  for (const ArrayResult& mine : globals) {
    const ArrayResult* const theirs = named(expected.results.globals, mine.name);
    if (!mine.is_touched && (theirs == nullptr || !theirs->is_touched)) continue;
    if (theirs == nullptr) {
      verdict.unpaired.push_back(mine.name);
    } else if (!compare_fields(job, layout_of_global(job, mine.name), mine, *theirs, expected.label, verdict)) {
      verdict.checks.push_back(compared_globals(job, mine, *theirs, expected.label));
    }
  }
  for (const ArrayResult& theirs : expected.results.globals) {
    if (theirs.is_touched && named(globals, theirs.name) == nullptr) verdict.unpaired.push_back(theirs.name);
  }
}

}  // namespace

ReferenceOutputs run_reference(const Device& device, const ReferenceJob& reference, const Job& checked,
                               RunOptions options) {
  if (reference.function) return function_outputs(*reference.function, checked);
  if (reference.is_capture()) return captured_outputs(checked, reference.label);
  options.is_compared = true;
  options.repeats = 0;
  JobOutcome outcome;
  try {
    static_cast<void>(Execution(device, reference.job, options, outcome));
  } catch (const Error& error) {
    detail::fail(error.code(), "in the reference {}: {}", reference.label, error.what());
  }
  ReferenceOutputs expected{.label = reference.label};
  for (const LaunchOutcome& launch : outcome.launches) expected.shapes.push_back(launch.shape.value_or(LaunchConfig{}));
  expected.results.globals = std::move(outcome.results.globals);
  for (std::size_t i = 0; i < reference.job.buffers.size(); ++i) {
    ArrayResult& result = outcome.results.shown[i];
    const auto pair = std::ranges::find(reference.pairs, i, &BufferPair::reference);
    if (pair != reference.pairs.end()) {
      result.name = checked.buffers[pair->checked].name;
      expected.results.shown.push_back(std::move(result));
    } else if (result.is_touched) {
      expected.unpaired.emplace(result.name, result.data.count());
    }
  }
  return expected;
}

ReferenceVerdict compare_with_reference(const Job& checked, const JobResults& results,
                                        const ReferenceOutputs& expected) {
  ReferenceVerdict verdict{.shapes = expected.shapes};
  const auto buffers = std::span(results.shown).first(checked.buffers.size());
  compare_buffers(checked, buffers, expected, verdict);
  compare_globals(checked, results.globals, expected, verdict);
  // A reference that gives back only an input says nothing about the kernel.
  const auto is_compared = [&](const ArrayResult& mine) {
    return mine.is_touched && std::ranges::count(verdict.unpaired, mine.name) == 0;
  };
  if (!verdict.unpaired.empty() && std::ranges::none_of(buffers, is_compared) &&
      std::ranges::none_of(results.globals, is_compared))
    std::erase_if(verdict.checks, [](const Check& check) { return check.passed(); });
  for (const auto& [name, count] : expected.unpaired) verdict.unpaired.push_back(name);
  return verdict;
}

std::string nothing_compared(std::string_view label) {
  return fmt::format(
      "nothing was compared with {}: no buffer or global that both have was changed. Check the launch's "
      "shape and the parameters' names",
      label);
}

}  // namespace cukload::job
