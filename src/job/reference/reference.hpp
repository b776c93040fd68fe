#pragma once

#include "job/reference/python/python_function.hpp"
#include "job/reference/shared_inputs.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace cukload::job {

/// Kernels or a function that a job's results must agree with. Whatever the spec leaves open comes from the checked
/// job.
struct ReferenceSpec {
  std::optional<KernelFile> file{};  ///< By default the checked job's.
  BuildSpec build{};
  LaunchSpec launch{};
  std::string description = "the reference";  ///< The prefix of its error messages.
  std::vector<LaunchSpec> later{};            ///< These three are as in `JobSpec`.
  std::map<std::string, KernelFile> other_files{};
  StepSource steps = StepSource::nobody;
  std::shared_ptr<PythonFunction> function{};  ///< If set, it takes the kernels' place.
};

/// A second job or a function, on a copy of the checked job's buffers. With neither, the result that the checked job's
/// capture holds.
struct ReferenceJob {
  std::string label;  ///< `[FILE:]KERNEL`.
  Job job{};
  std::vector<BufferPair> pairs{};
  /// The parts of the shape that came from the checked launch, such as "grid" with "64". A flag has an empty value.
  std::vector<std::pair<std::string, std::string>> inherited{};
  std::shared_ptr<PythonFunction> function{};

  [[nodiscard]] bool has_kernels() const noexcept { return !job.launches.empty(); }
  [[nodiscard]] bool is_capture() const noexcept { return !has_kernels() && !function; }
};

/// The reference's file and launch, with its compile options applied over the checked job's.
[[nodiscard]] JobSpec reference_job_spec(const JobSpec& checked, const ReferenceSpec& reference);

using BuildFunction = std::function<std::shared_ptr<const BuiltFile>(const JobSpec&)>;

/// `checked` must have been planned from `checked_spec`. Calls `build` only if the checked job's build can't be reused.
[[nodiscard]] ReferenceJob plan_reference(const Job& checked, const JobSpec& checked_spec,
                                          const ReferenceSpec& reference, const BuildFunction& build);

}  // namespace cukload::job
