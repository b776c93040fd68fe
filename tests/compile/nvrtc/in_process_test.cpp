#include "compile/workers/fixture.hpp"

#include <malloc.h>

#include <array>
#include <csignal>

namespace cukload::test {
namespace {

using detail::Dispatcher;

void ignore_signal(int /*number*/, siginfo_t* /*info*/, void* /*context*/) {}

std::size_t allocated_bytes() {
  const struct mallinfo2 heap = ::mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

TEST_CASE("a stop reaches into NVRTC, which then works as before") {
  const detail::Nvrtc nvrtc(toolkit());
  detail::Stop stop;
  stop.cancel();
  if (!skip_before_nvrtc(12080)) {
    check_error(ErrorCode::cancelled, {"compiling k.cu"}, [&] { (void)nvrtc.run(small_job(), {}, stop); });
  }
  CHECK(nvrtc.run(small_job()).succeeded);
}

TEST_CASE("a compile leaves the host's signal handlers as they were") {
  struct sigaction ours{};
  ours.sa_sigaction = ignore_signal;
  ours.sa_flags = SA_SIGINFO;
  struct sigaction before{};
  ::sigaction(SIGTERM, &ours, &before);
  CHECK(detail::Nvrtc(toolkit()).run(small_job()).succeeded);
  struct sigaction after{};
  ::sigaction(SIGTERM, &before, &after);
  CHECK((after.sa_sigaction == ignore_signal));
  CHECK((after.sa_flags & (SA_SIGINFO | SA_RESTART)) == SA_SIGINFO);
}

TEST_CASE("memory stays flat over 500 good and failing compiles") {
  std::array jobs{small_job(), job_for("wrong"), job_for("#include <absent>"), job_for("#error no"),
                  job_for("template <int> struct Incomplete; Incomplete<1> value;")};
  for (detail::NvrtcJob& job : jobs) job.options.emplace_back("--minimal");  // Only to be quicker.
  Dispatcher engine(toolkit(), {}, nullptr);
  const auto compile = [&](std::size_t count) {
    std::size_t succeeded = 0;
    for (std::size_t index = 0; index < count; ++index) {
      if (run(engine, jobs.at(index % jobs.size()), Place::here).succeeded) ++succeeded;
    }
    CHECK(succeeded == count / jobs.size());
  };
  compile(25);
  const std::size_t before = allocated_bytes();
  compile(475);
  CHECK(allocated_bytes() < before + (1U << 20U));
}

}  // namespace
}  // namespace cukload::test
