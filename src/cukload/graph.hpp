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

/// Launches and copies, recorded once and replayed by one call. Copies share it, and any thread may use it.
/// It keeps alive the kernels, buffers and pinned blocks it uses. Making it may wait for queued work; dropping it does.
class CUKLOAD_API Graph {
public:
  /// Calls `work`, and records what it queues on `stream` instead of running it. Another stream joins in by
  /// waiting for that one. If `work` throws, the recording is dropped and the streams are usable again.
  template <class Work>
  [[nodiscard]] static Graph record(const Stream& stream, Work&& work) {
    auto call = [&work] { static_cast<Work&&>(work)(); };
    return record_call(stream, [](void* callable) { (*static_cast<decltype(call)*>(callable))(); }, &call);
  }

  /// Makes the application's own `CUgraph` or `cudaGraph_t` executable. The application keeps that graph, and
  /// what it uses, alive. Its launches aren't known, so they can't be updated.
  [[nodiscard]] static Graph borrow(const Device& device, CUgraph_st* graph);

  /// Queues all of it. It doesn't wait.
  void launch(StreamView stream = {}) const;

  /// How many launches were recorded. They are numbered from 0, in the order in which they were made.
  [[nodiscard]] std::size_t launch_count() const noexcept;
  [[nodiscard]] Kernel kernel(std::size_t launch) const;
  /// A recorded launch's shape and attributes as they are now.
  [[nodiscard]] LaunchConfig config(std::size_t launch) const;

  /// Gives a recorded launch another shape and other arguments, checked as `Kernel::launch` checks them.
  /// Replays that are already queued keep the old ones. `config.stream` is ignored, and the attributes stay
  /// as recorded. It doesn't wait, unless it comes to drop the last copy of a `Device::allocate` buffer.
  template <class... Args>
  void update(std::size_t launch, const LaunchConfig& config, const Args&... args) const {
    const std::array<detail::Argument, sizeof...(Args)> arguments{detail::Argument::of(args)...};
    update_launch(launch, config, arguments);
  }
  /// The same, with arguments gathered at run time.
  void update(std::size_t launch, const LaunchConfig& config, const ArgumentList& arguments) const;
  /// Changes the shape alone. It doesn't wait.
  void reshape(std::size_t launch, const LaunchConfig& config) const;

  /// Its nodes and their order, in Graphviz's language.
  [[nodiscard]] std::string dot() const;
  /// `instantiate` and `graph_upload`, then `first_launch` once it has happened. It doesn't wait.
  [[nodiscard]] Costs costs() const;

  /// The `CUgraphExec`.
  [[nodiscard]] CUgraphExec_st* native() const noexcept;
  /// The `CUgraph` that it was made from.
  [[nodiscard]] CUgraph_st* native_graph() const noexcept;

private:
  friend struct detail::Access;
  explicit Graph(std::shared_ptr<detail::GraphState> state) noexcept;
  [[nodiscard]] static Graph record_call(const Stream& stream, void (*call)(void*), void* callable);
  void update_launch(std::size_t launch, const LaunchConfig& config, std::span<const detail::Argument> arguments) const;

  std::shared_ptr<detail::GraphState> state_;
};

}  // namespace cukload
