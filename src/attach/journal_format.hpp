#pragma once

// What the attached library leaves in its folder for the command. Both are of one build, so nothing here has a version.

#include <array>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <string>
#include <tuple>
#include <vector>

namespace cukload::attach {

inline constexpr const char* folder_variable = "CUKLOAD_ATTACH_FOLDER";
/// If set, launches are offered for capture at the socket in the folder.
inline constexpr const char* capture_variable = "CUKLOAD_ATTACH_CAPTURE";

/// Every process appends to this file. Each entry is a packed `JournalEntry`, itself packed as a string.
inline constexpr const char* journal_file = "journal";
inline constexpr const char* socket_file = "socket";
/// Begins the name of a link to a file to which a process that launches kernels prints.
inline constexpr const char* log_link_prefix = "log-";
/// Stands for a symbol where a graph is launched.
inline constexpr const char* graph_symbol = "(a graph)";

[[nodiscard]] inline std::int64_t clock_ns(clockid_t clock = CLOCK_MONOTONIC) noexcept {
  timespec now{};
  ::clock_gettime(clock, &now);
  return std::int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

enum class EntryKind : std::uint8_t {
  process,  ///< `name` is the program's file, `words` its command, and `number` its parent.
  exit,
  driver_init,  ///< `name` is "lazy" or "eager".
  context,
  module_load,     ///< `name` is the file that held the image, or else the library that made the call.
  module_targets,  ///< `words` are the image's targets, and `number` is the GPU's architecture.
  resolve,         ///< `name` is the kernel's symbol, if the call was about one.
  first_launch,    ///< `name` is the symbol, and `number` the index of its `LaunchCounts`.
  compile,         ///< `name` says what compiled what.
  link,
  instantiate,
  graph_upload,
};

struct JournalEntry {
  EntryKind kind = EntryKind::process;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::string name{};
  std::vector<std::string> words{};
  std::uint32_t module = 0;  ///< Modules and kernels are numbered from 1 in each process.
  std::uint32_t kernel = 0;
  std::int32_t number = 0;
  std::int32_t pid = 0;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.start_ns, self.end_ns, self.name, self.words, self.module, self.kernel, self.number,
                    self.pid);
  }
};

/// One kernel's launches in one context. A process maps a file of these, so that they outlast its crash.
struct LaunchCounts {
  std::uint64_t launches;
  std::array<std::uint32_t, 14> later_ns;  ///< The host's time for the launches just after the first.
};

inline constexpr std::size_t max_counted_kernels = std::size_t{1} << 16U;

/// `began_ns` is the start of the process's `process` entry.
[[nodiscard]] inline std::string counts_file(std::int32_t pid, std::int64_t began_ns) {
  return "counts-" + std::to_string(pid) + '-' + std::to_string(began_ns);
}

}  // namespace cukload::attach
