#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/bare_nvrtc.hpp"
#include "benchmarks/harness/programs.hpp"
#include "benchmarks/harness/report.hpp"
#include "compile/workers/channel.hpp"
#include "compile/workers/child.hpp"
#include "harness/paths.hpp"
#include "support/text.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <stdexcept>
#include <thread>

namespace cukload::benchmarks {
namespace {

constexpr int watched_saves = 15;

void await_passed_round(const detail::Descriptor& output) {
  std::string said;
  while (!detail::contains(said, "Waiting for a save")) {
    std::array<char, 4096> part{};
    const ssize_t count = ::read(output.get(), part.data(), part.size());
    if (count <= 0) throw std::runtime_error("the command ended: " + said);
    said.append(part.data(), static_cast<std::size_t>(count));
  }
  if (!detail::contains(said, "passed  c matches")) throw std::runtime_error("a round didn't pass: " + said);
}

void watch_with_size(const std::string& size) {
  const test::Scratch folder;
  const std::string code = detail::read_file(test::project_file("kernels/vadd.cu"));
  int edits = 0;
  const auto save = [&](const char* name) {
    return folder.write(name, fmt::format("{}\n__device__ int edit = {};\n", code, ++edits));
  };
  const auto command = [&](const std::filesystem::path& file) {
    return detail::Command{
        .words = {test::built_file("bin/cukload"), "run", file, "a=ones:n", "b=ones:n", "n=" + size, "--expect", "c=2"},
        .environment = {"CUKLOAD_CACHE_DIR=" + (folder / "cache").string()}};
  };
  // A context that is open shortens the start of other processes, so the fresh runs come first.
  std::vector<double> fresh;
  while (fresh.size() < 5) fresh.push_back(seconds_to_run(command(save("fresh.cu"))));

  const auto [output, input] = detail::Channel::make_sockets();
  detail::Command watching = command(save("watched.cu"));
  watching.words.emplace_back("--watch");
  const detail::Child child(watching, {.out = input.get(), .err = input.get()}, [] {});
  await_passed_round(output);
  const BareNvrtc nvrtc;
  std::vector<double> bare;
  std::vector<double> watched;
  for (int round = 0; round < watched_saves; ++round) {
    const std::filesystem::path file = save("bare.cu");
    bare.push_back(seconds_for([&] { static_cast<void>(nvrtc.compile(file)); }));
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    watched.push_back(seconds_for([&, &from = output] {
      save("watched.cu");
      await_passed_round(from);
    }));
  }
  const auto print_against = [&](const std::string& label, const std::vector<double>& baseline, double target) {
    const std::vector<Result> results{{.label = label, .seconds = median(baseline), .ratio = 1},
                                      {.label = "--watch, n=" + size,
                                       .seconds = median(watched),
                                       .ratio = median(watched) / median(baseline),
                                       .target = target}};
    print_results(results, milliseconds);
  };
  print_against("a fresh run, n=" + size, fresh, 1.0 / 3);
  print_against("bare NVRTC, already open", bare, 1.5);
}

}  // namespace

void watch_loop() {
  for (const char* size : {"1K", "1M"}) watch_with_size(size);
}

}  // namespace cukload::benchmarks
