#include "harness/command/machines.hpp"

#include "support/os/file.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

std::string with_first(const char* variable, const std::filesystem::path& folder) {
  const auto rest = detail::environment(variable);
  return variable + ('=' + folder.string()) + (rest ? ':' + *rest : "");
}

StandInOutcome record_launches(const Words& settings, const std::function<Outcome(const Words&)>& run) {
  const Scratch scratch;
  const auto log = scratch.write("launches", "");
  Words environment{with_first("LD_LIBRARY_PATH", built_file("tests/stand_in")), with_first("PATH", built_file("bin")),
                    "CUKLOAD_CACHE_DIR=" + (scratch / "cache").string(), "CUKLOAD_STAND_IN_LAUNCHES=" + log.string()};
  for (const std::string& setting : settings) environment.push_back("CUKLOAD_STAND_IN_" + setting);

  StandInOutcome outcome{run(environment)};
  const std::string lines = detail::read_file(log);
  for (const std::string_view line : detail::split(lines, '\n')) {
    if (!line.empty()) outcome.launches.emplace_back(line);
  }
  return outcome;
}

}  // namespace

Outcome without_gpu(const Words& words, const Words& environment) {
  return run_cukload(words, joined({"CUDA_VISIBLE_DEVICES=-1"}, environment));
}

StandInOutcome on_stand_in(const Words& words, const Words& settings, const Words& environment) {
  return record_launches(settings, [&](const Words& own) { return run_cukload(words, joined(own, environment)); });
}

StandInOutcome pasted_on_stand_in(const std::string& line) {
  return record_launches({}, [&](const Words& environment) {
    return run_program({.words = {"/bin/sh", "-c", line}, .environment = environment, .folder = case_file("")});
  });
}

}  // namespace cukload::test
