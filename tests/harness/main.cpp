// main() is weak, so that a test program with one of its own replaces it.
#define DOCTEST_CONFIG_IMPLEMENT
#include "harness/paths.hpp"
#include "harness/run.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

namespace {

// Not in main(), so that it holds for every test program.
[[gnu::constructor]] void set_up() { cukload::test::use_own_cache(); }

const pid_t first_process = ::getpid();

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): LeakSanitizer calls these.
/// nvJitLink loses memory of its own, though every handle is destroyed.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() { return "leak:libnvJitLink"; }

/// A forked child lacks the other threads, so what they hold would look lost.
extern "C" [[gnu::visibility("default")]] int __lsan_is_turned_off() { return ::getpid() == first_process ? 0 : 1; }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

// NOLINTNEXTLINE(bugprone-exception-escape): doctest catches what the tests throw.
[[gnu::weak]] int main(int argc, char** argv) { return cukload::test::run_test_cases(argc, argv); }
