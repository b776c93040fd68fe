#pragma once

#include "job/plan/launch.hpp"

namespace cukload::job {

/// Throws `bad_launch` if the GPU can't run the launch. With no GPU, the target that it was built for sets the limits.
void check_launch_limits(const Launch& launch);

/// The grid and block as far as they are known without a GPU, which decides an automatic block or a cooperative grid.
[[nodiscard]] LaunchConfig planned_shape(const Launch& launch);

}  // namespace cukload::job
