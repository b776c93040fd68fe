#pragma once

namespace cukload::test {

/// The exit status that CTest shows as skipped.
inline constexpr int skipped_status = 77;

/// Runs the test cases that doctest's options choose, and returns the exit status. That is `skipped_status` if none
/// failed and some reported a skip. It is a failure if no case ran, or if one neither checked anything nor skipped.
[[nodiscard]] int run_test_cases(int argc, char** argv);

}  // namespace cukload::test
