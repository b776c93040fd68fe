#include "runtime/graph/fixture.hpp"

namespace cukload::test {
namespace {

TEST_CASE_FIXTURE(WithStreams, "a stream waits for another, or for an event, and the host doesn't") {
  const Event event(gpu);
  stand_in::hold(stream.native());
  add.launch(on(stream), x, 1);
  event.record(stream);
  SUBCASE("a stream") { side.wait(stream); }
  SUBCASE("an event") { side.wait(event); }
  CHECK_FALSE(side.is_done());
  CHECK_FALSE(event.is_done());
  stand_in::release(stream.native());
  CHECK(side.is_done());
  CHECK(event.is_done());
}

TEST_CASE_FIXTURE(WithStreams, "only events that keep time can be timed") {
  const Event plain(gpu);
  const Event start(gpu, {.timing = true});
  const Event end(gpu, {.timing = true});
  check_error(ErrorCode::bad_option, {"earlier", ".timing = true"}, [&] { (void)end.ms_since(plain); });
  start.record(stream);
  end.record(stream);
  CHECK(Event::borrow(gpu, end.native()).ms_since(start) >= 0);
}

TEST_CASE_FIXTURE(WithStreams, "only what belongs to the context is borrowed") {
  CHECK(Stream::borrow(gpu, stream).native() == stream.native());
  check_error(ErrorCode::bad_argument, {"device 1", "another context"},
              [&] { (void)Stream::borrow(Device(1), stream); });
  check_error(ErrorCode::bad_option, {"null event"}, [&] { (void)Event::borrow(gpu, nullptr); });
  check_error(ErrorCode::bad_option, {"null graph"}, [&] { (void)Graph::borrow(gpu, nullptr); });
}

TEST_CASE_FIXTURE(WithStreams, "the first wait after a launch is in the costs") {
  const Event event(gpu);
  stream.synchronize();
  CHECK_FALSE(gpu.costs().has(Phase::first_wait));
  add.launch(on(stream), x, 1);
  event.record(stream);
  SUBCASE("for a stream") { stream.synchronize(); }
  SUBCASE("for an event") { event.synchronize(); }
  CHECK(gpu.costs().has(Phase::first_wait));
}

}  // namespace
}  // namespace cukload::test
