#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/measure.hpp"
#include "compile/cache/cache.hpp"
#include "harness/paths.hpp"
#include "source/device_source.hpp"
#include "support/os/process.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

namespace cukload::benchmarks {
namespace {

namespace fs = std::filesystem;

constexpr int scaling_rounds = 3;
/// Tenfold, and half as much again for data that no longer fits the processor's caches.
constexpr double most_growth = 15;

struct Usage {
  double seconds = 0;
  double bytes = 0;
};

/// Runs `work` in a child, which is small because this process does nothing itself. Its own children count too.
Usage usage_of(const std::function<void()>& work) {
  std::fflush(stdout);
  const pid_t child = ::fork();
  if (child == 0) {
    try {
      work();
    } catch (const std::exception& error) {
      std::fputs(error.what(), stderr);
      ::_exit(1);
    }
    ::_exit(0);
  }
  int status = 0;
  rusage used{};
  if (::wait4(child, &status, 0, &used) != child || status != 0) throw std::runtime_error("a measured step failed");
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-union-access): glibc declares it so.
  return {.seconds = seconds(used.ru_utime) + seconds(used.ru_stime),
          .bytes = 1024 * static_cast<double>(used.ru_maxrss)};
}

/// `work` is given 0 for the usual size, and 1 for ten times that.
void compare_sizes(std::string_view label, const std::function<void(std::size_t)>& work) {
  std::array<std::vector<double>, 2> seconds;
  std::array<double, 2> bytes{};
  for (int round = 0; round < scaling_rounds; ++round) {
    for (const std::size_t size : {0U, 1U}) {
      const Usage usage = usage_of([&] { work(size); });
      seconds.at(size).push_back(usage.seconds);
      bytes.at(size) = std::max(bytes.at(size), usage.bytes);
    }
  }
  const double time_growth = median(seconds[1]) / median(seconds[0]);
  const double memory_growth = bytes[1] / bytes[0];
  fmt::print("  {:<40} {:6.1f} -> {:6.1f} ms {:5.1f} x   {:4.0f} -> {:4.0f} MB {:5.1f} x   at most {} x: {}\n", label,
             1e3 * median(seconds[0]), 1e3 * median(seconds[1]), time_growth, bytes[0] / 1e6, bytes[1] / 1e6,
             memory_growth, most_growth, std::max(time_growth, memory_growth) <= most_growth ? "met" : "MISSED");
}

void run_command(std::vector<std::string> words, int expected_status) {
  words.insert(words.begin(), test::built_file("bin/cukload"));
  const pid_t process = detail::start_process({.words = words, .environment = {"CUDA_VISIBLE_DEVICES=-1"}}, {},
                                              detail::ProcessGroup::callers);
  int status = 0;
  if (::waitpid(process, &status, 0) != process || !WIFEXITED(status) || WEXITSTATUS(status) != expected_status) {
    throw std::runtime_error(fmt::format("cukload {} ended with status {}", words[1], status));
  }
}

/// `count` copies of `part`, each with its number for `@`.
std::string numbered(std::string_view part, std::size_t count) {
  std::string text;
  for (std::size_t number = 0; number < count; ++number) {
    const std::string digits = fmt::format("{:05}", number);
    for (const char c : part) text += c == '@' ? digits : std::string_view(&c, 1);
  }
  return text;
}

void images() {
  const test::Scratch scratch;
  const std::array files{scratch / "usual.cubin", scratch / "large.cubin"};
  for (const std::size_t size : {0U, 1U}) {
    usage_of([&] {
      const std::string kernels =
          numbered(".visible .entry _ZN3geo11scale_@IfEEvPT_(.param .u64 out) { ret; }\n", size == 0 ? 1'000 : 10'000);
      const fs::path ptx = scratch.write("k.ptx", ".version 8.0\n.target sm_90\n.address_size 64\n" + kernels);
      run_command({"compile", ptx, "-o", files.at(size), "--no-cache"}, 0);
    });
  }
  fmt::print(" a cubin of 1,000 and of 10,000 kernels\n");
  const auto command = [&](std::string_view label, const std::vector<std::string>& rest, int status) {
    compare_sizes(label, [&](std::size_t size) {
      std::vector<std::string> words = rest;
      words.push_back(files.at(size));
      run_command(words, status);
    });
  };
  command("inspect", {"inspect"}, 0);
  command("inspect --json", {"inspect", "--json"}, 0);
  command("run --dry-run", {"run", "--dry-run", "-k", "scale_00999"}, 0);
  command("run, with a misspelt name", {"run", "--dry-run", "-k", "scael_00999"}, 2);
  command("run, with no name", {"run", "--dry-run"}, 2);
}

/// Each part has ten lines.
void source(std::string_view label, std::string_view part) {
  compare_sizes(label, [&](std::size_t size) {
    const std::string code = "template <class T> __global__ void fill(T* out) {}\nint main() {}\n" +
                             numbered(part, size == 0 ? 1'000 : 10'000);
    const detail::SourceTree tree = detail::scan_includes(Source::text("large.cu", code), {});
    const detail::HostEnvironment host({.cuda_version = 13000, .arch = 90, .standard = "c++17"});
    const detail::DeviceSource device(tree, host, {}, {});
    if (device.text(false).files.empty() || device.notes().empty() || !device.differences(false).empty()) {
      throw std::runtime_error("the source was misread");
    }
  });
}

void sources() {
  fmt::print(" a source of 10,000 and of 100,000 lines, up to the compiler\n");
  source("kernels, macros and host code", R"(#define TILE_@ 32
#if TILE_@ > 16
__global__ void scale_@(float* x, int n) {
  if (threadIdx.x < n) x[threadIdx.x] *= TILE_@;
}
#endif
void run_@(float* x) {
  scale_@<<<1, TILE_@>>>(x, 4);
  fill<<<1, 1>>>(x);
}
)");
  source("the same names in each namespace", R"(namespace v@ {
struct Params { float scale; int count() const; };
int Params::count() const { return 1; }
inline Params operator+(Params a, Params b) { return a; }
struct Unused {};
inline bool operator==(Unused a, Unused b) { return true; }
__device__ int helper(int x);
template <class T> __global__ void scale(T* x, Params p) { x[helper(0)] *= p.scale; }
void run(float* x) { scale<<<1, 1>>>(x, Params{}); }
}
)");
}

void caches() {
  const test::Scratch scratch;
  const auto settings = [&](std::size_t size) {
    return detail::CacheSettings{.folder = scratch / std::to_string(size)};
  };
  const auto key = [](std::size_t number) {
    return detail::CacheKey{.subject = "k.cu", .facts = {{.label = "the source", .value = std::to_string(number)}}};
  };
  const auto any = [](std::string_view /*payload*/) { return true; };
  fmt::print(" a cache of 5,000 and of 50,000 entries\n");
  compare_sizes("storing them all", [&](std::size_t size) {
    detail::Cache cache(settings(size));
    cache.clear();
    for (std::size_t number = 0; number < (size == 0 ? 5'000U : 50'000U); ++number) cache.store(key(number), "code");
  });
  compare_sizes("a hit", [&](std::size_t size) {
    if (!detail::Cache(settings(size)).find(key(7), any)) throw std::runtime_error("the cache missed");
  });
  compare_sizes("explaining a miss", [&](std::size_t size) {
    if (detail::Cache(settings(size)).why_missed(key(50'000)).empty()) throw std::runtime_error("no reason was given");
  });
  compare_sizes("pruning", [&](std::size_t size) { detail::Cache(settings(size)).prune(); });
}

}  // namespace

void scaling() {
  images();
  sources();
  caches();
}

}  // namespace cukload::benchmarks
