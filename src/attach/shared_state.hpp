#pragma once

// Memory that the command shares with every process. It stays in reach of a process that can no longer open a file, as
// after it has become another user.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <string>

namespace cukload::attach {

inline constexpr const char* shared_state_file = "shared";

/// It begins as zeros.
struct SharedState {
  /// The inode numbers of the pipes that the command searches for the text of `--ready`.
  std::array<std::uint64_t, 2> searched_pipes;
  bool has_gate;  ///< `--fail-on` depends on that text.
  /// The command has searched everything that was printed before this time.
  std::atomic<std::int64_t> searched_until_ns;
  std::atomic<std::int64_t> last_launch_ns;  ///< Kept only for a gate.
  std::atomic<bool> has_relayed_output;      ///< A process that launches kernels prints to another process.
  std::atomic<bool> has_lost_entries;
};

/// Returns null on failure. The mapping lasts as long as the process.
[[nodiscard]] inline SharedState* map_shared_state(const std::string& path) noexcept {
  const int file = ::open(path.c_str(), O_RDWR | O_CLOEXEC);  // NOLINT(*-vararg)
  if (file < 0) return nullptr;
  void* const mapped = ::mmap(nullptr, sizeof(SharedState), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  ::close(file);
  return mapped != MAP_FAILED ? static_cast<SharedState*>(mapped) : nullptr;
}

}  // namespace cukload::attach
