#pragma once

#include "job/build/kernel_file.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace cukload::job {

/// Who decided which launches follow the first.
enum class StepSource : std::uint8_t { nobody, user, file };

/// All that a job is made from. Its launches run in order.
struct JobSpec {
  KernelFile file;  ///< The first launch's.
  BuildSpec build{};
  std::vector<LaunchSpec> launches{};
  CheckSpec checks{};
  /// Whether to apply the `--print` and `--expect` of the file's defaults, if the launches are the file's too.
  bool takes_file_checks = true;
  std::map<std::string, KernelFile> other_files{};
  StepSource steps = StepSource::nobody;
  /// Arguments that apply only if one of the kernels has a parameter of that name.
  std::vector<ArgumentSpec> offered{};
  /// If set, the job runs on this capture's memory. `file` is then the capture's too, or has the user's own kernel.
  std::shared_ptr<const Capture> capture{};
  std::vector<TypeSpec> types{};

  /// A job with the launches from one file: one of `other_files`, or else `file`.
  [[nodiscard]] JobSpec part_in(const std::optional<std::string>& other) const;
};

}  // namespace cukload::job
