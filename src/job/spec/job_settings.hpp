#pragma once

#include "job/spec/build_spec.hpp"
#include "job/spec/check_spec.hpp"
#include "job/spec/launch_spec.hpp"

#include <vector>

namespace cukload::job {

/// What a command line, or a file's defaults for one kernel, say about a job of one launch.
struct JobSettings {
  BuildSpec build{};
  LaunchSpec launch{};
  CheckSpec checks{};
};

/// What a file's `// cukload:` comments say.
struct FileDefaults {
  JobSettings common{};                 ///< For any kernel. Holds all compile options, from every section.
  std::vector<JobSettings> sections{};  ///< Each names a kernel, and includes what `common` says.
};

}  // namespace cukload::job
