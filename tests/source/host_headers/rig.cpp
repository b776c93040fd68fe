#include "source/host_headers/rig.hpp"

#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "source/host_headers/catalogue.hpp"
#include "source/host_headers/respelling.hpp"
#include "support/os/file.hpp"
#include "support/os/process.hpp"

namespace cukload::test {
namespace {

using namespace detail;

const Toolkit& toolkit() {
  static const Toolkit found = find_toolkit({});
  return found;
}

const Nvrtc& nvrtc() {
  static const Nvrtc opened{toolkit()};
  return opened;
}

}  // namespace

const HostEnvironment& host() {
  static const HostEnvironment environment{
      {.toolkit_dirs = toolkit().include_dirs, .cuda_version = nvrtc().version(), .arch = 90, .standard = "c++17"}};
  return environment;
}

NvrtcResult with_nvrtc(std::string_view source, const std::vector<std::string>& options,
                       const std::unordered_set<std::string_view>& own_types) {
  NvrtcJob job{.name = "file.cu", .options = options, .output = NvrtcJob::Output::ptx};
  std::unordered_set<std::string_view> words;
  std::vector<std::string> included;
  for (const std::string_view line : split(source, '\n')) {
    std::string text{line};
    if (line.starts_with("#include <")) {
      included.emplace_back(line.substr(10, line.size() - 11));
      const HeaderRole role = host().role(included.back());
      const auto own_name = host().private_name(included.back());
      if (role == HeaderRole::stand_in && own_name) text = "#include <" + *own_name + '>';
      if (role >= HeaderRole::host_only) text.clear();
    } else {
      for_each_word(line, [&](std::string_view word) {
        words.insert(word);
        text.replace(static_cast<std::size_t>(word.data() - line.data()), word.size(),
                     respelled_name(word).value_or(word));
      });
    }
    job.code += text + '\n';
  }
  const HostEnvironment::StandInFiles supply = host().stand_ins_for(words, included, own_types);
  for (const NamedText& header : supply.headers) job.headers.push_back({header.name, header.text});
  job.headers.push_back({"prelude", supply.prelude + '\n'});
  job.options.insert(job.options.end(), {"--pre-include=prelude", "-arch=compute_90"});
  for (const auto& dir : toolkit().include_dirs) job.options.push_back("-I" + dir.string());
  return nvrtc().run(job);
}

std::string with_nvcc(std::string_view source, const std::vector<std::string>& options) {
  const Scratch scratch;
  Command command{.words = {nvcc().string(), "-arch=sm_90", "--expt-relaxed-constexpr", "-o", "out",
                            scratch.write("file.cu", source).string()},
                  .folder = scratch.path()};
  command.words.insert(command.words.end(), options.begin(), options.end());
  const ProcessResult result = run_process(command);
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return read_file(scratch / "out");
}

void check_compiles(std::string_view source) {
  INFO(source);
  const NvrtcResult result = with_nvrtc(source);
  CHECK(result.succeeded);
  CHECK(trim(result.log) == "");
}

}  // namespace cukload::test
