#include "verbs/tune/shard_placement.hpp"

#include "output/console.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace cukload::cli {
namespace {

using detail::fail;

struct RankVariables {
  const char* rank;
  const char* size;
  const char* local_rank;
};

constexpr RankVariables open_mpi{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"};
constexpr RankVariables slurm{"SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID"};
constexpr RankVariables pmi{"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"};

std::optional<std::size_t> variable(const char* name) {
  return detail::whole_number<std::size_t>(detail::environment(name).value_or(""));
}

/// A batch script and salloc's shell have a rank and a task count too, but run only once. They have no step, or one
/// with a reserved number.
bool is_slurm_step() {
  constexpr std::size_t first_reserved = 0xFFFF'FFF0;
  return variable("SLURM_STEP_ID").value_or(variable("SLURM_STEPID").value_or(first_reserved)) < first_reserved;
}

/// `srun --pty` gives its terminal to the first task alone, so nothing that is typed there runs in the others.
bool is_slurm_terminal() { return detail::environment("SLURM_PTY_PORT") && variable(slurm.rank) == 0U; }

std::optional<ShardPlacement> placement_by(const RankVariables& launcher) {
  const auto rank = variable(launcher.rank);
  const auto size = variable(launcher.size);
  if (!rank || !size) return std::nullopt;
  if (*rank >= *size) fail(ErrorCode::bad_option, "{} is {}, but {} is {}", launcher.rank, *rank, launcher.size, *size);
  const std::size_t local = variable(launcher.local_rank).value_or(variable(slurm.local_rank).value_or(*rank));
  return ShardPlacement{.shard = {.index = *rank, .count = *size}, .local_rank = local};
}

TuningShard read_shard(const std::string& text) {
  const auto parts = detail::split(text, '/');
  const auto index = detail::whole_number<std::size_t>(parts.front());
  const auto count = detail::whole_number<std::size_t>(parts.back());
  if (parts.size() != 2 || !index || !count || *count == 0 || *index > *count) {
    fail(ErrorCode::bad_option, "can't read --shard {}; write I/N, such as 0/4 to 3/4", text);
  }
  // So that counting from 1 covers every share too.
  return {.index = *index % *count, .count = *count};
}

}  // namespace

ShardPlacement read_placement(const std::optional<std::string>& shard) {
  // mpirun inside a Slurm job starts its daemons with srun, whose variables its ranks then inherit.
  std::optional<ShardPlacement> ranked = placement_by(open_mpi);
  // Slurm sets PMI's rank and size too, but not its local rank.
  if (!ranked && (!is_slurm_terminal() || variable(pmi.local_rank))) ranked = placement_by(pmi);
  if (!ranked && is_slurm_step() && !is_slurm_terminal()) ranked = placement_by(slurm);
  ShardPlacement placement = ranked.value_or(ShardPlacement{});
  if (shard) placement.shard = read_shard(*shard);
  return placement;
}

int choose_device(const ShardPlacement& placement, std::optional<int> device) {
  if (device || !placement.local_rank) return device.value_or(0);
  const std::size_t count = devices().size();
  // A launcher that binds each rank to a GPU shows it only that one.
  if (*placement.local_rank == count && !detail::environment("CUDA_VISIBLE_DEVICES")) {
    print_diagnostic("warning", fmt::format("this machine has {} and more ranks, which disturb each other's times",
                                            detail::counted(count, "GPU")));
  }
  return static_cast<int>(*placement.local_rank % count);
}

}  // namespace cukload::cli
