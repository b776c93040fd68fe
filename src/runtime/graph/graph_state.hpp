#pragma once

#include <cukload/graph.hpp>

#include "runtime/graph/recorded.hpp"
#include "runtime/graph/replay_fences.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace cukload::detail {

/// The state of a `Graph`.
class GraphState {
public:
  /// Call `instantiate` before any other use. That step is separate so that the destructor cleans up if it throws.
  GraphState(std::shared_ptr<Context> context, RecordedGraph recorded, bool owns_graph);
  GraphState(const GraphState&) = delete;
  GraphState(GraphState&&) = delete;
  GraphState& operator=(const GraphState&) = delete;
  GraphState& operator=(GraphState&&) = delete;
  ~GraphState();

  void instantiate();
  void launch(CUstream stream);
  void update(std::size_t index, const LaunchConfig& config, std::span<const Argument> arguments);
  void reshape(std::size_t index, const LaunchConfig& config);

  [[nodiscard]] std::size_t launch_count() const noexcept { return recorded_.launches.size(); }
  [[nodiscard]] const std::shared_ptr<KernelState>& kernel(std::size_t index) const;
  [[nodiscard]] LaunchConfig config(std::size_t index) const;
  [[nodiscard]] std::string dot() const;
  [[nodiscard]] Costs costs() const;
  [[nodiscard]] CUgraph graph() const noexcept { return recorded_.graph; }
  /// Returns the native handle. After this call, updates assume that the application may have queued a replay at any
  /// time.
  [[nodiscard]] CUgraphExec expose() noexcept;

private:
  void require_launch(std::size_t index) const;
  [[nodiscard]] bool knows_each_node() const;
  [[nodiscard]] LaunchConfig with_recorded_attributes(std::size_t index, LaunchConfig config) const;
  void change_node(RecordedLaunch& launch, LaunchConfig shape, const RecordedArguments& arguments);
  void enable_node(const RecordedLaunch& launch, bool is_enabled);

  std::shared_ptr<Context> context_;
  bool owns_graph_;
  bool knows_nodes_ = false;
  CUgraphExec executable_ = nullptr;
  std::atomic<bool> is_exposed_ = false;
  std::string log_name_;
  std::optional<LaunchLog::Entry> log_entry_;

  mutable std::mutex mutex_;  // Guards the rest, and the driver's graphs, which have no lock of their own.
  RecordedGraph recorded_;
  std::uint64_t replays_ = 0;
  std::unique_ptr<ReplayFences> fences_;
  bool has_launched_ = false;
  Costs costs_;
};

/// `graph` in Graphviz's language. The graph's context must be current.
[[nodiscard]] std::string write_dot(Context& context, CUgraph graph, std::span<const RecordedLaunch> launches);

}  // namespace cukload::detail
