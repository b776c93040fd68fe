#include "harness/skip.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cstdio>

namespace cukload::test {
namespace {

std::size_t reported_skips = 0;

}  // namespace

void report_skip(std::string_view reason) {
  ++reported_skips;
  fmt::print("skipped: {} (in \"{}\")\n", reason, doctest::getContextOptions()->currentTest->m_name);
  std::fflush(stdout);
}

bool skip_if(bool condition, std::string_view reason) {
  if (condition) report_skip(reason);
  return condition;
}

std::size_t skip_count() { return reported_skips; }

}  // namespace cukload::test
