// The scenarios of tests/runtime/concurrency on a real driver. Those that fork and exit come with them.

#include "gpu/fixture.hpp"
#include "runtime/concurrency/scenarios/scenarios.hpp"
#include "runtime/driver.hpp"
#include "support/os/shared_library.hpp"

namespace cukload::test {
namespace {

const Image& vadd_image() {
  static const Image image = gpu().load(project_file("kernels/vadd.cu")).image();
  return image;
}

/// A second context on device 0, as an application would make it.
struct WithOwnContext {
  WithOwnContext() {
    const detail::Driver& cuda = detail::driver();
    CUresult (*create)(CUcontext*, unsigned, CUdevice) = nullptr;
    library.require(create, "cuCtxCreate_v2");
    library.require(destroy, "cuCtxDestroy_v2");
    cuda.check(create(&own, 0, 0), "create a context");
    cuda.check(cuda.cuCtxPopCurrent_v2(&own), "pop it");
  }
  WithOwnContext(const WithOwnContext&) = delete;
  WithOwnContext(WithOwnContext&&) = delete;
  WithOwnContext& operator=(const WithOwnContext&) = delete;
  WithOwnContext& operator=(WithOwnContext&&) = delete;
  ~WithOwnContext() { destroy(own); }

  detail::SharedLibrary library{"libcuda.so.1"};
  CUresult (*destroy)(CUcontext) = nullptr;
  CUcontext own = nullptr;
};

TEST_CASE_FIXTURE(WithOwnContext, "threads: every call works on a fresh thread, and leaves its context as it was") {
  check_fresh_threads(gpu(), vadd_image(), nullptr);
  check_fresh_threads(gpu(), vadd_image(), own);
}

TEST_CASE_FIXTURE(WithOwnContext, "threads: one image loads into several devices and contexts at once") {
  std::vector all{Device::borrow(own)};
  for (const DeviceInfo& info : devices()) {
    if (info.arch == gpu().info().arch) all.emplace_back(info.ordinal);
  }
  check_one_image(all, vadd_image());
}

TEST_CASE("threads: they share a small pinned pool") { check_shared_pool(gpu(), vadd_image()); }

TEST_CASE("threads: they stage large copies at once") { check_staged_copies(gpu()); }

TEST_CASE("threads: some record while others load, drop and download") {
  check_recording_beside_others(gpu(), vadd_image());
}

TEST_CASE("threads: they make every call on the same handles") { check_shared_handles(gpu(), vadd_image()); }

TEST_CASE("memory stays flat over 10,000 cycles of load, launch and drop") {
  check_flat_memory(gpu(), vadd_image(), [] { gpu().synchronize(); });
}

}  // namespace
}  // namespace cukload::test
