#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace cukload::benchmarks {

/// NVRTC with nothing of cukload's round it: the baseline for every compile. Any thread may use it.
class BareNvrtc {
public:
  /// Opens the library that cukload would.
  BareNvrtc();

  /// Reads a file, and returns its cubin for `default_gpu`. Throws with the log if it doesn't compile.
  [[nodiscard]] std::string compile(const std::filesystem::path& file,
                                    const std::vector<std::string>& defines = {}) const;

  /// The same for text, with more options.
  [[nodiscard]] std::string compile(const std::string& name, const std::string& code,
                                    std::vector<std::string> options) const;

  /// Makes room for a precompiled header that is larger than NVRTC's default of 256 MiB. False before NVRTC 12.8, which
  /// has no precompiled headers.
  [[nodiscard]] bool reserve_pch_heap() const;

private:
  struct Api;
  std::shared_ptr<const Api> api_;
};

}  // namespace cukload::benchmarks
