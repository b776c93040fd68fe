#include <cukload/device_info.hpp>
#include <cukload/error.hpp>

#include <doctest/doctest.h>

#include <cstdio>

// NOLINTNEXTLINE(bugprone-exception-escape): doctest catches what the tests throw.
int main(int argc, char** argv) {
  constexpr int skipped = 77;
  try {
    const cukload::DeviceInfo gpu = cukload::devices().at(0);
    std::printf("testing on %s (%s)\n", gpu.name.c_str(), gpu.arch.c_str());
  } catch (const cukload::Error& error) {
    std::printf("skipped: %s\n", error.what());
    return error.code() == cukload::ErrorCode::unavailable ? skipped : 1;
  }
  return doctest::Context(argc, argv).run();
}
