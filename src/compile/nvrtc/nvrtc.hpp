#pragma once

#include "support/stop.hpp"
#include "support/toolkit/toolkit.hpp"

#include <cstddef>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

namespace cukload::detail {

/// A header in memory. NVRTC gives it to any `#include` that spells exactly this name.
struct NvrtcHeader {
  std::string name{};
  std::string code{};
  /// A large header may come with a digest of its code and the names that it includes, to save reading it again.
  std::string digest{};
  std::vector<std::string> includes{};

  static auto fields(auto& self) { return std::tie(self.name, self.code); }
};

struct NvrtcJob {
  enum class Output { cubin, ptx, lto_ir };

  std::string name{};
  std::string code{};
  std::vector<NvrtcHeader> headers{};
  std::vector<std::string> options{};
  std::vector<std::string> name_expressions{};
  Output output = Output::cubin;
  /// Whether the job reads only the toolkit's headers from disk, so that the fields above determine its result.
  bool is_self_contained = false;
  /// The headers that the user's files include or test for, and that aren't the user's own.
  std::vector<std::string> outside_headers{};
  /// A digest of the toolkit's headers that the job may read. A precompiled header is valid only for the same digest.
  std::string toolkit_digest{};
  /// The log leaves out the warnings about files whose paths begin with one of these.
  std::vector<std::string> quiet_folders{};

  static auto fields(auto& self) {
    return std::tie(self.name, self.code, self.headers, self.options, self.name_expressions, self.output,
                    self.is_self_contained, self.outside_headers, self.toolkit_digest, self.quiet_folders);
  }
};

struct NvrtcResult {
  bool succeeded = false;
  std::string log{};
  std::string output{};
  std::vector<std::string> lowered_names{};  ///< One for each name expression.

  static auto fields(auto& self) { return std::tie(self.succeeded, self.log, self.output, self.lowered_names); }
};

/// Tells a compile to create or to use a precompiled header. At most one field is set.
struct PchStep {
  std::string create_at{};  ///< The path to write a precompiled header to.
  int use = -1;             ///< The descriptor of a precompiled header to read.
};

struct NvrtcRun {
  NvrtcResult result{};
  double cpu_ms = 0;
  /// Whether the `PchStep` was carried out before any diagnostic. If not, the log may mention the precompiled header.
  bool pch_worked = false;

  static auto fields(auto& self) { return std::tie(self.result, self.cpu_ms, self.pch_worked); }
};

/// One toolkit's NVRTC, opened at run time. Any thread may use it.
class Nvrtc {
public:
  /// Throws `unavailable` if the library can't be opened or is too old.
  explicit Nvrtc(const Toolkit& toolkit);

  /// 13000 for 13.0, as the driver counts.
  [[nodiscard]] int version() const noexcept { return version_; }
  /// The supported architectures, in rising order: 75, 80, ...
  [[nodiscard]] const std::vector<int>& architectures() const noexcept { return architectures_; }

  /// Wrong source is a result, not an exception. An option that NVRTC doesn't know throws `bad_option`.
  [[nodiscard]] NvrtcResult run(const NvrtcJob& job) const;
  /// From NVRTC 12.8 on, `stop` interrupts the compile. An older NVRTC has no precompiled headers, so a job with a
  /// `step` fails without compiling.
  [[nodiscard]] NvrtcRun run(const NvrtcJob& job, const PchStep& step, const Stop& stop) const;

  /// Reserves address space for precompiled headers. This invalidates every precompiled header in the process, so call
  /// it only in cukload's own worker.
  void reserve_pch_heap(std::size_t bytes) const noexcept;

private:
  struct Api;
  [[nodiscard]] NvrtcRun run_here(const NvrtcJob& job, const PchStep& step, const Stop& stop) const;

  std::shared_ptr<const Api> api_;
  int version_ = 0;
  std::vector<int> architectures_;
};

}  // namespace cukload::detail
