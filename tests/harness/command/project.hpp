#pragma once

#include "harness/command/outcome.hpp"

#include <filesystem>
#include <string>
#include <string_view>

namespace cukload::test {

/// A user's folder, which begins as a copy of tests/cases/stale_header, and an empty cache beside it.
class Project {
public:
  Project();

  [[nodiscard]] std::filesystem::path operator/(std::string_view relative) const { return folder_ / relative; }
  [[nodiscard]] std::filesystem::path cache() const { return root_ / "cache"; }
  void write(std::string_view relative, std::string_view content) const;
  [[nodiscard]] std::string read(std::string_view relative) const;

  /// A program that runs in the folder, with the cache.
  [[nodiscard]] detail::Command command(Words words, const Words& environment = {}) const;
  /// Runs the built command so.
  [[nodiscard]] Outcome cukload(const Words& words, const Words& environment = {}) const;

  /// Changes a header that only a macro names, and leaves its size and time as they were. The kernel adds 1 more.
  void edit_level() const;
  /// Adds a header that hides another. The kernel adds 10 more.
  void shadow_offset() const;
  /// Renames the folder.
  void move();

private:
  Scratch root_;
  std::filesystem::path folder_;
};

}  // namespace cukload::test
