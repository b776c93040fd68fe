#pragma once

#include <cukload/arguments.hpp>
#include <cukload/costs.hpp>
#include <cukload/detail/argument.hpp>
#include <cukload/export.hpp>
#include <cukload/kernel.hpp>
#include <cukload/launch.hpp>
#include <cukload/native.hpp>
#include <cukload/stream.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>

namespace cukload {

namespace detail {
class GraphState;
}  // namespace detail

/// Launches and copies, recorded once and replayed by one call. Copies share the graph, and any thread may use them. A
/// graph keeps alive the kernels, buffers and pinned blocks that it uses. Creating a graph may wait for queued work,
/// and dropping the last copy does wait.
class CUKLOAD_API Graph {
public:
  /// Calls `work`, and records what it queues on `stream` instead of running it. Another stream joins the recording by
  /// waiting for `stream`. If `work` throws, the recording is dropped and the streams are usable again.
  template <class Work>
  [[nodiscard]] static Graph record(const Stream& stream, Work&& work) {
    auto call = [&work] { static_cast<Work&&>(work)(); };
    return record_call(stream, [](void* callable) { (*static_cast<decltype(call)*>(callable))(); }, &call);
  }

  /// Makes the application's own `CUgraph` or `cudaGraph_t` executable. The application must keep that graph, and the
  /// memory that the graph uses, alive. A borrowed graph's launches aren't known, so they can't be updated.
  [[nodiscard]] static Graph borrow(const Device& device, CUgraph_st* graph);

  /// Queues the whole graph. Doesn't wait.
  void launch(StreamView stream = {}) const;

  /// How many launches were recorded. They are numbered from 0, in the order in which they were made.
  [[nodiscard]] std::size_t launch_count() const noexcept;
  [[nodiscard]] Kernel kernel(std::size_t launch) const;
  /// A recorded launch's shape and attributes as they are now.
  [[nodiscard]] LaunchConfig config(std::size_t launch) const;

  /// Gives a recorded launch another shape and other arguments, checked as `Kernel::launch` checks them. Replays that
  /// are already queued keep the old shape and arguments. `config.stream` is ignored, and the attributes stay as
  /// recorded. Doesn't wait.
  template <class... Args>
  void update(std::size_t launch, const LaunchConfig& config, const Args&... args) const {
    const std::array<detail::Argument, sizeof...(Args)> arguments{detail::Argument::of(args)...};
    update_launch(launch, config, arguments);
  }
  /// Updates a launch with arguments gathered at run time.
  void update(std::size_t launch, const LaunchConfig& config, const ArgumentList& arguments) const;
  /// Changes the shape alone. Doesn't wait.
  void reshape(std::size_t launch, const LaunchConfig& config) const;

  /// The graph's nodes and their dependencies, in Graphviz's language.
  [[nodiscard]] std::string dot() const;
  /// The costs of `instantiate` and `graph_upload`, then `first_launch` once it has happened. Doesn't wait.
  [[nodiscard]] Costs costs() const;

  /// The `CUgraphExec`.
  [[nodiscard]] CUgraphExec_st* native() const noexcept;
  /// The `CUgraph` that the executable graph was made from.
  [[nodiscard]] CUgraph_st* native_graph() const noexcept;

private:
  friend struct detail::Access;
  explicit Graph(std::shared_ptr<detail::GraphState> state) noexcept;
  [[nodiscard]] static Graph record_call(const Stream& stream, void (*call)(void*), void* callable);
  void update_launch(std::size_t launch, const LaunchConfig& config, std::span<const detail::Argument> arguments) const;

  std::shared_ptr<detail::GraphState> state_;
};

}  // namespace cukload
