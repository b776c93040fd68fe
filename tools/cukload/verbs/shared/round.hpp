#pragma once

// A round is one go of `run`, `bench` or `inspect`. `--vary` and `--watch` make many.

#include <cukload/error.hpp>
#include <cukload/signature.hpp>

#include "job/run/execution.hpp"

#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace cukload::cli {

struct KernelResources {
  std::string kernel{};
  int registers = 0;
  std::size_t spilled_bytes = 0;

  static auto fields(auto& self) { return std::tie(self.kernel, self.registers, self.spilled_bytes); }
};

struct TimedReference {
  std::string label{};
  double us = 0;
  double ratio = 0;  ///< The reference's time over the kernel's.

  static auto fields(auto& self) { return std::tie(self.label, self.us, self.ratio); }
};

/// What a table row or a list of changes needs of a round. A number that isn't known is 0.
struct RoundSummary {
  std::string verdict{};  ///< "passed", "unchecked", "wrong", "faulted" and so on.
  bool has_failed = false;
  ErrorCode code = ErrorCode::check_failed;
  std::string details{};  ///< Indented lines about what failed, and warnings.
  double largest_difference = 0;
  double us = 0;
  double bytes = 0;
  double flops = 0;
  double roofline_us = 0;  ///< The least time that the GPU's peaks allow.
  std::vector<KernelResources> kernels{};
  std::vector<TimedReference> references{};

  void add_kernel(const KernelInfo& kernel);
  /// Sets the verdict, the kernels and the time of a launch.
  void add_outcome(const job::Job& job, const job::JobOutcome& outcome);
  void add_failure(const Error& error);

  static auto fields(auto& self) {
    return std::tie(self.verdict, self.has_failed, self.code, self.details, self.largest_difference, self.us,
                    self.bytes, self.flops, self.roofline_us, self.kernels, self.references);
  }
};

}  // namespace cukload::cli
