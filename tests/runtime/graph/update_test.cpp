#include "runtime/graph/fixture.hpp"

#include <thread>

namespace cukload::test {
namespace {

struct WithGraph : WithStreams {
  Graph graph = Graph::record(stream, [this] { add.launch(on(stream), x, 1); });
};

TEST_CASE_FIXTURE(WithGraph, "queued replays keep the old arguments") {
  graph.launch(stream);
  graph.update(0, on({}), x, 10);
  graph.launch(stream);
  graph.reshape(0, cover(1000, 128));
  graph.launch(stream);
  CHECK(value_of(x) == 21);
  CHECK(stand_in::record().launches.back().grid[0] == 8);
  CHECK(graph.config(0).grid == Dim3(8));
}

TEST_CASE_FIXTURE(WithGraph, "a refused update changes nothing") {
  check_error(ErrorCode::bad_argument, {"no launch 1"}, [&] { graph.update(1, on({}), x, 5); });
  check_error(ErrorCode::bad_argument, {"2 arguments"}, [&] { graph.update(0, on({}), x); });
  check_error(ErrorCode::bad_launch, {}, [&] { graph.update(0, {.grid = 1, .block = 2048}, x, 5); });
  check_error(ErrorCode::bad_launch, {"cluster", "record the graph again"},
              [&] { graph.update(0, {.grid = 2, .block = 1, .cluster = 2}, x, 5); });
  stand_in::fail_next("cuGraphKernelNodeSetParams", CUDA_ERROR_INVALID_VALUE);
  check_error(ErrorCode::driver, {"update add"}, [&] { graph.update(0, on({}), x, 5); });
  graph.launch(stream);
  CHECK(value_of(x) == 1);
}

TEST_CASE_FIXTURE(WithStreams, "a launch of no items keeps its number") {
  const auto graph = Graph::record(stream, [&] {
    add.launch(cover(0, {.stream = stream}), x, 1);
    add.launch(on(stream), x, 10);
  });
  graph.update(0, graph.config(0), x, 2);
  graph.launch(stream);
  CHECK(value_of(x) == 10);
  graph.reshape(0, cover(1));
  graph.reshape(1, cover(0));
  graph.launch(stream);
  CHECK(value_of(x) == 12);
}

TEST_CASE_FIXTURE(WithStreams, "a graph keeps its kernels, and buffers however they are passed") {
  {
    const auto graph = Graph::record(stream, [&] {
      add.launch(on(stream), zero(), 1);
      add.launch(on(stream), gpu.allocate<int>(8).data() + 7, 1);
      add.launch(on(stream), zero().native(), 1);
      gpu.load(graph_kernels()).kernel("geo::take<Span>").launch(on(stream), Span{1, zero().data()});
    });
    gpu.synchronize();
    CHECK(stand_in::live().allocations == 5);
    CHECK(stand_in::live().modules == 2);
    graph.launch(side);
  }
  CHECK(stand_in::queued(side.native()) == 0);
  gpu.synchronize();
  CHECK(stand_in::live().allocations == 1);
  CHECK(stand_in::live().modules == 1);
}

TEST_CASE_FIXTURE(WithStreams, "a graph keeps what its copies use") {
  const PinnedPool pool(gpu);
  {
    const auto graph = Graph::record(stream, [&] {
      const auto request = pool.allocate<int>(1);
      request[0] = 7;
      const auto between = zero();
      stream.upload(between, request);
      stream.copy(x, between);
    });
    CHECK(pool.usage().held_bytes != 0);
    CHECK(stand_in::live().allocations == 2);
    check_contains(graph.dot(), {"copy\\n4 bytes"});
    graph.launch(side);
  }
  CHECK(pool.usage().held_bytes == 0);
  CHECK(value_of(x) == 7);
}

TEST_CASE_FIXTURE(WithGraph, "a replaced buffer is held until its replay has ended, and no longer") {
  const auto live = [&] {
    stream.synchronize();
    return stand_in::live().allocations;
  };
  int* first = nullptr;  // NOLINT(misc-const-correctness): the kernel writes through it.
  {
    const auto buffer = stream.allocate<int>(1);
    first = buffer.data();
    graph.update(0, on({}), buffer, 1);
  }
  stand_in::hold(side.native());
  graph.launch(side);
  graph.update(0, on({}), first, 2);
  for (int i = 0; i < 50; ++i) graph.update(0, on({}), stream.allocate<int>(1), 1);
  graph.update(0, on({}), x, 1);
  CHECK(live() == 2);
  CHECK(stand_in::live().events == 1);
  stand_in::release(side.native());
  graph.update(0, on({}), x, 1);
  CHECK(live() == 1);
}

TEST_CASE_FIXTURE(WithGraph, "threads update and launch one graph") {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&] {
      const Stream own(gpu);
      for (int i = 0; i < 25; ++i) {
        graph.update(0, {.grid = i + 1, .block = 1}, x, 1);
        graph.launch(own);
      }
    });
  }
  threads.clear();
  CHECK(value_of(x) == 100);
}

TEST_CASE_FIXTURE(WithGraph, "a fault in a replay names the graph's kernel") {
  graph.launch(stream);
  stand_in::fault(gpu.native(), CUDA_ERROR_LAUNCH_FAILED);
  check_error(ErrorCode::kernel_fault, {"add in a graph"}, [&] { stream.synchronize(); });
}

}  // namespace
}  // namespace cukload::test
