#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace cukload::detail {

/// Whether CUPTI's activity records can be had.
struct ActivitySupport {
  bool available = false;
  std::string reason{};  ///< Why not, and what to do.
  std::filesystem::path library{};
  unsigned version = 0;  ///< CUPTI's API version.
};

/// Opens CUPTI without starting it or the driver. An empty `toolkit` means the one that `find_toolkit` finds.
[[nodiscard]] ActivitySupport probe_activity(const std::filesystem::path& toolkit = {});

/// Starts recording for the rest of the process, or says why it can't. Call it before the driver starts: afterwards,
/// CUPTI gives no `queued` or `submitted` times. Later calls give the first one's answer.
ActivitySupport start_activity(const std::filesystem::path& toolkit = {});

[[nodiscard]] bool activity_started() noexcept;

enum class ActivityKind { kernel, copy_to_device, copy_to_host, copy_on_device, other_copy, memset };

/// One piece of work that the GPU did. Times are nanoseconds on CUPTI's clock (see `activity_ms`), and 0 if unknown.
struct Activity {
  ActivityKind kind = ActivityKind::kernel;
  std::string name{};  ///< A kernel's symbol; empty for the others.
  std::uint32_t stream = 0;
  std::uint32_t correlation = 0;  ///< The same for all the work of one API call, such as a graph's launch.
  bool in_graph = false;
  /// Queued under an `ActivityTag` of `housekeeping_tag`: the timer's own blocking, evicting and restoring.
  bool housekeeping = false;
  std::uint64_t tag = 0;    ///< The `ActivityTag` that it was queued under, or 0.
  std::uint64_t bytes = 0;  ///< Of a copy or a memset.
  std::uint64_t api_start = 0;
  std::uint64_t api_end = 0;
  std::uint64_t queued = 0;     ///< Written to the command buffer. Only kernels outside graphs are sure to have it.
  std::uint64_t submitted = 0;  ///< That buffer was handed to the GPU. Likewise.
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

/// One of a record's times on the clock of `now_ms`.
[[nodiscard]] double activity_ms(std::uint64_t timestamp) noexcept;

/// The records since the last drain, by start time. Wait for the work first. Empty if recording hasn't started.
[[nodiscard]] std::vector<Activity> drain_activity();

/// From now on, keeps a copy of the first `limit` records that anyone drains, for a trace.
void keep_activity(std::size_t limit);

struct KeptActivity {
  std::vector<Activity> records{};
  std::size_t left_out = 0;  ///< Past the limit, or dropped by CUPTI.
};

/// Drains, and hands over what has been kept. Keeping goes on, with the whole limit again.
[[nodiscard]] KeptActivity take_kept_activity();

inline constexpr std::uint64_t housekeeping_tag = 1;

/// Marks the work that this thread queues while it lives. Does nothing if recording hasn't started.
class ActivityTag {
public:
  explicit ActivityTag(std::uint64_t tag) noexcept;
  ~ActivityTag();
  ActivityTag(const ActivityTag&) = delete;
  ActivityTag& operator=(const ActivityTag&) = delete;
  ActivityTag(ActivityTag&&) = delete;
  ActivityTag& operator=(ActivityTag&&) = delete;

private:
  bool pushed_;
};

}  // namespace cukload::detail
