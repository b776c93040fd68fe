// main() is weak, so that a test program with one of its own replaces it.
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

// NOLINTNEXTLINE(bugprone-exception-escape): doctest catches what the tests throw.
[[gnu::weak]] int main(int argc, char** argv) { return doctest::Context(argc, argv).run(); }
