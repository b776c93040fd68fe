#include "runtime/graph/fixture.hpp"

#include "support/text.hpp"

namespace cukload::test {

LeakCheck::~LeakCheck() {
  CHECK_EQ(detail::join(stand_in::record().misuses, "; "), "");
  const stand_in::Live live = stand_in::live();
  CHECK_EQ(live.primary_retains, 0);
  CHECK_EQ(live.streams, 0);
  CHECK_EQ(live.events, 0);
  CHECK_EQ(live.graphs, 0);
  CHECK(stand_in::context_stack().empty());
}

const Image& graph_kernels() {
  static const Image image = compile(Source::text("graphs.cu", R"(
    struct Span { long long count; int* data; };
    extern "C" __global__ void add(int* x, int amount) { *x += amount; }
    namespace geo { template <class T> __global__ void take(T value) {} })"),
                                     {.targets = {"sm_90"}, .instantiate = {"geo::take<Span>"}});
  return image;
}

WithStreams::WithStreams() {
  stand_in::set_body("add", [](const stand_in::Launch& launch) { *launch.param<int*>(0) += launch.param<int>(1); });
}

}  // namespace cukload::test
