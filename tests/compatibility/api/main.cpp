#include "program.hpp"

#include <cstdio>
#include <exception>

namespace cukload::test {
namespace {

int failures = 0;

}  // namespace

void expect(bool holds, std::source_location place) {
  if (holds) return;
  std::printf("%s:%u: this no longer holds\n", place.file_name(), place.line());
  ++failures;
}

}  // namespace cukload::test

int main() {
  using namespace cukload::test;
  try {
    pin_enums();
    pin_structs();
    call_without_gpu();
    call_on_gpu();
    call_on_demand();
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
  }
  return failures == 0 ? 0 : 1;
}
