#include "compile/workers/fixture.hpp"

#include "support/os/file.hpp"
#include "support/text.hpp"

#include <unistd.h>

#include <filesystem>
#include <utility>

namespace cukload::test {
namespace {

struct ProcessStatus {
  char state = 'X';
  pid_t parent = 0;
  long ticks = 0;
};

ProcessStatus status_of(pid_t process) {
  try {
    const std::string text = detail::read_file("/proc/" + std::to_string(process) + "/stat");
    const auto words = detail::split(std::string_view(text).substr(text.rfind(')') + 2), ' ');
    const auto number = [&](std::size_t index) { return std::stol(std::string(words.at(index))); };
    return {.state = words.at(0).front(), .parent = static_cast<pid_t>(number(1)), .ticks = number(11) + number(12)};
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace

detail::NvrtcJob job_for(std::string code) {
  detail::NvrtcJob job{
      .name = "k.cu", .code = std::move(code), .options = {"--gpu-architecture=sm_90"}, .is_self_contained = true};
  for (const auto& folder : toolkit().include_dirs) job.options.push_back("--include-path=" + folder.string());
  return job;
}

detail::NvrtcJob small_job() {
  detail::NvrtcJob job = job_for("template <int N> __global__ void fill(int* out) { int unused; *out = N; }");
  job.name_expressions = {"fill<7>"};
  return job;
}

detail::NvrtcJob endless_job() {
  detail::NvrtcJob job = job_for("#include <40>\n");
  job.headers.push_back({.name = "0", .code = "#if 0\n" + std::string(100'000, '\n') + "#endif\n"});
  for (int level = 1; level <= 40; ++level) {
    const std::string include = "#include <" + std::to_string(level - 1) + ">\n";
    job.headers.push_back({.name = std::to_string(level), .code = include + include});
  }
  job.headers.front().code += "#undef X\n";  // Without it, the header would look guarded and be skipped.
  return job;
}

detail::NvrtcResult run(detail::Dispatcher& engine, const detail::NvrtcJob& job, Place place) {
  return engine.run(job, place, detail::Stop());
}

void check_same(const detail::NvrtcResult& got, const detail::NvrtcResult& expected) {
  CHECK(got.succeeded == expected.succeeded);
  CHECK(got.log == expected.log);
  CHECK((got.output == expected.output));
  CHECK(got.lowered_names == expected.lowered_names);
}

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const std::string name = entry.path().filename();
    if (detail::is_digit(name.front()) && status_of(std::stoi(name)).parent == parent) {
      children.push_back(std::stoi(name));
    }
  }
  return children;
}

pid_t only_child() {
  std::vector<pid_t> children;
  REQUIRE(eventually([&] {
    children = children_of(::getpid());
    return children.size() == 1;
  }));
  return children.front();
}

bool has_ended(pid_t process) {
  const char state = status_of(process).state;
  return state == 'X' || state == 'Z';
}

void await_work(pid_t process) {
  const long before = status_of(process).ticks;
  CHECK(eventually([&] { return status_of(process).ticks >= before + 5; }));
}

bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 6000; ++tries) {
    if (condition()) return true;
    ::usleep(10'000);
  }
  return false;
}

}  // namespace cukload::test
