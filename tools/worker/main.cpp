// The process that compiles and links for a parent process. compile/workers/protocol.hpp describes their messages.

#include "compile/workers/channel.hpp"
#include "compile/workers/executor.hpp"
#include "compile/workers/protocol.hpp"
#include "support/fail.hpp"
#include "support/os/threads.hpp"
#include "support/serialise.hpp"

#include <link.h>
#include <malloc.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <latch>
#include <thread>

namespace cukload::detail {
namespace {

bool wait_forever() { return true; }

/// Exits when the parent dies. That normally closes the socket, but a forked copy of the parent keeps the socket open,
/// so the parent's ID is checked too. PR_SET_PDEATHSIG would fire as soon as the thread that started the worker ended.
[[noreturn]] void exit_with_parent(pid_t parent) {
  constexpr int interval_ms = 100;
  pollfd socket{.fd = STDIN_FILENO, .events = POLLRDHUP, .revents = 0};
  while (::getppid() == parent && ::poll(&socket, 1, interval_ms) <= 0) {
  }
  if (::getpgrp() == ::getpid()) ::kill(0, SIGKILL);  // ptxas may be running.
  std::_Exit(0);
}

/// Returns once the thread runs. A thread may map memory as it starts, which must not shift NVRTC or its heap in some
/// workers only.
void watch_parent(pid_t parent) {
  static std::latch started(1);
  std::thread([parent] {
    started.count_down();
    exit_with_parent(parent);
  }).detach();
  started.wait();
}

/// The compilers free most of their memory after each job, and would fault it all in again for the next.
void keep_freed_memory() {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is only one thread yet.
  ::mallopt(M_ARENA_MAX, 1);
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 256 << 20);
  ::mallopt(M_TOP_PAD, 16 << 20);
  // NOLINTEND(concurrency-mt-unsafe)
}

/// Opens NVRTC before any job has mapped memory, so that every worker loads it at the same address. Returns the layout,
/// as `Executor::layout` describes it.
std::string open_nvrtc(LocalExecutor& executor) {
  try {
    const Nvrtc& nvrtc = executor.nvrtc();
    // CUB alone fills two thirds of the default heap. Untouched address space costs nothing, unless RLIMIT_AS limits
    // it.
    rlimit space{};
    if (::getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur == RLIM_INFINITY) {
      nvrtc.reserve_pch_heap(std::size_t{1} << 30U);
    }
  } catch (const Error&) {
    return {};  // A job that needs NVRTC gets the same error.
  }
  const int persona = ::personality(0xffffffff);
  if (persona == -1 || (static_cast<unsigned>(persona) & ADDR_NO_RANDOMIZE) == 0) return {};
  std::string layout;
  ::dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* text) {
        *static_cast<std::string*>(text) += fmt::format("{:x} ", object->dlpi_addr);
        return 0;
      },
      &layout);
  return layout;
}

std::uint64_t resident_bytes() {
  try {
    const std::string pages = read_file("/proc/self/statm");
    return std::stoul(pages.substr(pages.find(' '))) * static_cast<std::uint64_t>(::getpagesize());
  } catch (const std::exception&) {
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;  // The peak can only make the worker retire early.
  }
}

template <class T>
T unpacked(std::string_view bytes) {
  T value;
  if (!unpack(bytes, value)) fail(ErrorCode::compiler_crashed, "a worker can't read what its host sent");
  return value;
}

std::string perform(LocalExecutor& executor, const ChannelMessage& message) {
  const auto request = unpacked<WorkerRequest>(message.bytes);
  const Stop never;  // The parent stops a job by killing the worker.
  if (request.kind == WorkerRequest::Kind::link) return pack(executor.link(unpacked<LinkJob>(request.job), never));
  const PchStep step{.create_at = request.create_pch_at, .use = message.files.size() > 1 ? message.files[1].get() : -1};
  return pack(executor.compile(unpacked<NvrtcJob>(request.job), step, never));
}

bool has_request_within(int idle_ms) {
  pollfd socket{.fd = STDIN_FILENO, .events = POLLIN, .revents = 0};
  return ::poll(&socket, 1, idle_ms) > 0;
}

void serve(const Channel& parent) {
  if (!parent.send(greeting(), {}, wait_forever)) return;
  const auto setup = unpacked<WorkerSetup>(parent.receive(wait_forever).value_or(ChannelMessage{}).bytes);
  watch_parent(setup.parent);
  LocalExecutor executor(setup.toolkit());
  if (!parent.send(open_nvrtc(executor), {}, wait_forever)) return;

  // An idle worker must not keep the parent's working folder from being unmounted.
  while (::chdir("/") == 0 && has_request_within(setup.idle_ms)) {
    const std::optional<ChannelMessage> message = parent.receive(wait_forever);
    if (!message || message->files.empty() || ::fchdir(message->files.front().get()) != 0) return;
    if (!parent.send({}, {}, wait_forever)) return;
    WorkerReply reply;
    try {
      reply.result = perform(executor, *message);
    } catch (const std::exception&) {
      reply.failure = PackedException::current();
    }
    reply.resident_bytes = resident_bytes();
    if (!parent.send(pack(reply), {}, wait_forever)) return;
  }
}

}  // namespace
}  // namespace cukload::detail

int main() {
  using namespace cukload::detail;
  struct stat input{};
  if (::fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode)) {
    (void)std::fputs("cukload-worker compiles for the cukload library, which starts it. Run cukload instead.\n",
                     stderr);
    return 2;
  }
  keep_freed_memory();
  try {
    const Channel parent{Descriptor(STDIN_FILENO)};
    run_on_large_stack([&] { serve(parent); });
  } catch (const std::exception&) {
    std::_Exit(1);
  }
  std::_Exit(0);  // NVRTC's destructors would only free what the system is about to.
}
