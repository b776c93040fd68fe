#include <cukload/binary.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/programs.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"
#include "image/binary/read_members.hpp"
#include "inspect/cuda_programs.hpp"
#include "support/text.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <future>
#include <numeric>
#include <stdexcept>

namespace cukload::benchmarks {
namespace {

constexpr double most_heap_bytes = 300e6;

void list_kernels(const std::filesystem::path& library) {
  const Binary binary = Binary::file(library);
  std::vector<std::size_t> members(binary.members().size());
  std::iota(members.begin(), members.end(), 0);
  std::size_t kernels = 0;
  detail::read_members(binary, members,
                       [&](std::size_t, const MemberContents& held) { kernels += held.kernels.size(); });
  if (kernels == 0) throw std::runtime_error("no kernels were found in " + library.string());
}

/// The listings are hundreds of megabytes, so they go nowhere.
pid_t start_quietly(const detail::Command& command) {
  return detail::start_process(command, {}, detail::ProcessGroup::callers);
}

void await_success(pid_t process, const detail::Command& command) {
  int status = 0;
  if (::waitpid(process, &status, 0) == process && status == 0) return;
  throw std::runtime_error(fmt::format("{} failed with status {}", detail::join(command.words, " "), status));
}

double seconds_quietly(const detail::Command& command) {
  return seconds_for([&] { await_success(start_quietly(command), command); });
}

/// The most that `measure` gave, asked every millisecond while `work` ran.
std::size_t peak_during(const std::function<void()>& work, const std::function<std::size_t()>& measure) {
  std::future<void> done = std::async(std::launch::async, work);
  std::size_t peak = 0;
  while (done.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) peak = std::max(peak, measure());
  done.get();
  return peak;
}

std::size_t own_heap() {
  const struct mallinfo2 heap = ::mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

/// A process's resident memory that isn't a mapped file. 0 where the system doesn't tell.
std::size_t heap_of(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  std::size_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "RssAnon:") status >> kibibytes;
  }
  return kibibytes * 1024;
}

void print_heap(const std::string& label, std::size_t bytes) {
  if (bytes == 0) {
    print_skipped(label, "this system doesn't report it");
    return;
  }
  const auto peak = static_cast<double>(bytes);
  fmt::print("  {}: {:.0f} MB; target under {:.0f} MB: {}\n", label, peak / 1e6, most_heap_bytes / 1e6,
             peak < most_heap_bytes ? "met" : "MISSED");
}

detail::Command inspect(const std::filesystem::path& library) {
  return {.words = {test::built_file("bin/cukload"), "inspect", library}};
}

void print_heaps(const std::filesystem::path& library) {
  const std::string name = library.filename();
  print_heap(name + ", peak heap of the library", peak_during([&] { list_kernels(library); }, own_heap));
  const pid_t process = start_quietly(inspect(library));
  print_heap(name + ", peak heap of cukload inspect",
             peak_during([&] { await_success(process, inspect(library)); }, [&] { return heap_of(process); }));
}

void compare_times(const std::filesystem::path& library) {
  constexpr int rounds = 3;
  const auto cuobjdump = detail::find_cuda_program("cuobjdump");
  if (!cuobjdump) {
    print_skipped("cuobjdump -res-usage", "it isn't installed");
    return;
  }
  const std::vector<Contender> contenders{
      {.label = "cuobjdump -res-usage",
       .sample = [&] { return seconds_quietly({.words = {*cuobjdump, "-res-usage", library}}); }},
      {.label = "cukload inspect", .sample = [&] { return seconds_quietly(inspect(library)); }, .target = 0.5},
      {.label = "the library, every member",
       .sample = [&] { return seconds_for([&] { list_kernels(library); }); },
       .target = 0.5}};
  print_results(interleave(contenders, rounds), milliseconds);
}

/// A wheel has only the name with the version.
std::optional<std::filesystem::path> toolkit_library(const std::string& name) {
  for (const char* folder : {"lib64", "lib"}) {
    std::error_code missing;
    for (const auto& file :
         std::filesystem::directory_iterator(test::nvcc().parent_path().parent_path() / folder, missing)) {
      if (file.path().filename().native().starts_with(name)) return file.path();
    }
  }
  print_skipped(name, "the toolkit lacks it");
  return std::nullopt;
}

}  // namespace

void library_listing() {
  if (const auto library = toolkit_library("libcusparse.so")) {
    compare_times(*library);
    print_heaps(*library);
  }
  if (const auto library = toolkit_library("libcublasLt.so")) print_heaps(*library);
}

}  // namespace cukload::benchmarks
