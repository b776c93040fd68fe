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
  /// Whether it reads nothing from disk but the toolkit's headers, so that the fields above determine it.
  bool is_self_contained = false;
  /// What the user's files include or test for that isn't theirs.
  std::vector<std::string> outside_headers{};
  /// Stands for the content of the toolkit's headers that it may read. A precompiled header is good only for the same.
  std::string toolkit_digest{};

  static auto fields(auto& self) {
    return std::tie(self.name, self.code, self.headers, self.options, self.name_expressions, self.output,
                    self.is_self_contained, self.outside_headers, self.toolkit_digest);
  }
};

struct NvrtcResult {
  bool succeeded = false;
  std::string log{};
  std::string output{};
  std::vector<std::string> lowered_names{};  ///< One for each name expression.

  static auto fields(auto& self) { return std::tie(self.succeeded, self.log, self.output, self.lowered_names); }
};

/// What one compile does about a precompiled header: at most one of these.
struct PchStep {
  std::string create_at{};  ///< The path to write one to.
  int use = -1;             ///< An open one to read.
};

struct NvrtcRun {
  NvrtcResult result{};
  double cpu_ms = 0;
  /// Whether the step was done, with no diagnostic before it. If not, the log may speak of the header.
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
  /// The architectures that it compiles for, in rising order: 75, 80, ...
  [[nodiscard]] const std::vector<int>& architectures() const noexcept { return architectures_; }

  /// Wrong source is a result, not an exception. An option that NVRTC doesn't know throws `bad_option`.
  [[nodiscard]] NvrtcResult run(const NvrtcJob& job) const;
  /// From NVRTC 12.8 on, `stop` interrupts the compile. An older one does no `step`.
  [[nodiscard]] NvrtcRun run(const NvrtcJob& job, const PchStep& step, const Stop& stop) const;

  /// Sets aside the address space that precompiled headers live in. It spoils those that exist, whoever
  /// made them, so it is only for a process that cukload owns.
  void reserve_pch_heap(std::size_t bytes) const noexcept;

private:
  struct Api;
  [[nodiscard]] NvrtcRun run_here(const NvrtcJob& job, const PchStep& step, const Stop& stop) const;

  std::shared_ptr<const Api> api_;
  int version_ = 0;
  std::vector<int> architectures_;
};

}  // namespace cukload::detail
