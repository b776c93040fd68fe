#pragma once

#include <cukload/cukload.hpp>

#include "benchmarks/harness/measure.hpp"

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>

namespace cukload::benchmarks {

/// kernels/vadd.cu on one block of data, and the ways to launch that one `CUfunction`.
/// A sample is the host's time for each launch of a batch that starts on an idle GPU. The contenders refer
/// to the rig, so it must outlive them.
class LaunchRig {
public:
  explicit LaunchRig(int launches_in_a_batch);

  [[nodiscard]] Contender bare() const;
  /// What any library must do on a thread with no context, to leave it so: push, launch and pop.
  [[nodiscard]] Contender bare_without_context() const;
  [[nodiscard]] Contender bare_packed() const;
  [[nodiscard]] Contender bare_extended() const;
  /// `library` is baselines/chevrons.cu, built as a shared library.
  [[nodiscard]] Contender chevrons(const std::filesystem::path& library) const;

  [[nodiscard]] Contender checked();
  /// The library has to push its context and pop it again.
  [[nodiscard]] Contender checked_without_context();
  [[nodiscard]] Contender checked_cover();

  /// Throws unless `contender` gives the right sums: launches that do nothing would be fast.
  void verify(const Contender& contender) const;

  /// The heap allocations in all checked launches, except for each contender's first batch.
  [[nodiscard]] std::size_t checked_allocations() const noexcept { return checked_allocations_; }

private:
  enum class Context { current, none };

  [[nodiscard]] Contender timed(std::string label, Context context, std::function<void()> batch) const;
  [[nodiscard]] Contender checked_with(std::string label, Context context, const LaunchConfig& config);

  int launches_;
  Device device_;
  Kernel kernel_;
  Buffer<float> a_;
  Buffer<float> b_;
  Buffer<float> c_;
  std::size_t checked_allocations_ = 0;
};

}  // namespace cukload::benchmarks
