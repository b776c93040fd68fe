#pragma once

#include "compile/flags/settings.hpp"
#include "support/os/tracked_files.hpp"
#include "support/toolkit/toolkit.hpp"

#include <string>
#include <tuple>
#include <vector>

namespace cukload::detail {

/// The inputs of a result that are known only after compiling: nvcc, and the toolkit's and system's headers. They are
/// stored in the cache entry, and checked at each hit.
class Dependencies {
public:
  /// Records the nvcc installation, or its absence. Call this before running nvcc. A result that never needed nvcc
  /// stays valid when nvcc changes.
  void add_nvcc(const Toolkit& toolkit);
  void add(const TrackedFiles& headers) { headers_.add(headers); }
  void add(const Dependencies& other);
  /// Makes every later lookup of the result a miss, because another compile might end differently.
  void prevent_reuse() noexcept { is_reusable_ = false; }

  /// Records the user's include folders, so that headers in them can still be checked after the project moves.
  void set_folders(const CompileSettings& settings);

  /// Why the result is stale for a build with these settings. Empty if the result is still valid.
  [[nodiscard]] std::string_view why_stale(const Toolkit& toolkit, const CompileSettings& settings);

  static auto fields(auto& self) { return std::tie(self.nvcc_, self.folders_, self.headers_, self.is_reusable_); }

private:
  std::string nvcc_;
  std::vector<std::string> folders_;
  TrackedFiles headers_;
  bool is_reusable_ = true;
};

}  // namespace cukload::detail
