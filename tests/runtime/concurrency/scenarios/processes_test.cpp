// Forking, exiting and long lives. The test cases here are part of each program that links the scenarios.

#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "runtime/concurrency/scenarios/scenarios.hpp"
#include "runtime/context.hpp"
#include "support/os/process.hpp"

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <thread>

namespace cukload::test {
namespace {

constexpr unsigned seconds_before_a_hang = 120;

/// Made before the driver starts, and so destroyed after everything that it, or the library, registers for exit.
std::optional<Handles> kept;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

/// Leaves `kept` with staging threads started and work queued.
const Handles& keep_busy_handles() {
  const Handles& handles = kept.emplace(Device(), Image::file(built_file("tests/images/vadd_plain.fatbin")));
  for (const Call& call : every_call(handles)) call.make();
  handles.stream.upload(handles.ordered, handles.block);
  handles.graph.launch(handles.stream);
  handles.stream.download(handles.registered, handles.sums);
  return handles;
}

bool is_refused(const Call& call) {
  std::string outcome = "it worked";
  try {
    call.make();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::forked) return true;
    outcome = error.what();
  }
  std::fprintf(stderr, "in a forked child, %s: %s\n", std::string(call.name).c_str(), outcome.c_str());
  return false;
}

void check_in_own_process(const std::string& test_case) {
  const detail::ProcessResult result = detail::run_process(
      {.words = {std::filesystem::read_symlink("/proc/self/exe"), "--no-skip", "--test-case=" + test_case}});
  CHECK_MESSAGE(result.status == 0, "status ", result.status, "\n", result.out, result.err);
  check_contains(result.out, {" 1 passed"});
}

TEST_CASE("alone: exit" * doctest::skip()) {
  ::alarm(seconds_before_a_hang);
  CHECK_EQ(keep_busy_handles().graph.launch_count(), 1);
}

TEST_CASE("alone: fork" * doctest::skip()) {
  ::alarm(seconds_before_a_hang);
  const Handles& handles = keep_busy_handles();
  const std::vector<Call> calls = every_call(handles);
  std::optional compiler = Compiler({.cache = false});
  std::optional pending = compiler->compile_async(Source::file(project_file("kernels/vadd.cu")));
  // This thread may hold any of the library's locks at the moment of the fork.
  std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) handles.stream.upload(handles.large, std::vector<float>(staged_floats));
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child == 0) {
    ::alarm(seconds_before_a_hang / 4);
    int status = 0;
    for (const Call& call : calls) status |= is_refused(call) ? 0 : 1;
    pending.reset();
    compiler.reset();
    std::exit(status);  // NOLINT(concurrency-mt-unsafe): the child has one thread. This drops `kept`.
  }
  int status = -1;
  REQUIRE_EQ(::waitpid(child, &status, 0), child);
  CHECK_MESSAGE(status == 0, "wait status ", status, "; 14 is a hang");
  busy.request_stop();
  busy.join();
  CHECK_EQ(pending->get().kernels().size(), 1);
  for (const Call& call : calls) call.make();
}

TEST_CASE("handles of every kind are safe in static storage at exit") { check_in_own_process("alone: exit"); }

TEST_CASE("a forked child is told so by every call, drops its handles and exits") {
  check_in_own_process("alone: fork");
}

struct Usage {
  std::size_t heap = 0;
  std::size_t device = 0;
};

Usage usage_of(const Device& gpu) {
  gpu.synchronize();
  const auto context = detail::Context::borrow(gpu.native());
  const detail::Context::Scope scope(*context);
  std::size_t free = 0;
  std::size_t total = 0;
  context->check(context->cuda().cuMemGetInfo_v2(&free, &total), "read the free memory");
  const auto heap = ::mallinfo2();
  return {.heap = heap.uordblks + heap.hblkhd, .device = total - free};
}

}  // namespace

void check_flat_memory(const Device& gpu, const Image& image, const std::function<void()>& settle) {
  constexpr std::size_t cycles = 10'000;
  const auto ones = gpu.upload(std::vector<float>(few_floats, 1));
  const auto total = gpu.upload(std::vector<float>(few_floats, 0));
  const auto run = [&](std::size_t times) {
    for (std::size_t cycle = 1; cycle <= times; ++cycle) {
      const auto copy = gpu.allocate<float>(few_floats);
      const Stream stream(gpu);
      stream.copy(copy, ones);
      gpu.load(image).kernel("vadd").launch(cover(item_count, {.stream = stream}), total, copy, total, item_count);
      if (cycle % 100 == 0) settle();
    }
    return usage_of(gpu);
  };
  const Usage before = run(500);
  const Usage after = run(cycles);
  // The least that malloc gives is 32 bytes, so one block leaked in each cycle is twice this.
  CHECK_LE(after.heap, before.heap + cycles * 16);
  CHECK_LE(after.device, before.device);
  CHECK(total.download() == std::vector<float>(few_floats, 500 + cycles));
}

}  // namespace cukload::test
