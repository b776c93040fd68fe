#include "runtime/graph/fixture.hpp"

#include <stdexcept>
#include <thread>

namespace cukload::test {
namespace {

TEST_CASE_FIXTURE(WithStreams, "a graph runs only when it is launched, and shows its costs") {
  const auto graph = Graph::record(stream, [&] { add.launch(on(stream), x, 2); });
  CHECK(value_of(x) == 0);
  CHECK(graph.costs().has(Phase::instantiate));
  CHECK(graph.costs().has(Phase::graph_upload));
  CHECK_FALSE(graph.costs().has(Phase::first_launch));
  graph.launch(side);
  graph.launch();
  CHECK(value_of(x) == 4);
  CHECK(graph.costs().has(Phase::first_launch));
  CHECK(graph.kernel(0).native() == add.native());
}

TEST_CASE_FIXTURE(WithStreams, "another thread records on a stream that never joins back") {
  const auto graph = Graph::record(stream, [&] {
    add.launch(on(stream), x, 1);
    side.wait(stream);
    std::jthread([&] { add.launch(on(side), x, 10); }).join();
  });
  CHECK(graph.launch_count() == 2);
  graph.launch(side);
  CHECK(value_of(x) == 11);
}

TEST_CASE_FIXTURE(WithStreams, "another thread may wait and copy while the recording waits for it") {
  const auto graph = Graph::record(stream, [&] {
    add.launch(on(stream), x, 1);
    std::jthread([&] {
      x.upload(std::array{5});
      add.launch(on(side), x, 10);
      CHECK(x.download().at(0) == 15);
      gpu.synchronize();
    }).join();
  });
  graph.launch(stream);
  CHECK(value_of(x) == 16);
}

TEST_CASE_FIXTURE(WithStreams, "work on a stream that hasn't joined runs at once") {
  CHECK(Graph::record(stream, [&] { add.launch(on(side), x, 1); }).launch_count() == 0);
  CHECK(value_of(x) == 1);
}

TEST_CASE_FIXTURE(WithStreams, "an exception leaves every stream usable") {
  const auto work = [&] {
    side.wait(stream);
    add.launch(on(side), zero(), 1);
    throw std::logic_error("mine");
  };
  CHECK_THROWS_AS((void)Graph::record(stream, work), std::logic_error);
  gpu.synchronize();
  CHECK(stand_in::live().allocations == 1);
  add.launch(on(side), x, 1);
  add.launch(on(stream), x, 1);
  CHECK(value_of(x) == 2);
}

TEST_CASE_FIXTURE(WithStreams, "what can't be recorded is refused, and spoils nothing") {
  const auto other = Graph::record(stream, [] {});
  const Event event(gpu);
  const auto refused = [](std::string_view part, const std::function<void()>& call) {
    check_error(ErrorCode::bad_capture, {part}, call);
  };
  refused("default stream", [&] { (void)Graph::record(Stream::borrow(gpu), [] {}); });
  const auto graph = Graph::record(stream, [&] {
    event.record(stream);
    refused("wait for a stream", [&] { stream.synchronize(); });
    refused("is done", [&] { (void)stream.is_done(); });
    refused("wait for an event", [&] { event.synchronize(); });
    refused("outside its recording", [&] { stream.wait(side); });
    refused("inside another", [&] { (void)Graph::record(side, [] {}); });
    refused("launch a graph", [&] { other.launch(stream); });
    refused("while recording", [&] { (void)x.download(); });
    add.launch(on(stream), x, 1);
  });
  refused("Record the event again", [&] { side.wait(event); });
  graph.launch(stream);
  event.record(stream);
  event.synchronize();
  CHECK(value_of(x) == 1);
}

TEST_CASE_FIXTURE(WithStreams, "a recording that the driver gave up says why") {
  cuCtxPushCurrent(gpu.native());
  check_error(ErrorCode::bad_capture, {"finish recording", "spoiled"},
              [&] { (void)Graph::record(stream, [&] { CHECK(cuStreamQuery(stream.native()) != CUDA_SUCCESS); }); });
  cuCtxPopCurrent(nullptr);
  CHECK(stream.is_done());
}

TEST_CASE_FIXTURE(WithStreams, "launches work inside the application's own capture") {
  CUgraph captured = nullptr;
  cuCtxPushCurrent(gpu.native());
  REQUIRE(cuStreamBeginCapture(stream.native(), CU_STREAM_CAPTURE_MODE_GLOBAL) == CUDA_SUCCESS);
  add.launch(on(Stream::borrow(gpu, stream)), x, 3);
  REQUIRE(cuStreamEndCapture(stream.native(), &captured) == CUDA_SUCCESS);
  cuCtxPopCurrent(nullptr);
  {
    const auto graph = Graph::borrow(gpu, captured);
    graph.launch(stream);
    check_contains(graph.dot(), {"add\\ngrid 1, block 1"});
    check_error(ErrorCode::bad_argument, {"borrowed"}, [&] { graph.reshape(0, on({})); });
  }
  CHECK(value_of(x) == 3);
  cuGraphDestroy(captured);
}

TEST_CASE_FIXTURE(WithStreams, "DOT has names, shapes and order") {
  const auto take = gpu.load(graph_kernels()).kernel("geo::take<Span>");
  const auto graph = Graph::record(stream, [&] {
    add.launch({.grid = {4, 2}, .block = 64, .shared_bytes = 1024, .stream = stream}, x, 1);
    take.launch(cover(0, {.stream = stream}), Span{});
  });
  CHECK_EQ(graph.dot(), R"(digraph {
  node [shape=box];
  n0 [label="0: add\ngrid 4x2, block 64, 1 KiB shared"];
  n1 [label="1: geo::take<Span>\nno items"];
  n0 -> n1;
}
)");
}

TEST_CASE_FIXTURE(WithStreams, "a kernel's name can't leave its label in DOT") {
  const std::string hostile = R"(a\"];b[image="/x"]&lt;\N\)";
  const std::string plain(hostile.size(), 'q');
  const Image compiled =
      compile(Source::text("k.cu", "extern \"C\" __global__ void " + plain + "() {}"), {.targets = {"sm_90"}});
  std::string cubin(reinterpret_cast<const char*>(compiled.data().data()), compiled.data().size());
  for (auto at = cubin.find(plain); at != std::string::npos; at = cubin.find(plain)) {
    cubin.replace(at, plain.size(), hostile);
  }
  const auto kernel = gpu.load(Image::bytes("k.cubin", std::as_bytes(std::span(cubin)))).kernel(hostile);
  const auto graph = Graph::record(stream, [&] { kernel.launch(on(stream)); });
  const std::string rest = R"(a\\\"];b[image=\"/x\"]&amp;lt;\\N\\\ngrid 1, block 1"];)";
  check_contains(graph.dot(), {"\n  n0 [label=\"0: " + rest + "\n}"});
  check_contains(Graph::borrow(gpu, graph.native_graph()).dot(), {"\n  n0 [label=\"" + rest + "\n}"});
}

TEST_CASE_FIXTURE(WithStreams, "a failure to instantiate leaks nothing") {
  stand_in::fail_next("cuGraphInstantiateWithFlags", CUDA_ERROR_OUT_OF_MEMORY);
  check_error(ErrorCode::out_of_memory, {"instantiate"},
              [&] { (void)Graph::record(stream, [&] { add.launch(on(stream), zero(), 1); }); });
  gpu.synchronize();
  CHECK(stand_in::live().allocations == 1);
}

}  // namespace
}  // namespace cukload::test
