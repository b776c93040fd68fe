#include <cukload/cukload.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/programs.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"
#include "runtime/driver.hpp"

#include <fmt/core.h>

#include <array>
#include <sstream>

namespace cukload::benchmarks {
namespace {

constexpr const char* first_launch = "--first-launch";
constexpr int later_launches = 100;
constexpr int warm_processes = 20;
constexpr int bare_processes = 3;

struct Launches {
  std::vector<double> first{};
  std::vector<double> later{};
};

Launches in_new_processes(const char* kernel, const char* way, int processes) {
  Launches launches;
  for (int process = 0; process < processes; ++process) {
    std::istringstream times(run_checked({.words = {this_program(), first_launch, kernel, way}}).out);
    times >> launches.first.emplace_back();
    for (double seconds = 0; times >> seconds;) launches.later.push_back(seconds);
  }
  return launches;
}

}  // namespace

bool serve_first_launch(std::span<const std::string_view> words) {
  if (words.size() != 3 || words[0] != first_launch) return false;
  const Device gpu;
  const Kernel kernel = gpu.load(test::project_file("tests/gpu/warm_up.cu")).kernel(words[1]);
  const Stream stream(gpu);
  const auto runs = gpu.upload(std::array{0});
  const detail::Driver& cuda = detail::driver();
  cuda.check(cuda.cuCtxPushCurrent_v2(gpu.native()), "make the context current");

  const std::function<void()> checked = [&] {
    kernel.launch({.grid = 1, .block = 1, .stream = stream}, runs, 1);
    stream.synchronize();
  };
  const std::function<void()> bare = [&] {
    CUdeviceptr address = runs.native();
    int index = 1;
    std::array<void*, 2> arguments{&address, &index};
    cuda.check(cuda.cuLaunchKernel(kernel.native(), 1, 1, 1, 1, 1, 1, 0, stream.native(), arguments.data(), nullptr),
               "launch");
    cuda.check(cuda.cuStreamSynchronize(stream.native()), "wait");
  };
  const bool is_warm = words[2] == "warm";
  if (is_warm) kernel.warm_up();
  std::array<double, 1 + later_launches> times{};
  for (double& seconds : times) seconds = seconds_for(is_warm ? checked : bare);
  if (runs.download().at(0) != 1 + later_launches) throw std::runtime_error("the kernel's count of its runs is wrong");
  for (const double seconds : times) fmt::print("{}\n", seconds);
  return true;
}

void warm_up() {
  for (const auto& [kernel, about] : {std::pair{"prints", "printf"}, std::pair{"deep", "32 KB of stack"}}) {
    const Launches warm = in_new_processes(kernel, "warm", warm_processes);
    const Launches bare = in_new_processes(kernel, "bare", bare_processes);
    const Result later = summarize(fmt::format("{}: a later launch and wait", about), warm.later);
    const std::array results{later, summarize("the first, after warm_up()", warm.first, later, at_most(4)),
                             summarize("a later one, on the bare driver", bare.later, later),
                             summarize("the first, on the bare driver", bare.first, later)};
    print_percentiles(results, microseconds);
  }
}

}  // namespace cukload::benchmarks
