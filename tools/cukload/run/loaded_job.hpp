#pragma once

#include <cukload/device.hpp>

#include "run/guarded_buffer.hpp"
#include "run/job.hpp"
#include "run/textures.hpp"

#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace cukload::cli {

enum class Guards : std::uint8_t { on, off };

/// A job on a device. Call `plan_launch`, `allocate` and `upload` once each, in that order; they are apart so that
/// each can be timed.
class LoadedJob {
public:
  /// A buffer or global, and what it held before any launch.
  struct Change {
    Memory memory;
    std::span<const std::byte> before;
  };

  struct InitialGlobal {
    const GlobalInfo* info;
    Memory memory;
    std::vector<std::byte> bytes;
  };

  /// Loads the module and finds the kernel. `job` must outlive it.
  LoadedJob(const Device& device, const Job& job);

  /// Settles what the plan left to the GPU. Throws `bad_launch` if the kernel can't run so.
  const LaunchConfig& plan_launch();
  void allocate(Guards guards = Guards::on);
  /// Writes the buffers and the globals of `--set`.
  void upload();

  /// Keeps every global's value, for `restore`. Call it before the first launch.
  void remember_globals();
  /// Puts back the buffers and the remembered globals. Waits.
  void restore() const;
  /// Those of them that no longer hold their first values. Waits.
  [[nodiscard]] std::vector<Change> changes() const;

  /// Queues one launch, and doesn't wait.
  void launch(StreamView stream = {}) const;

  /// Both wait. `buffer` is an index into the plan's.
  [[nodiscard]] Array download(std::size_t buffer) const;
  [[nodiscard]] Array download(const GlobalInfo& global, Scalar type) const;
  /// Throws `kernel_fault` if anything was written beside a buffer.
  void check_guards() const;

  [[nodiscard]] const Kernel& kernel() const noexcept { return kernel_; }
  [[nodiscard]] const LaunchConfig& shape() const noexcept { return shape_; }
  [[nodiscard]] const ArgumentList& arguments() const noexcept { return arguments_; }
  /// One for each of the plan's buffers.
  [[nodiscard]] const std::vector<Memory>& memories() const noexcept { return memories_; }
  /// Empty until `remember_globals`.
  [[nodiscard]] const std::vector<InitialGlobal>& initial_globals() const noexcept { return initial_globals_; }

private:
  [[nodiscard]] std::span<const std::byte> initial_bytes(std::size_t buffer) const;

  Device device_;
  const Job& job_;
  Module module_;
  Kernel kernel_;
  LaunchConfig shape_;
  std::vector<GuardedBuffer> guarded_;
  std::vector<Memory> memories_;
  Textures textures_;
  ArgumentList arguments_;
  std::map<std::size_t, std::vector<std::byte>> with_addresses_;  ///< The content of each buffer that holds some.
  std::vector<InitialGlobal> initial_globals_;
};

}  // namespace cukload::cli
