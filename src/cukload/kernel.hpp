#pragma once

#include <cukload/arguments.hpp>
#include <cukload/costs.hpp>
#include <cukload/detail/argument.hpp>
#include <cukload/export.hpp>
#include <cukload/launch.hpp>
#include <cukload/native.hpp>
#include <cukload/signature.hpp>
#include <cukload/warm_up.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <span>

namespace cukload {

class Module;

namespace detail {
class KernelState;
struct Access;
}  // namespace detail

/// A kernel that is ready to launch. A kernel keeps its module alive, and any thread may use the kernel.
class CUKLOAD_API Kernel {
public:
  /// Checks the arguments and the shape, then queues the kernel. Doesn't wait.
  ///
  /// An argument is a number, an enum, a `Buffer`, a `TensorMap`, a device pointer, `nullptr` or a plain struct.
  /// A number of another type is converted as C++ would, but an integer that doesn't fit, or a fraction
  /// for an integer, throws `bad_argument`. A shape that can't run throws `bad_launch`.
  template <class... Args>
  void launch(const LaunchConfig& config, const Args&... args) const {
    const std::array<detail::Argument, sizeof...(Args)> arguments{detail::Argument::of(args)...};
    submit(config, arguments);
  }

  /// Launches with arguments gathered at run time.
  void launch(const LaunchConfig& config, const ArgumentList& arguments) const;

  /// The grid and block that `launch` would use, after the same checks. Zero items give a grid of 0.
  [[nodiscard]] LaunchConfig plan(const LaunchConfig& config) const;

  /// The most blocks that a cooperative launch can have with this block, shared memory and cluster.
  [[nodiscard]] std::int64_t max_cooperative_blocks(const LaunchConfig& config) const;

  /// Pays now what the first launch would otherwise pay, without running this kernel. The warm-up may wait for the
  /// context's queued work. Afterwards, a launch neither waits nor changes the context.
  WarmUp warm_up(const WarmUpOptions& options = {}) const;  // NOLINT(modernize-use-nodiscard): the report is optional.

  /// The module that holds this kernel, and the globals that it uses.
  [[nodiscard]] Module module() const;

  [[nodiscard]] const KernelInfo& info() const noexcept;
  /// The module's costs, then `resolve` and, once they have happened, `warm_up` and `first_launch`. Doesn't wait.
  [[nodiscard]] Costs costs() const;
  /// The `CUfunction`.
  [[nodiscard]] CUfunc_st* native() const noexcept;

private:
  friend struct detail::Access;
  explicit Kernel(std::shared_ptr<detail::KernelState> state) noexcept;
  void submit(const LaunchConfig& config, std::span<const detail::Argument> arguments) const;

  std::shared_ptr<detail::KernelState> state_;
};

}  // namespace cukload
