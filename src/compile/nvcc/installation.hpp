#pragma once

#include "support/toolkit.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace cukload::detail {

/// An nvcc, and the host compiler that it preprocesses with.
struct Nvcc {
  std::filesystem::path program{};
  std::filesystem::path host_compiler{};
};

/// The toolkit's nvcc or else the one on `PATH`, with `NVCC_CCBIN` or else gcc. Throws `unavailable` without either.
[[nodiscard]] Nvcc require_nvcc(const Toolkit& toolkit);
[[nodiscard]] std::optional<Nvcc> find_nvcc(const Toolkit& toolkit);

/// What a result owes to nvcc, or to there being none. It is kept in the cache entry and not in the key, so that
/// a result which never needed nvcc is found without looking for one.
class NvccDependence {
public:
  /// Call it before running nvcc, whether or not there is one.
  void note_installation(const Toolkit& toolkit);
  /// A header from outside both the project and the toolkit.
  void note_header(const std::string& path);
  void add(const NvccDependence& other);

  /// Whether all is still as it was noted.
  [[nodiscard]] bool holds(const Toolkit& toolkit) const;

  static auto fields(auto& self) { return std::tie(self.installation_, self.headers_); }

private:
  struct Header {
    std::string path{};
    std::string stamp{};

    static auto fields(auto& self) { return std::tie(self.path, self.stamp); }
  };
  void insert(Header header);

  std::string installation_;     // Empty if nvcc was never wanted.
  std::vector<Header> headers_;  // Sorted by path.
};

}  // namespace cukload::detail
