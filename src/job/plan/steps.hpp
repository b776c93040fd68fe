#pragma once

// How the launches of one job share buffers, numbers and names.

#include "job/plan/launch.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::job {

/// "step 2 (add_offsets)" for the index 1.
[[nodiscard]] std::string describe_step(std::size_t index, std::string_view kernel);

/// The build that holds the launch's kernel: `build` or one of its others.
[[nodiscard]] std::shared_ptr<const BuiltFile> build_of(const LaunchSpec& launch,
                                                        const std::shared_ptr<const BuiltFile>& build);

/// Plans the spec's launches in order. A parameter that a later launch leaves open gets the buffer or value that its
/// name first had. A named argument that the first kernel doesn't take goes to the next kernel that does. `buffers` and
/// `previous` are as for `make_plan`.
[[nodiscard]] std::vector<Launch> plan_steps(const std::shared_ptr<const BuiltFile>& build, const JobSpec& spec,
                                             BufferSet& buffers, BufferSet* previous);

}  // namespace cukload::job
