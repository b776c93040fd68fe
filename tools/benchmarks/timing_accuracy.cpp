#include <cukload/cukload.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/programs.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"
#include "measure/activity.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace cukload::benchmarks {
namespace {

constexpr double allowed_share = 0.03;
constexpr double allowed_us = 0.5;
constexpr double allowed_disagreement = 0.02;

constexpr const char* empty_source = "__global__ void empty() {}\n";

constexpr const char* clocks_source = R"(
__device__ long long global_time() {
  long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}
__global__ void read_clocks(float* step_ns, float* cycles_per_ns) {
  const long long first_time = global_time(), first_cycle = clock64();
  long long now = first_time, step = 1 << 30;
  while (now - first_time < 20000000) {
    const long long next = global_time();
    if (next != now) step = min(step, next - now);
    now = next;
  }
  *cycles_per_ns = float(clock64() - first_cycle) / float(now - first_time);
  *step_ns = step;
})";

/// What kernels/spin.cu takes: the SM's clock rate, or 0 if the global timer is fine enough.
float spin_rate(const Device& device) {
  const auto found = device.allocate<float>(2);
  device.load(Source::text("clocks.cu", clocks_source))
      .kernel("read_clocks")
      .launch({.grid = 1, .block = 1}, found, found.view(1));
  const std::vector<float> clocks = found.download();
  fmt::print("  the global timer moves in steps of {} ns, and the SM runs at {:.3f} GHz\n", clocks[0], clocks[1]);
  return clocks[0] <= 64 ? 0 : clocks[1];
}

/// One way to read a median, in microseconds.
struct Reader {
  std::string name;
  std::function<double()> empty;
  std::function<double(long long nanoseconds)> spin;
};

double bench(const std::string& timer, const std::filesystem::path& file, const std::vector<std::string>& arguments) {
  detail::Command command{.words = {test::built_file("bin/cukload").string(), "bench", file.string(), "--grid", "1",
                                    "--block", "1", "--timer", timer, "--json"}};
  command.words.insert(command.words.end(), arguments.begin(), arguments.end());
  return nlohmann::json::parse(run_checked(command).out).at("kernel_us").at("p50").get<double>();
}

Reader command_reader(const std::string& timer, const std::filesystem::path& empty_file, float rate) {
  return {.name = "bench --timer " + timer,
          .empty = [=] { return bench(timer, empty_file, {}); },
          .spin =
              [=](long long nanoseconds) {
                return bench(timer, test::project_file("kernels/spin.cu"),
                             {fmt::format("nanoseconds={}", nanoseconds), fmt::format("cycles_per_ns={}", rate)});
              }};
}

template <class... Args>
double measure_launch(const Device& device, const Kernel& kernel, Args... args) {
  const auto launch = [&](StreamView stream) { kernel.launch({.grid = 1, .block = 1, .stream = stream}, args...); };
  return measure(device, {.launch = launch}).us.p50;
}

Reader library_reader(const Device& device, const std::filesystem::path& empty_file, float rate) {
  const Kernel empty = device.load(empty_file).kernel("empty");
  const Kernel spin = device.load(test::project_file("kernels/spin.cu")).kernel("spin");
  return {.name = "measure()",
          .empty = [=] { return measure_launch(device, empty); },
          .spin = [=](long long nanoseconds) { return measure_launch(device, spin, nanoseconds, rate); }};
}

std::string_view verdict(bool met) { return met ? "met" : "MISSED"; }

void print_reader(const Reader& reader) {
  const double empty_us = reader.empty();
  print_time(reader.name + ", an empty kernel", empty_us / 1e6, microseconds, "any kernel's start and end");
  for (const long long nanoseconds : {2'000LL, 50'000LL, 5'000'000LL}) {
    const double spin_us = static_cast<double>(nanoseconds) / 1e3;
    const double first = reader.spin(nanoseconds);
    const double second = reader.spin(nanoseconds);
    const double allowed = std::max(allowed_us, allowed_share * spin_us);
    const double error = first - spin_us;
    print_time(fmt::format("{}, a spin of {} us", reader.name, spin_us), first / 1e6, microseconds,
               fmt::format("{:+.2f} us from the spin: {}; {:+.2f} us from that and an empty kernel: {}; target {} us",
                           error, verdict(std::abs(error) <= allowed), error - empty_us,
                           verdict(std::abs(error - empty_us) <= allowed), allowed));
    const double disagreement = std::abs((second / first) - 1);
    std::string remark = fmt::format("{:.2f}% apart", disagreement * 100);
    if (spin_us >= 50) remark += fmt::format("   target 2%: {}", verdict(disagreement <= allowed_disagreement));
    print_time("  a second run", second / 1e6, microseconds, remark);
  }
}

}  // namespace

void timing_accuracy() {
  const Device device;
  const test::Scratch folder;
  const std::filesystem::path empty_file = folder.write("empty.cu", empty_source);
  const float rate = spin_rate(device);
  print_reader(library_reader(device, empty_file, rate));
  print_reader(command_reader("events", empty_file, rate));
  if (const detail::ActivitySupport cupti = detail::probe_activity(); cupti.available) {
    print_reader(command_reader("cupti", empty_file, rate));
  } else {
    print_skipped("bench --timer cupti", cupti.reason);
  }
}

}  // namespace cukload::benchmarks
