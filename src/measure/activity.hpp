#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace cukload::detail {

/// Whether CUPTI can provide activity records.
struct ActivitySupport {
  bool available = false;
  std::string reason{};  ///< If not available, the cause and what to do.
  std::filesystem::path library{};
  unsigned version = 0;  ///< CUPTI's API version.
};

/// Opens CUPTI without starting it or the driver. An empty `toolkit` means the toolkit that `find_toolkit` finds.
[[nodiscard]] ActivitySupport probe_activity(const std::filesystem::path& toolkit = {});

/// Starts recording for the rest of the process, or reports why CUPTI can't record. Call it before the driver starts,
/// or CUPTI gives no `queued` and `submitted` times. Later calls return the result of the first call.
ActivitySupport start_activity(const std::filesystem::path& toolkit = {});

[[nodiscard]] bool activity_started() noexcept;

enum class ActivityKind { kernel, copy_to_device, copy_to_host, copy_on_device, other_copy, memset };

/// One piece of work that the GPU did. Times are nanoseconds on CUPTI's clock (see `activity_ms`), and 0 if unknown.
struct Activity {
  ActivityKind kind = ActivityKind::kernel;
  std::string name{};  ///< A kernel's symbol; empty for a copy or a memset.
  std::uint32_t stream = 0;
  std::uint32_t correlation = 0;  ///< The same for all the work of one API call, such as a graph's launch.
  bool in_graph = false;
  /// Whether this is the timer's own blocking, evicting or restoring, which is queued under `housekeeping_tag`.
  bool housekeeping = false;
  std::uint64_t tag = 0;    ///< The `ActivityTag` that the work was queued under, or 0.
  std::uint64_t bytes = 0;  ///< The size of a copy or a memset.
  std::uint64_t api_start = 0;
  std::uint64_t api_end = 0;
  /// When the command was written to the command buffer. Reliable only for kernels outside graphs, as is `submitted`.
  std::uint64_t queued = 0;
  std::uint64_t submitted = 0;  ///< When the command buffer was handed to the GPU.
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

/// Converts a CUPTI timestamp to the clock of `now_ms`.
[[nodiscard]] double activity_ms(std::uint64_t timestamp) noexcept;

/// The records since the last drain, by start time. Wait for the work first. Empty if recording hasn't started.
[[nodiscard]] std::vector<Activity> drain_activity();

/// From now on, keeps a copy of the first `limit` records that anyone drains, for a trace.
void keep_activity(std::size_t limit);

struct KeptActivity {
  std::vector<Activity> records{};
  std::size_t left_out = 0;  ///< Past the limit, or dropped by CUPTI.
};

/// Drains, and returns the kept records. Keeping then starts again, with the full limit.
[[nodiscard]] KeptActivity take_kept_activity();

inline constexpr std::uint64_t housekeeping_tag = 1;

/// Marks the work that this thread queues while the tag exists. Does nothing if recording hasn't started.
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
