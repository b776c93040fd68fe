#pragma once

// What a recording leaves for its graph.

#include "runtime/launch/kernel_state.hpp"
#include "runtime/stream_state.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace cukload::detail {

/// Something that a graph keeps alive.
using Owner = std::shared_ptr<const void>;

/// A copy of a launch's arguments.
struct RecordedArguments {
  struct Held {
    Owner owner{};
    std::uint64_t since = 0;  ///< How many replays had been queued when the launch began to use it.
  };

  std::vector<std::vector<std::byte>> values{};
  std::vector<Held> held{};  ///< Whatever of cukload's they may point into.

  /// `pointers` are to each parameter's bytes.
  [[nodiscard]] static RecordedArguments of(const KernelState& kernel, std::span<const Argument> arguments,
                                            const void* const* pointers);
  [[nodiscard]] const Held* find(const Owner& owner) const noexcept;
};

struct RecordedLaunch {
  std::shared_ptr<KernelState> kernel{};
  CUgraphNode node = nullptr;
  LaunchConfig shape{};  ///< The node's. It is never empty, since the driver has no node without blocks.
  bool is_enabled = true;
  RecordedArguments arguments{};
};

struct RecordedGraph {
  CUgraph graph = nullptr;  ///< Whoever takes this destroys it.
  std::vector<RecordedLaunch> launches{};
  std::vector<Owner> copied{};  ///< What its copies and fills use.
};

/// Captures what `work` queues on `stream`, and on the streams that join it.
[[nodiscard]] RecordedGraph record_work(StreamState& stream, const std::function<void()>& work);

/// The id of the capture that `stream` is part of, if cukload began it. The context must be current.
[[nodiscard]] std::optional<std::uint64_t> recording_id(Context& context, CUstream stream);
[[nodiscard]] bool is_under_way(std::uint64_t recording);

/// Call it after `stream` has been made to wait. If that drew it into a recording, it is joined back at the end.
void note_joined_stream(const std::shared_ptr<StreamState>& stream);

}  // namespace cukload::detail
