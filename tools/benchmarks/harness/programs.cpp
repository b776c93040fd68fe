#include "benchmarks/harness/programs.hpp"

#include "benchmarks/harness/measure.hpp"
#include "harness/paths.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace cukload::benchmarks {

detail::ProcessResult run_checked(const detail::Command& command) {
  detail::ProcessResult result = detail::run_process(command);
  if (result.status != 0) {
    throw std::runtime_error(fmt::format("`{}` ended with status {}:\n{}{}", detail::join(command.words, " "),
                                         result.status, result.out, result.err));
  }
  return result;
}

double seconds_to_run(const detail::Command& command) {
  return seconds_for([&] { run_checked(command); });
}

std::string this_program() { return std::filesystem::read_symlink("/proc/self/exe").string(); }

std::filesystem::path baseline_file(std::string_view name) {
  return test::project_file("tools/benchmarks/baselines") / name;
}

bool has_nvcc() { return std::filesystem::exists(test::nvcc()); }

detail::Command nvcc_command(std::string_view baseline, const std::filesystem::path& output,
                             const std::vector<std::string>& flags) {
  detail::Command command{.words = {test::nvcc(), "-O2", "-arch=native", "-I", test::project_file("kernels"),
                                    baseline_file(baseline), "-o", output}};
  command.words.insert(command.words.end(), flags.begin(), flags.end());
  return command;
}

}  // namespace cukload::benchmarks
