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

private:
  struct Api;
  std::shared_ptr<const Api> api_;
};

}  // namespace cukload::benchmarks
