#include "runtime/faults/scenarios.hpp"

#include "runtime/memory/context_memory.hpp"
#include "stand_in/stand_in.hpp"
#include "support/access.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

namespace cukload::test {
namespace {

using Numbers = std::vector<int>;

Numbers counting(std::size_t count) {
  Numbers values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

Kernel load(const Trial& trial, std::string_view name) {
  const Module module = trial.step([&] { return trial.gpu.load(scenario_kernels()); });
  return trial.step([&] { return module.kernel(name); });
}

Buffer<int> upload(const Trial& trial, const Numbers& values) {
  return trial.step([&] { return trial.gpu.upload(values); });
}

Stream new_stream(const Trial& trial) {
  return trial.step([&] { return Stream(trial.gpu); });
}

template <class T>
void check_holds(const Trial& trial, const Buffer<T>& buffer, const std::vector<T>& expected) {
  const bool is_right = trial.step([&] { return buffer.download(); }) == expected;
  CHECK(is_right);
}

LaunchConfig on(const Stream& stream) { return {.grid = 1, .block = 1, .stream = stream}; }

/// Makes a copy of 64 numbers large enough for two threads.
void stage_small_copies(const Device& gpu) {
  detail::Access::context(gpu)->memory().stager().settings() = {.threads = 2,
                                                                .upload_threshold = 256,
                                                                .download_threshold = 256,
                                                                .chunk_bytes = 64,
                                                                .smallest_piece = 64,
                                                                .traffic_per_pinned_byte = 1};
}

/// The context's own end is part of this one, with all that a context keeps.
void open_and_close(const Trial& trial) {
  const std::size_t count = trial.step([] { return devices().size(); });
  CHECK_EQ(count, 2);
  const Device second = trial.step([] { return Device(1); });
  const Device borrowed = trial.step([&] { return Device::borrow(second.native()); });
  CHECK_EQ(borrowed.info().ordinal, 1);
  stage_small_copies(second);
  check_holds(trial, trial.step([&] { return second.upload(counting(64)); }), counting(64));
  trial.step([&] {
    const CurrentContext current(second);
    second.synchronize();
  });
}

void launch(const Trial& trial) {
  const Kernel put = load(trial, "put");
  const auto out = upload(trial, Numbers(4));
  trial.step([&] { put.launch(cover(100'000, {.shared_bytes = 100'000}), out, 1); });
  trial.step([&] { put.launch({.grid = 1, .block = 1}, out.view(1), 2); });
  trial.step([&] { put.launch({.block = 32, .cluster = 16, .cooperative = true}, out.view(2), 3); });
  trial.step([&] { put.launch({.block = 32, .cooperative = true}, out.view(3), 4); });
  check_holds(trial, out, counting(4));
  trial.step([&] { put.launch({.grid = 1, .block = 1}, out, 1); });
}

void use_globals(const Trial& trial) {
  const Module module = trial.step([&] { return trial.gpu.load(scenario_kernels()); });
  trial.step([&] { module.set("status", 7); });
  const int status = trial.step([&] { return module.get<int>("status"); });
  CHECK_EQ(status, 7);
}

void warm_up(const Trial& trial) {
  const Module module = trial.step([&] { return trial.gpu.load(scenario_kernels()); });
  trial.step([&] { module.warm_up({.heap_bytes = 16 << 20, .stack_bytes = 2048}); });
  trial.step([&] { module.kernel("allocates").launch({.grid = 1, .block = 1}, nullptr); });
  CHECK(stand_in::record().reserved_by_launches.empty());
}

void view_and_map(const Trial& trial) {
  const auto whole = upload(trial, counting(16));
  const auto view = trial.step([&] { return trial.gpu.view(whole.data(), 4); });
  check_holds(trial, view, counting(4));
  const TensorMap map = trial.step([&] { return TensorMap(whole, {.box = {4}}); });
  CHECK_EQ(stand_in::record().tensor_maps.back().address, map.memory().native());
}

template <class T>
void fill_and_copy(const Trial& trial, const Stream& stream, T value) {
  const auto filled = trial.step([&] { return stream.allocate<T>(3); });
  const auto copied = trial.step([&] { return stream.allocate<T>(3); });
  trial.step([&] { stream.fill(filled, value); });
  trial.step([&] { stream.copy(copied, filled); });
  check_holds(trial, copied, std::vector<T>(3, value));
}

void fill(const Trial& trial) {
  const Stream stream = new_stream(trial);
  fill_and_copy<std::uint8_t>(trial, stream, 1);
  fill_and_copy<std::uint16_t>(trial, stream, 0x0102);
  fill_and_copy<std::uint64_t>(trial, stream, 0x0102'0304'0506'0708);
}

void order_streams(const Trial& trial) {
  const Stream first = new_stream(trial);
  const Stream owner = new_stream(trial);
  const Stream second = trial.step([&] { return Stream::borrow(trial.gpu, owner); });
  const Event start = trial.step([&] { return Event(trial.gpu, {.timing = true}); });
  const Event end = trial.step([&] { return Event(trial.gpu, {.timing = true}); });
  const auto buffer = upload(trial, Numbers(4));
  trial.step([&] { start.record(first); });
  trial.step([&] { first.upload(buffer, counting(4)); });
  trial.step([&] { end.record(first); });
  trial.step([&] { second.wait(end); });
  Numbers back(4);
  trial.step([&] { second.download(back, buffer); });
  CHECK(back == counting(4));
  trial.step([&] { first.wait(second); });
  const bool have_ended = trial.step([&] { return first.is_done() && end.is_done() && end.ms_since(start) >= 0; });
  CHECK(have_ended);
}

/// The pool has room for one block, which mustn't be written again before its copy has run.
void reuse_pinned_blocks(const Trial& trial) {
  const Stream own = new_stream(trial);
  const PinnedPool pool(trial.gpu, {.max_bytes = 256});
  for (const Stream& stream : {own, trial.step([&] { return Stream::borrow(trial.gpu, own); })}) {
    const auto buffer = upload(trial, Numbers(64));
    {
      const auto block = trial.step([&] { return pool.allocate<int>(64); });
      std::iota(block.begin(), block.end(), 1);
      trial.step([&] { stream.upload(buffer, block); });
    }
    std::ranges::fill(trial.step([&] { return pool.allocate<int>(64); }), 0);
    check_holds(trial, buffer, counting(64));
  }
  trial.step([&] { pool.trim(); });
  CHECK_EQ(pool.usage().pinned_bytes, 0);
  (void)trial.step([&] { return pool.allocate<int>(1); });
}

/// The memory is unpinned while its copy is still queued.
void pin_own_memory(const Trial& trial) {
  const Stream own = new_stream(trial);
  for (const Stream& stream : {own, trial.step([&] { return Stream::borrow(trial.gpu, own); })}) {
    const auto buffer = upload(trial, counting(8));
    Numbers& back = trial.host_memory->emplace_back(8);
    {
      const auto pinned = trial.step([&] { return Pinned(trial.gpu, back); });
      trial.step([&] { stream.download(pinned, buffer); });
    }
    trial.step([&] { stream.synchronize(); });
    CHECK(back == counting(8));
  }
}

void stage_copies(const Trial& trial) {
  stage_small_copies(trial.gpu);
  const auto first = upload(trial, counting(64));
  const auto second = upload(trial, Numbers(64, 9));
  check_holds(trial, first, counting(64));
  check_holds(trial, second, Numbers(64, 9));
}

void record_and_replay(const Trial& trial) {
  const Kernel put = load(trial, "put");
  const Stream stream = new_stream(trial);
  const Stream side = new_stream(trial);
  const auto out = upload(trial, Numbers(4));
  const Graph graph = trial.step([&] {
    return Graph::record(stream, [&] {
      side.wait(stream);
      stream.fill(out.view(0, 1), 1);
      stream.copy(out.view(1, 1), out.view(0, 1));
      put.launch(on(side), out.view(2), 2);
      put.launch(cover(0, {.stream = stream}), out.view(3), 3);
    });
  });
  trial.step([&] { graph.launch(stream); });
  check_holds(trial, out, {1, 1, 2, 0});
  const Graph borrowed = trial.step([&] { return Graph::borrow(trial.gpu, graph.native_graph()); });
  check_contains(trial.step([&] { return borrowed.dot(); }), {"fill", "copy", "put", "n0 -> n1"});
}

void update_graph(const Trial& trial) {
  const Kernel put = load(trial, "put");
  const Stream stream = new_stream(trial);
  const auto out = upload(trial, Numbers(1));
  const Graph graph = trial.step([&] {
    // Only the graph holds this buffer, and it must do so past the update.
    return Graph::record(stream, [&] { put.launch(on(stream), trial.gpu.allocate<int>(1), 1); });
  });
  trial.step([&] { graph.launch(stream); });
  trial.step([&] { graph.update(0, on(stream), out, 2); });
  trial.step([&] { graph.launch(stream); });
  trial.step([&] { graph.update(0, cover(0), out, 3); });
  trial.step([&] { graph.launch(stream); });
  check_holds(trial, out, {2});
  trial.step([&] { graph.reshape(0, on(stream)); });
  trial.step([&] { graph.launch(stream); });
  check_holds(trial, out, {3});
}

void time_a_kernel(const Trial& trial) {
  const Kernel idle = load(trial, "idle");
  const TimedWork work{.launch = [&](StreamView stream) { idle.launch({.grid = 1, .block = 1, .stream = stream}); }};
  const Timing timing = trial.step([&] { return measure(trial.gpu, work, {.max_samples = 1}); });
  CHECK_EQ(timing.samples_us.size(), 1);
}

}  // namespace

std::span<const Scenario> scenarios() {
  static constexpr auto all = std::to_array<Scenario>({{"open and close", open_and_close},
                                                       {"launch", launch},
                                                       {"use globals", use_globals},
                                                       {"warm up", warm_up},
                                                       {"view and map", view_and_map},
                                                       {"fill", fill},
                                                       {"order streams", order_streams},
                                                       {"reuse pinned blocks", reuse_pinned_blocks},
                                                       {"pin own memory", pin_own_memory},
                                                       {"stage copies", stage_copies},
                                                       {"record and replay", record_and_replay},
                                                       {"update a graph", update_graph},
                                                       {"time a kernel", time_a_kernel}});
  return all;
}

const Image& scenario_kernels() {
  static const Image image = compile(Source::text("faults.cu", R"(
      __device__ int status;
      extern "C" __global__ void put(int* out, int value) { *out = value; }
      extern "C" __global__ void idle() {}
      extern "C" __global__ void allocates(void** out) { *out = malloc(1); })"),
                                     {.targets = {"sm_90"}});
  return image;
}

void reset_stand_in() {
  stand_in::reset();
  stand_in::set_body("put", [](const stand_in::Launch& launch) { *launch.param<int*>(0) = launch.param<int>(1); });
}

std::vector<Words> command_scenarios() {
  return {{"run", "types.cu", "-k", "texel", "--grid", "1", "--block", "1", "layer=i32:2,tex:@x:vec4", "--buffer",
           "x=f32:iota:2x3x4"},
          {"bench", project_file("kernels/vadd.cu"), "n=64", "--timer", "events", "--max-seconds", "0.001"}};
}

CommandOutcome run_on_stand_in(const Words& words, const Words& settings) {
  const Scratch scratch;
  const auto log = scratch.write("calls", "");
  const auto others = detail::environment("LD_LIBRARY_PATH");
  Words environment{"LD_LIBRARY_PATH=" + built_file("tests/stand_in").string() + (others ? ':' + *others : ""),
                    "CUKLOAD_STAND_IN_CALLS=" + log.string()};
  for (const std::string& setting : settings) environment.push_back("CUKLOAD_STAND_IN_" + setting);

  CommandOutcome outcome{run_cukload(words, environment)};
  const std::string lines = detail::read_file(log);
  for (const std::string_view line : detail::split(lines, '\n')) {
    if (!line.empty()) outcome.entry_points.emplace_back(line);
  }
  return outcome;
}

}  // namespace cukload::test
