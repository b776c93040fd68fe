#include <cukload/device_info.hpp>
#include <cukload/error.hpp>

#include "harness/run.hpp"

#include <cstdio>

// NOLINTNEXTLINE(bugprone-exception-escape): doctest catches what the tests throw.
int main(int argc, char** argv) {
  try {
    const cukload::DeviceInfo gpu = cukload::devices().at(0);
    std::printf("testing on %s (%s)\n", gpu.name.c_str(), gpu.arch.c_str());
  } catch (const cukload::Error& error) {
    std::printf("skipped: this needs a GPU: %s\n", error.what());
    return error.code() == cukload::ErrorCode::unavailable ? cukload::test::skipped_status : 1;
  }
  return cukload::test::run_test_cases(argc, argv);
}
