#include <cukload/cukload.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"

#include <fmt/core.h>

#include <functional>
#include <future>
#include <latch>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::benchmarks {
namespace {

constexpr int requests_in_a_batch = 100;
constexpr int header_count = 20;

/// The host's time for each launch of one batch on each thread, all starting together on an idle GPU.
double seconds_a_launch(const Device& gpu, std::span<const Stream> streams,
                        const std::function<void(const Stream&)>& launch) {
  std::latch ready(std::ssize(streams));
  const auto batch = [&](const Stream& stream) {
    const CurrentContext current(gpu);
    ready.arrive_and_wait();
    return seconds_for([&] {
      for (int i = 0; i < requests_in_a_batch; ++i) launch(stream);
    });
  };
  std::vector<std::future<double>> others;
  for (const Stream& stream : streams.subspan(1)) others.push_back(std::async(std::launch::async, batch, stream));
  double seconds = batch(streams.front());
  for (std::future<double>& other : others) seconds += other.get();
  gpu.synchronize();
  return seconds / static_cast<double>(streams.size() * requests_in_a_batch);
}

}  // namespace

void kernel_cache() {
  const test::Scratch folder;
  std::string code;
  for (int header = 0; header < header_count; ++header) {
    folder.write(fmt::format("{}.h", header), fmt::format("constexpr int constant_{0} = {0};\n", header));
    code += fmt::format("#include \"{}.h\"\n", header);
  }
  code += "template <class T, int N> __global__ void fill(T* out) { *out = N + constant_1; }\n";

  const Device gpu;
  const KernelCache kernels(gpu);
  const Source source = Source::file(folder.write("fill.cu", code));
  const std::string name = instance("fill", type<float>, 4);
  const Kernel held = kernels.get(source, name);
  const auto out = gpu.allocate<float>(1);

  for (const int threads : {1, 16}) {
    std::vector<Stream> streams;
    while (std::ssize(streams) < threads) streams.emplace_back(gpu);
    const auto contender = [&](std::string_view label, std::optional<Target> target, auto kernel) {
      const auto launch = [&, kernel](const Stream& stream) {
        kernel().launch({.grid = 1, .block = 1, .stream = stream}, out);
      };
      return Contender{.label = fmt::format("{} {}: {}", threads, threads == 1 ? "thread" : "threads", label),
                       .sample = [&, launch] { return seconds_a_launch(gpu, streams, launch); },
                       .target = target};
    };
    const std::array contenders{
        contender("a held kernel", {}, [&]() -> const Kernel& { return held; }),
        contender("asking again", threads == 1 ? 1.1 : 1.15, [&] { return kernels.get(source, name); }),
        contender("making the name again too", {},
                  [&] { return kernels.get(source, instance("fill", type<float>, 4)); })};
    print_results(interleave(contenders, threads == 1 ? 501 : 61), nanoseconds);
  }
  if (out.download().front() != 5) throw std::runtime_error("the kernel stored a wrong value");
  print_must_be_zero("misses after the first request", kernels.stats().misses - 1);
}

}  // namespace cukload::benchmarks
