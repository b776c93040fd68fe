// Streams, events and graphs, where only the real driver can tell.

#include "gpu/fixture.hpp"
#include "runtime/context.hpp"
#include "support/access.hpp"

#include <chrono>
#include <stdexcept>
#include <thread>

namespace cukload::test {
namespace {

constexpr int graph_items = 1000;

const Module& module() {
  static const Module loaded = gpu().load(Source::text("graph_test.cu", R"(
    __global__ void add(int* x, int amount, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) x[i] += amount;
    }
    __global__ void count_blocks(int* x) {
      if (threadIdx.x == 0) atomicAdd(x, 1);
    }
    __global__ void spin(long long cycles) {
      for (const long long start = clock64(); clock64() - start < cycles;) {}
    })"));
  return loaded;
}

std::vector<int> all(int value) {
  std::vector<int> values(graph_items, value);
  return values;
}

struct WithStreams {
  Kernel add = module().kernel("add");
  Kernel spin = module().kernel("spin");
  Kernel count_blocks = module().kernel("count_blocks");
  Stream stream{gpu()};
  Stream side{gpu()};
  Buffer<int> x = gpu().upload(all(0));
  Buffer<int> y = gpu().upload(all(0));

  void queue_add(const Stream& on, const Buffer<int>& to, int amount) const {
    add.launch(cover(graph_items, {.stream = on}), to, amount, graph_items);
  }
};

TEST_CASE_FIXTURE(WithStreams, "graph: replays see updates in order") {
  const auto graph = Graph::record(stream, [&] { queue_add(stream, x, 1); });
  CHECK(x.download() == all(0));
  graph.launch(stream);
  graph.update(0, cover(graph_items), x, 10, graph_items);
  graph.launch(side);
  graph.update(0, cover(graph_items, 32), y, 7, graph_items);
  graph.launch();
  CHECK(x.download() == all(11));
  CHECK(y.download() == all(7));
}

TEST_CASE_FIXTURE(WithStreams, "graph: branches from two threads, with copies, one never joined back") {
  const auto reply = PinnedPool(gpu()).allocate<int>(graph_items);
  const auto graph = Graph::record(stream, [&] {
    stream.fill(x, 5);
    side.wait(stream);
    std::jthread([&] { CHECK_NOTHROW(queue_add(side, y, 2)); }).join();
    queue_add(stream, x, 1);
    stream.download(reply, x);
  });
  graph.update(0, cover(graph_items), y, 3, graph_items);
  graph.launch(stream);
  stream.synchronize();
  CHECK(std::vector(reply.begin(), reply.end()) == all(6));
  CHECK(y.download() == all(3));
  check_contains(graph.dot(), {"0: add", "1: add", "fill\\n3.9 KiB", "copy\\n3.9 KiB", "->"});
  check_contains(Graph::borrow(gpu(), graph.native_graph()).dot(), {"add(int*, int, int)"});
}

TEST_CASE_FIXTURE(WithStreams, "graph: a launch of no items can be given some, and the reverse") {
  const auto graph = Graph::record(stream, [&] { count_blocks.launch(cover(0, {.stream = stream}), x); });
  graph.launch(stream);
  CHECK(x.download()[0] == 0);
  graph.reshape(0, {.grid = 3, .block = 32});
  graph.launch(stream);
  graph.reshape(0, cover(0));
  graph.launch(stream);
  CHECK(x.download()[0] == 3);
}

TEST_CASE_FIXTURE(WithStreams, "graph: launches with attributes can be reshaped") {
  if (skip_if(gpu().info().arch != "sm_90", "this needs a GPU of sm_90")) return;
  const auto graph = Graph::record(stream, [&] {
    count_blocks.launch({.grid = 2, .block = 32, .stream = stream, .cluster = 2, .priority = -1}, x);
    count_blocks.launch({.grid = 2, .block = 32, .stream = stream, .dependent = true}, x);
    count_blocks.launch({.grid = 2, .block = 32, .stream = stream, .cooperative = true}, x);
  });
  for (std::size_t i = 0; i < 3; ++i) graph.reshape(i, {.grid = 4, .block = 64});
  graph.launch(stream);
  CHECK(x.download()[0] == 12);
  check_contains(graph.dot(), {"cluster 2", "cooperative"});
}

TEST_CASE_FIXTURE(WithStreams, "graph: a failed recording leaves its streams usable") {
  const auto fork = [&] {
    side.wait(stream);
    queue_add(side, x, 100);
  };
  CHECK_THROWS_AS((void)Graph::record(stream,
                                      [&] {
                                        fork();
                                        throw std::logic_error("mine");
                                      }),
                  std::logic_error);
  check_error(ErrorCode::bad_capture, {"spoiled"}, [&] {
    (void)Graph::record(stream, [&] {
      fork();
      const detail::Context::Scope scope(*detail::Access::context(gpu()));
      CHECK(detail::driver().cuStreamSynchronize(stream.native()) != CUDA_SUCCESS);
    });
  });
  queue_add(side, x, 1);
  stream.wait(side);
  queue_add(stream, x, 1);
  CHECK(x.download() == all(2));
}

TEST_CASE_FIXTURE(WithStreams, "graph: loading and dropping while recording spoils nothing") {
  const auto graph = Graph::record(stream, [&] {
    (void)gpu().load(project_file("ptx/vadd.ptx")).kernel("vadd");
    (void)gpu().allocate<int>(graph_items);
    (void)Stream::borrow(gpu(), side);
    gpu().load(module().image()).kernel("add").launch(cover(graph_items, {.stream = stream}), x, 4, graph_items);
  });
  graph.launch(stream);
  CHECK(x.download() == all(4));
}

TEST_CASE_FIXTURE(WithStreams, "graph: an update doesn't wait, and holds a block until its replay has ended") {
  const PinnedPool pool(gpu());
  const auto graph = Graph::record(stream, [&] {
    spin.launch({.grid = 1, .block = 1, .stream = stream}, 600'000'000LL);
    add.launch(cover(graph_items, {.stream = stream}), pool.allocate<int>(graph_items).data(), 1, graph_items);
  });
  REQUIRE(pool.usage().held_bytes != 0);
  graph.launch(side);
  graph.update(1, cover(graph_items), x, 1, graph_items);
  // Long enough for a fence to pass, if nothing held it back.
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  graph.update(1, cover(graph_items), x, 2, graph_items);
  CHECK_FALSE(side.is_done());
  CHECK(pool.usage().held_bytes != 0);
  gpu().synchronize();
  graph.update(1, cover(graph_items), x, 3, graph_items);
  CHECK(pool.usage().held_bytes == 0);
}

TEST_CASE_FIXTURE(WithStreams, "graph: launches inside the application's own capture") {
  const detail::Driver& cuda = detail::driver();
  const Kernel never_launched = gpu().load(module().image()).kernel("add");
  const detail::Context::Scope scope(*detail::Access::context(gpu()));
  CUgraph captured = nullptr;
  REQUIRE(cuda.cuStreamBeginCapture_v2(stream.native(), CU_STREAM_CAPTURE_MODE_GLOBAL) == CUDA_SUCCESS);
  CHECK_NOTHROW(
      never_launched.launch(cover(graph_items, {.stream = Stream::borrow(gpu(), stream)}), x, 9, graph_items));
  REQUIRE(cuda.cuStreamEndCapture(stream.native(), &captured) == CUDA_SUCCESS);
  Graph::borrow(gpu(), captured).launch(stream);
  CHECK(x.download() == all(9));
  cuda.cuGraphDestroy(captured);
}

TEST_CASE_FIXTURE(WithStreams, "graph: events order streams and keep time") {
  const Event start(gpu(), {.timing = true});
  const Event end(gpu(), {.timing = true, .sleep = true});
  start.record(stream);
  spin.launch({.grid = 1, .block = 1, .stream = stream}, 10'000'000LL);
  stream.fill(x, 3);
  end.record(stream);
  side.wait(end);
  queue_add(side, x, 1);
  CHECK(end.ms_since(start) > 0);
  CHECK(end.is_done());
  CHECK(x.download() == all(4));
}

}  // namespace
}  // namespace cukload::test
