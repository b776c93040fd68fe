// These also run under ThreadSanitizer.

#include "runtime/concurrency/fixture.hpp"

namespace cukload::test {
namespace {

TEST_CASE_FIXTURE(WithVadd, "every call works on a fresh thread, and leaves its context as it was") {
  const Device gpu;
  const Device other(1);
  check_fresh_threads(gpu, image, nullptr);
  check_fresh_threads(gpu, image, other.native());
}

TEST_CASE_FIXTURE(WithVadd, "one image loads into several devices and contexts at once") {
  CUctx_st* own = stand_in::create_context(0);
  check_one_image({Device(0), Device(0), Device(1), Device::borrow(own)}, image);
  stand_in::destroy_context(own);
}

TEST_CASE_FIXTURE(WithVadd, "threads share a small pinned pool") { check_shared_pool(Device(), image); }

TEST_CASE_FIXTURE(WithVadd, "threads stage large copies at once") { check_staged_copies(Device()); }

TEST_CASE_FIXTURE(WithVadd, "threads record while others load, drop and download") {
  check_recording_beside_others(Device(), image);
}

TEST_CASE_FIXTURE(WithVadd, "threads make every call on the same handles") { check_shared_handles(Device(), image); }

}  // namespace
}  // namespace cukload::test
