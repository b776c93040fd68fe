#pragma once

#include <cukload/launch.hpp>

#include "job/check/compare.hpp"

#include <span>
#include <string>

namespace cukload::job {

/// One buffer or global, compared with what it should hold.
struct Check {
  std::string name{};
  std::string reference{};  ///< A value as it was typed, or a reference kernel's name.
  Comparison comparison{};
  std::size_t unwritten = 0;   ///< The numbers of an assumed output that the reference has and the kernel didn't write.
  std::string cleared{};       ///< The argument that declares this output cleared, for messages.
  bool misses_update = false;  ///< The result is hardly closer to the reference than before the launch.
  bool is_all_nan = false;     ///< Both kernels gave only NaNs.
  std::uint64_t launch = 1;    ///< The first launch that failed, counting from 1.

  [[nodiscard]] bool passed() const noexcept {
    return comparison.passed() && unwritten == 0 && !misses_update && !is_all_nan;
  }
};

/// How a job's results compare with a reference's.
struct ReferenceVerdict {
  std::vector<LaunchConfig> shapes{};   ///< Those of the reference's launches.
  std::vector<Check> checks{};          ///< One for each buffer and global that both have and either changed.
  std::vector<std::string> unpaired{};  ///< Buffers and globals that one job changed and the other lacks.

  [[nodiscard]] bool agrees() const;
};

/// Whether the kernel seems to have skipped an update in place. A small update lies within the default tolerances
/// whether or not it was made, so this compares the remaining error with the size of the update.
[[nodiscard]] bool misses_update(const Comparison& after, const Array& before, const Array& expected,
                                 ToleranceRule rule);

/// "[35]", or "[1, 3] (index 35)" in an array of several extents.
[[nodiscard]] std::string place_text(std::size_t index, std::span<const std::size_t> coordinates);

/// For a check that didn't pass: "c differs from 2 in 3 of 1,024 numbers".
[[nodiscard]] std::string failure_text(const Check& check);
/// A sentence for each check that passed, but that zeros would have passed too.
[[nodiscard]] std::vector<std::string> weak_checks(std::span<const Check> checks);

/// Throws `check_failed`, naming each check that wasn't met.
void require_passed(std::span<const Check> checks);

}  // namespace cukload::job
