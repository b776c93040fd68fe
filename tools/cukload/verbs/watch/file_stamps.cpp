#include "verbs/watch/file_stamps.hpp"

#include <cukload/error.hpp>

#include "support/hash.hpp"
#include "support/os/file.hpp"
#include "support/os/tracked_files.hpp"
#include "support/os/wall_clock.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>

namespace cukload::cli {
namespace {

using namespace std::chrono_literals;
using SteadyClock = std::chrono::steady_clock;

constexpr auto least_pause = 2ms;
/// An editor that truncates or renames a file has put the new text there by then.
constexpr auto longest_gap = 200ms;
constexpr std::size_t most_compared_bytes = std::size_t{1} << 20U;

std::string checksum_of(const std::filesystem::path& file) {
  try {
    return detail::sha256(detail::read_file(file, most_compared_bytes));
  } catch (const Error&) {
    return {};
  }
}

bool is_out_of_date(FileStamp& stamp) {
  FileStamp now = stamp_of(stamp.path);
  const bool differs =
      now.status != stamp.status ||
      (!stamp.content.empty() && stamp.content != (now.content.empty() ? checksum_of(stamp.path) : now.content));
  stamp = std::move(now);
  return differs;
}

bool is_missing_or_empty(const std::string& file) {
  struct stat status{};
  return ::stat(file.c_str(), &status) != 0 || status.st_size == 0;
}

}  // namespace

FileStamp stamp_of(const std::filesystem::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {.path = file};
  return {.path = file,
          .status = fmt::format("{} {} {}.{} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                                status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec),
          .content = detail::trusted_stamp(status) ? "" : checksum_of(file)};
}

FileStamps stamps_for(const std::set<std::filesystem::path>& files, const FileStamps& earlier, double read_at) {
  std::map<std::string_view, const FileStamp*> known;
  for (const FileStamp& stamp : earlier) known.emplace(stamp.path, &stamp);
  FileStamps stamps;
  for (const std::filesystem::path& file : files) {
    struct stat status{};
    if (const auto found = known.find(file.native()); found != known.end()) {
      stamps.push_back(*found->second);
    } else if (::stat(file.c_str(), &status) == 0 && detail::to_seconds(status.st_ctim) > read_at) {
      stamps.push_back({.path = file});
    } else {
      stamps.push_back(stamp_of(file));
    }
  }
  return stamps;
}

std::vector<std::string> wait_for_save(FileStamps& stamps, double seconds) {
  const auto give_up = SteadyClock::now() + std::chrono::duration<double>(seconds);
  SteadyClock::time_point last_change;
  std::set<std::string> changed;
  while (true) {
    const auto start = SteadyClock::now();
    for (FileStamp& stamp : stamps) {
      if (!is_out_of_date(stamp)) continue;
      changed.insert(stamp.path);
      last_change = start;
    }
    const bool is_over = last_change != start &&
                         (start - last_change > longest_gap || std::ranges::none_of(changed, is_missing_or_empty));
    if (changed.empty() ? start > give_up : is_over) return {changed.begin(), changed.end()};
    // Looking takes at most a twentieth of a core, however many headers there are.
    const auto looked = SteadyClock::now() - start;
    std::this_thread::sleep_for(std::max<SteadyClock::duration>(least_pause, changed.empty() ? 20 * looked : looked));
  }
}

}  // namespace cukload::cli
