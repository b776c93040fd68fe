#pragma once

// Queued and captured work. Every function here needs the stand-in's lock.

#include "stand_in/stand_in.hpp"

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <chrono>
#include <deque>
#include <memory>
#include <thread>

namespace cukload::stand_in {

struct State;
struct Queue;

/// Above every address that a program can have.
inline constexpr std::uintptr_t first_handle = std::uintptr_t{1} << 60;

struct Range {
  CUdeviceptr start = 0;
  std::size_t size = 0;

  [[nodiscard]] bool overlaps(Range other) const {
    return start < other.start + other.size && other.start < start + size;
  }
};

/// The end of what a queue held at some time.
struct Mark {
  std::shared_ptr<Queue> queue{};
  std::uint64_t position = 0;
};

/// A launch, a copy, or nothing but a wait.
struct Work {
  std::vector<Mark> after{};
  std::optional<Launch> launch{};
  std::function<void()> run{};
  std::vector<Range> memory{};  ///< The device and pinned memory that `run` uses.
};

struct Node {
  CUgraphNode handle = nullptr;
  std::vector<CUgraphNode> after{};
  Work work{};
  bool is_enabled = true;
};

/// Each node comes after those that it depends on.
struct GraphRecord {
  CUcontext context = nullptr;
  std::vector<Node> nodes{};
  Mark last_replay{};
};

struct Capture {
  CUcontext context = nullptr;
  CUgraph graph = nullptr;
  const Queue* origin = nullptr;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  std::thread::id thread{};
  bool is_spoilt = false;
  bool has_ended = false;

  CUresult spoil(CUresult result) {
    is_spoilt = true;
    return result;
  }
};

/// A stream.
struct Queue : std::enable_shared_from_this<Queue> {
  CUstream handle = nullptr;
  CUcontext context = nullptr;
  bool is_blocking = false;  ///< It and the default stream wait for each other.
  bool is_created = false;
  bool is_destroyed = false;
  int priority = 0;
  std::deque<Work> pending;
  std::uint64_t done = 0;
  std::shared_ptr<Capture> capture;
  std::vector<CUgraphNode> last_nodes;  ///< What the next captured node depends on.

  [[nodiscard]] Mark end() { return {.queue = shared_from_this(), .position = done + pending.size()}; }
};

struct EventRecord {
  CUcontext context = nullptr;
  Mark mark{};
  /// When the mark was reached; null for an event without timing.
  std::shared_ptr<std::chrono::steady_clock::time_point> time{};
  std::shared_ptr<Capture> capture{};
  std::vector<CUgraphNode> last_nodes{};
};

/// A live stream of any context, or null. `context` says whose default stream is meant.
[[nodiscard]] Queue* find_any_queue(State& driver, CUstream stream, CUctx_st& context);
/// Queues `work`, or adds it to the stream's capture.
CUresult submit(State& driver, Queue& queue, Work work);
/// Runs the work up to `mark`. False if a hold stops it.
bool run_to(State& driver, const Mark& mark);
/// The same for all of a context's work, or with null for all work.
void run_what_can(State& driver, const CUctx_st* context);
/// Runs the work up to `mark`, letting go of the lock for as long as a hold stops it.
void wait_for(State& driver, const Mark& mark);
/// The same for all that a context holds now. Then as `end_wait`.
CUresult wait_for_context(State& driver, CUctx_st& context);
/// What a wait gives once its work has run: that is when kernels print, take their time and fault.
CUresult end_wait(State& driver, CUctx_st& context);

CUresult capture_work(State& driver, Queue& queue, Work work);
/// Spoils the captures that, by their mode and this thread's, forbid allocating, freeing and waiting.
CUresult refuse_unsafe_call(State& driver);
/// For the default stream: spoils the captures on streams that it would have to wait for.
CUresult refuse_implicit_wait(State& driver, const Queue& queue);

[[nodiscard]] bool is_live(const State& driver, CUfunction function, const CUctx_st& context);
/// Checks a launch that has its function, shape and attributes, and fills in the rest.
CUresult complete_launch(State& driver, CUctx_st& context, Launch& launch, void** params);
/// Reserves the printf buffer, heap and stack that a kernel needs, and names those that it had to.
std::vector<std::string> reserve_for(const CUfunc_st& function);
/// What happens when a launch is queued, and when its turn comes.
void begin_launch(State& driver, const Launch& launch);
void run_launch(State& driver, const Launch& launch);

}  // namespace cukload::stand_in
