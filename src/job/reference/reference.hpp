#pragma once

#include "job/reference/shared_inputs.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace cukload::job {

/// A kernel whose results a job's have to agree with. It takes what it leaves open from the job that it checks.
struct ReferenceSpec {
  std::optional<KernelFile> file{};  ///< By default the checked job's.
  BuildSpec build{};
  LaunchSpec launch{};
  std::string description = "the reference";  ///< What its errors begin with.
};

/// A second job, on a copy of the checked job's buffers.
struct ReferenceJob {
  std::string label;  ///< `[FILE:]KERNEL`.
  Job job;
  std::vector<BufferPair> pairs{};
  /// The parts of its shape that it took over, such as "grid" with "64". An attribute has no value.
  std::vector<std::pair<std::string, std::string>> inherited{};
};

/// The reference's file and launch, with its own way of compiling put over the checked job's.
[[nodiscard]] JobSpec reference_job_spec(const JobSpec& checked, const ReferenceSpec& reference);

using BuildFunction = std::function<std::shared_ptr<const BuiltFile>(const JobSpec&)>;

/// `checked` was planned from `checked_spec`. It calls `build` unless the checked job's build has the reference too.
[[nodiscard]] ReferenceJob plan_reference(const Job& checked, const JobSpec& checked_spec,
                                          const ReferenceSpec& reference, const BuildFunction& build);

}  // namespace cukload::job
