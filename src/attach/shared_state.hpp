#pragma once

// Memory that the command shares with every process. It stays in reach of a process that can no longer open a file, as
// after it has become another user.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <limits>
#include <string>

namespace cukload::attach {

inline constexpr const char* shared_state_file = "shared";
/// The value of `searched_until_ns` once the text of `--ready` has been found.
inline constexpr std::int64_t search_is_over = std::numeric_limits<std::int64_t>::max();

/// A pipe in which the command searches for the text of `--ready`.
struct SearchedPipe {
  std::uint64_t inode;        ///< 0 if there is no such pipe.
  int stream;                 ///< The descriptor under which the program was given it.
  std::array<char, 48> path;  ///< The command's end, under /proc.
};

/// It begins as zeros.
struct SharedState {
  std::array<SearchedPipe, 2> searched_pipes;
  bool has_gate;  ///< `--fail-on` depends on the text of `--ready`.
  /// The command has searched everything that was printed before this time.
  std::atomic<std::int64_t> searched_until_ns;
  std::atomic<std::int64_t> last_launch_ns;  ///< Kept only for a gate.
  std::atomic<bool> has_piped_output;        ///< A process that launches kernels prints to another process.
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
