// main() is weak, so that a test program with one of its own replaces it.
#define DOCTEST_CONFIG_IMPLEMENT
#include "harness/paths.hpp"

#include <doctest/doctest.h>

namespace {

// Not in main(), so that it holds for every test program.
[[gnu::constructor]] void set_up() { cukload::test::use_own_cache(); }

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): doctest catches what the tests throw.
[[gnu::weak]] int main(int argc, char** argv) { return doctest::Context(argc, argv).run(); }
