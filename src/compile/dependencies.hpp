#pragma once

#include "compile/flags/settings.hpp"
#include "support/os/tracked_files.hpp"
#include "support/toolkit/toolkit.hpp"

#include <string>
#include <tuple>
#include <vector>

namespace cukload::detail {

/// What a result rests on that is only known once it is made: nvcc, and the headers that aren't the user's. It is kept
/// in the cache entry, and checked at each hit.
class Dependencies {
public:
  /// Call it before running nvcc, whether or not there is one. A result that never wanted nvcc outlives any change to
  /// it.
  void add_nvcc(const Toolkit& toolkit);
  void add(const TrackedFiles& headers) { headers_.add(headers); }
  void add(const Dependencies& other);
  /// Keeps the result from ever being a hit, since another attempt might end otherwise.
  void prevent_reuse() noexcept { is_reusable_ = false; }

  /// Notes the folders that the user had searched. Headers that were looked for there move with a project.
  void set_folders(const CompileSettings& settings);

  /// Why the result no longer holds for a build with those settings; empty if it does.
  [[nodiscard]] std::string_view why_stale(const Toolkit& toolkit, const CompileSettings& settings);

  static auto fields(auto& self) { return std::tie(self.nvcc_, self.folders_, self.headers_, self.is_reusable_); }

private:
  std::string nvcc_;
  std::vector<std::string> folders_;
  TrackedFiles headers_;
  bool is_reusable_ = true;
};

}  // namespace cukload::detail
