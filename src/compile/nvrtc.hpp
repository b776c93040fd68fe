#pragma once

#include "support/toolkit.hpp"

#include <memory>
#include <string>
#include <vector>

namespace cukload::detail {

struct NvrtcJob {
  enum class Output { cubin, ptx };

  std::string name{};
  std::string code{};
  std::vector<std::string> options{};
  std::vector<std::string> name_expressions{};
  Output output = Output::cubin;
};

struct NvrtcResult {
  bool succeeded = false;
  std::string log{};
  std::string output{};
  std::vector<std::string> lowered_names{};  ///< One for each name expression.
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

private:
  struct Api;
  [[nodiscard]] NvrtcResult run_here(const NvrtcJob& job) const;

  std::shared_ptr<const Api> api_;
  int version_ = 0;
  std::vector<int> architectures_;
};

}  // namespace cukload::detail
