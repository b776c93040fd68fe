#pragma once

#include "harness/command/outcome.hpp"

#include <filesystem>
#include <string_view>

namespace cukload::test {

/// The real toolkit's libraries and headers, with no nvcc until a script is put in its place.
class MockToolkit {
public:
  MockToolkit();

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return root_.path(); }
  /// Makes the command take this toolkit, and find no other nvcc or host compiler.
  [[nodiscard]] Words environment() const;
  /// Adds a shell script to `bin`. In it, `$TOOLKIT` is this folder and `PATH` is the test's own.
  void install(std::string_view name, std::string_view script) const;

private:
  Scratch root_;
};

}  // namespace cukload::test
