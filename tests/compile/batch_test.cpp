#include "compile/project.hpp"

namespace cukload::test {
namespace {

/// Takes minutes to compile: each level doubles the instances.
constexpr std::string_view endless = R"(
template <int N, long Id> struct Tree { static const int value = Tree<N - 1, 2 * Id>::value ^ Tree<N - 1, 2 * Id + 1>::value; };
template <long Id> struct Tree<0, Id> { static const int value = 1; };
__global__ void k(int* out) { *out = Tree<22, 1>::value; }
)";

}  // namespace

TEST_CASE_FIXTURE(CachedProject, "a batch gives each job its own result, and a failure costs only its own") {
  write_kernel("");
  std::vector<CompileJob> jobs;
  for (const char* value : {"VALUE=1", "VALUE=oops", "VALUE=3", "VALUE=4"}) {
    jobs.push_back({.input = files / "k.cu", .options = {.defines = {value}}});
  }
  const std::vector<PendingImage> pending = compiler().compile_all(jobs);
  CHECK(pending[3].get().kernel("k").max_threads == 4);
  CHECK(pending[0].get().kernel("k").max_threads == 1);
  CHECK_THROWS_AS((void)pending[1].get(), CompileError);
  CHECK(pending[2].wait_for(600));
  pending[2].cancel();
  CHECK(pending[2].get().kernel("k").max_threads == 3);
  CHECK(compiler().find(jobs[0].input, jobs[0].options).has_value());
}

TEST_CASE_FIXTURE(CachedProject, "a deadline or a cancellation ends one job, and the next goes on") {
  write_kernel("#define VALUE 7");
  const Compiler one_at_a_time({.cache_dir = cache.path(), .workers = 1});
  const Source slow = Source::text("slow.cu", endless);
  check_error(ErrorCode::timed_out, {"slow.cu"}, [&] { (void)one_at_a_time.compile(slow, {.timeout_seconds = 0.2}); });

  const PendingImage running = one_at_a_time.compile_async(slow);
  const PendingImage queued = one_at_a_time.compile_async(slow);
  static_cast<void>(one_at_a_time.compile_async(slow));
  const PendingImage next = one_at_a_time.compile_async(files / "k.cu");
  CHECK_FALSE(running.wait_for(0.1));
  queued.cancel();
  running.cancel();
  check_error(ErrorCode::cancelled, {"slow.cu"}, [&] { (void)running.get(); });
  check_error(ErrorCode::cancelled, {"slow.cu"}, [&] { (void)queued.get(); });
  CHECK(next.get().kernel("k").max_threads == 7);
}

}  // namespace cukload::test
