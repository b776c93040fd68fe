#pragma once

#include "job/spec/build_spec.hpp"
#include "job/spec/check_spec.hpp"
#include "job/spec/launch_spec.hpp"

#include <optional>
#include <vector>

namespace cukload::job {

/// What a command line, or a file's defaults for one kernel, say about a job.
struct JobSettings {
  BuildSpec build{};
  LaunchSpec launch{};
  CheckSpec checks{};
  /// The launches after the first. An empty list, unlike none, overrides the file's.
  std::optional<std::vector<LaunchSpec>> later{};
};

/// What a file's `// cukload:` comments say.
struct FileDefaults {
  JobSettings common{};                 ///< For any kernel. Holds all compile options, from every section.
  std::vector<JobSettings> sections{};  ///< Each names a kernel, and includes what `common` says.
};

}  // namespace cukload::job
