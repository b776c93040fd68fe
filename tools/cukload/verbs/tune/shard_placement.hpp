#pragma once

// Which share of a sweep this process takes, and on which GPU.

#include <cukload/tuning.hpp>

#include <optional>
#include <string>

namespace cukload::cli {

struct ShardPlacement {
  TuningShard shard{};
  std::optional<std::size_t> local_rank{};  ///< Among the ranks on this machine, under mpirun or srun.
};

/// From `--shard`, or else the rank. Throws `bad_option`.
[[nodiscard]] ShardPlacement read_placement(const std::optional<std::string>& shard);

/// `--device` if it was typed, or else the local rank's GPU.
[[nodiscard]] int choose_device(const ShardPlacement& placement, std::optional<int> device);

}  // namespace cukload::cli
