#include "runtime/concurrency/fixture.hpp"

namespace cukload::test {
namespace {

TEST_CASE_FIXTURE(WithVadd, "memory stays flat over 10,000 cycles of load, launch and drop") {
  check_flat_memory(Device(), image, check_and_clear_record);
}

}  // namespace
}  // namespace cukload::test
