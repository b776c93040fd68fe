#pragma once

#include "harness/check.hpp"
#include "harness/command/json.hpp"
#include "harness/paths.hpp"
#include "support/os/process.hpp"

#include <filesystem>
#include <initializer_list>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::test {

using Words = std::vector<std::string>;

/// What a program did. Each check that fails shows its words, its status and all that it printed.
struct Outcome : detail::ProcessResult {
  Words words{};

  /// Checks the exit status, and that a success's stdout or a failure's stderr holds each of `parts`.
  void expect(int expected_status, std::initializer_list<std::string_view> parts = {}) const;
  /// Requires the exit status, and that stdout is one JSON object of format 1.
  [[nodiscard]] Json json(int expected_status = 0) const;
};

std::ostream& operator<<(std::ostream& out, const Outcome& outcome);

[[nodiscard]] Outcome run_program(const detail::Command& command);

/// Runs the built command in tests/cases, with a cache of this process's own. `environment` is as in `Command`.
[[nodiscard]] Outcome run_cukload(Words words, Words environment = {});

/// `first`, then `rest`.
[[nodiscard]] Words joined(Words first, const Words& rest);

/// A version 1 .npy file of one dimension. `type` is NumPy's: "<f4".
[[nodiscard]] std::string npy_file(std::string_view type, std::size_t count, std::string_view data);
/// The numbers in a .npy file of float32, after checking its header for that type.
[[nodiscard]] std::vector<float> read_npy_floats(const std::filesystem::path& path);

}  // namespace cukload::test
