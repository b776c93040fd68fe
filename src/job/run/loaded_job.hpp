#pragma once

#include <cukload/device.hpp>

#include "job/job.hpp"
#include "job/run/guarded_buffer.hpp"
#include "job/run/textures.hpp"

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace cukload::job {

enum class Guards : std::uint8_t { on, off };
enum class AssumedOutputs : std::uint8_t { cleared, uninitialised };

/// A job on a device. Call `settle_shapes`, `allocate` and `upload` once each, in that order; they are apart so that
/// each can be timed.
class LoadedJob {
public:
  /// A buffer or global, and what it held before any launch.
  struct ChangedMemory {
    Memory memory;
    std::span<const std::byte> before;
  };

  struct InitialGlobal {
    const GlobalInfo* info;
    Memory memory;
    std::vector<std::byte> bytes;
  };

  struct LoadedLaunch {
    Kernel kernel;
    LaunchConfig shape{};
    ArgumentList arguments{};
  };

  /// Loads the modules and finds the kernels. `job` must outlive it.
  LoadedJob(const Device& device, const Job& job);

  /// Chooses the blocks and grids that the plans left to the GPU. Throws `bad_launch` if a kernel can't run with its
  /// shape.
  void settle_shapes();
  void allocate(Guards guards = Guards::on);
  /// Writes the buffers, and the globals of all launches. No global is written between two launches.
  void upload(AssumedOutputs outputs = AssumedOutputs::cleared);

  /// Keeps every global's value, for `restore`. Call it before the first launch.
  void remember_globals();
  /// Puts back the buffers and the remembered globals. Waits.
  void restore() const;
  /// The buffers and remembered globals that no longer hold their initial values. Waits for the GPU.
  [[nodiscard]] std::vector<ChangedMemory> changes() const;

  /// Queues each launch in turn, and doesn't wait.
  void launch(StreamView stream = {}) const { launch(0, launches_.size(), stream); }
  /// The same for the launches from the index `first` up to `end`.
  void launch(std::size_t first, std::size_t end, StreamView stream = {}) const;

  /// Both wait for the GPU. `buffer` is an index into the job's buffers.
  [[nodiscard]] Array download(std::size_t buffer) const;
  [[nodiscard]] Array download(const GlobalInfo& global, Scalar type) const;
  /// Throws `kernel_fault` if anything was written beside a buffer. The message blames `suspect`, or else the whole
  /// job.
  void check_guards(std::string_view suspect = {}) const;

  /// One for each of the job's launches.
  [[nodiscard]] const std::vector<LoadedLaunch>& launches() const noexcept { return launches_; }
  /// One for each of the job's buffers.
  [[nodiscard]] const std::vector<Memory>& memories() const noexcept { return memories_; }
  /// Empty until `remember_globals`.
  [[nodiscard]] const std::vector<InitialGlobal>& initial_globals() const noexcept { return initial_globals_; }

private:
  [[nodiscard]] std::span<const std::byte> initial_bytes(std::size_t buffer) const;
  [[nodiscard]] Memory memory_of(const GlobalInfo& global) const;

  Device device_;
  const Job& job_;
  std::map<const BuiltFile*, Module> modules_;
  std::vector<LoadedLaunch> launches_;
  std::vector<GuardedBuffer> guarded_;
  std::vector<Memory> memories_;
  Textures textures_;
  /// By index, the content of each buffer that holds addresses.
  std::map<std::size_t, std::vector<std::byte>> with_addresses_;
  std::vector<InitialGlobal> initial_globals_;
};

}  // namespace cukload::job
