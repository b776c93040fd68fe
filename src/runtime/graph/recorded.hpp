#pragma once

// What `Graph::record` collects about the recorded work.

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
    std::uint64_t since = 0;  ///< How many replays had been queued when the launch began to use `owner`.
  };

  std::vector<std::vector<std::byte>> values{};
  std::vector<Held> held{};  ///< The memory of cukload's that the values may point into.

  /// `pointers` point to each parameter's bytes.
  [[nodiscard]] static RecordedArguments of(const KernelState& kernel, std::span<const Argument> arguments,
                                            const void* const* pointers);
  [[nodiscard]] const Held* find(const Owner& owner) const noexcept;
};

struct RecordedLaunch {
  std::shared_ptr<KernelState> kernel{};
  CUgraphNode node = nullptr;
  LaunchConfig shape{};  ///< The node's shape. Never empty, because a node needs at least one block.
  bool is_enabled = true;
  RecordedArguments arguments{};
};

struct RecordedGraph {
  CUgraph graph = nullptr;  ///< The receiver must destroy the graph.
  std::vector<RecordedLaunch> launches{};
  std::vector<Owner> copied{};  ///< The memory that the graph's copies and fills use.
};

/// Captures what `work` queues on `stream`, and on the streams that join it.
[[nodiscard]] RecordedGraph record_work(StreamState& stream, const std::function<void()>& work);

/// The id of the capture that `stream` is part of, if cukload began that capture. The context must be current.
[[nodiscard]] std::optional<std::uint64_t> recording_id(Context& context, CUstream stream);
[[nodiscard]] bool is_under_way(std::uint64_t recording);

/// Call this after making `stream` wait. If the wait drew the stream into a recording, the stream is joined back when
/// the recording ends.
void note_joined_stream(const std::shared_ptr<StreamState>& stream);

}  // namespace cukload::detail
