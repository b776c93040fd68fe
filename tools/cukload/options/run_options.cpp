#include "job/values/number.hpp"
#include "options/argument_words.hpp"
#include "options/groups.hpp"
#include "options/kernel_words.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::cli {

namespace {

template <class Item>
Receiver append_parsed(std::vector<Item>& into, Item (*parse)(std::string_view)) {
  return [&into, parse](const std::string& text) { into.push_back(parse(text)); };
}

void add_sanitizers(const std::string& list, std::vector<std::string>& chosen) {
  constexpr std::array tools{"memcheck", "racecheck", "synccheck", "initcheck"};
  const std::string folded = detail::lower_case(list);
  for (const std::string_view name : detail::split(folded, ',')) {
    if (name != "all" && std::ranges::count(tools, name) == 0) {
      detail::fail(ErrorCode::bad_option, "write all, or any of memcheck,racecheck,synccheck,initcheck, not '{}'",
                   name);
    }
    for (const char* tool : tools) {
      if ((name == "all" || name == tool) && std::ranges::count(chosen, tool) == 0) chosen.emplace_back(tool);
    }
  }
}

}  // namespace

using detail::fail;

double parse_seconds(const std::string& text) {
  const double seconds = to_double(job::parse_as(text, Scalar::f64));
  const bool is_sensible = seconds > 0 && seconds <= 1e9;
  if (!is_sensible) fail(ErrorCode::bad_option, "{} is not a positive number of seconds", text);
  return seconds;
}

void add_timeout(OptionParser& parser, const char* help, Options& options) {
  parser.add("--timeout", "SECONDS", help,
             [&](const std::string& text) { options.run.timeout_seconds = parse_seconds(text); });
}

void add_launch_options(OptionParser& parser, job::JobSettings& settings) {
  job::LaunchSpec& launch = settings.launch;
  job::CheckSpec& checks = settings.checks;
  parser.add_words("ARG", "[NAME=][TYPE:]VALUE, such as n=1000, x=rand:1M or weights.npy",
                   append_parsed(launch.arguments, parse_argument));
  parser.add("--grid", "X[,Y,Z]", "Blocks in the grid", store(launch.grid));
  parser.add("--block", "X[,Y,Z]", "Threads in a block", store(launch.block));
  parser.add("--shared", "BYTES", "Dynamic shared memory for each block", store(launch.shared));
  parser.add("--cluster", "X[,Y,Z]", "Blocks in a cluster", store(launch.cluster));
  parser.add_flag("--cooperative", "Let the grid synchronise; by default the largest that fits", launch.cooperative);
  parser.add_flag("--dependent", "Allow programmatic dependent launch", launch.dependent);
  parser.add("--priority", "N", "0 is the lowest, and each negative number is higher", store(launch.priority));
  parser.add("--carveout", "PERCENT", "The part of L1 to prefer as shared memory", store(launch.carveout));
  parser.add_flag("--warm-up", "Pay the first launch's hidden costs first, and show them", launch.warm_up);
  parser.add("--set", "GLOBAL=VALUE", "Set a __device__ or __constant__ variable",
             append_parsed(launch.globals, parse_global));
  parser.add("--buffer", "NAME=TYPE:VALUE", "A buffer that is no parameter, for @NAME",
             append_parsed(launch.buffers, parse_argument));
  parser.add("--seed", "N", "The seed of random values", store(launch.seed));
  parser.add("--then", "'[FILE:]KERNEL [WORD...]'", "One more launch, over the same buffers",
             [&](const std::string& text) { add_step(text, settings); });
  parser.add("--print", "NAME", "Show all of a buffer or global", append(checks.prints));
  parser.add("--expect", "NAME=VALUE", "Fail unless a buffer or global ends as this value, list or file",
             append_parsed(checks.expects, parse_expectation));
  parser.add("--rtol", "[NAME=]X", "The relative tolerance of a check; by default it follows the type",
             [&](const std::string& text) { checks.rtols.push_back(parse_tolerance("--rtol", text)); });
  parser.add("--atol", "[NAME=]X", "The absolute tolerance, likewise",
             [&](const std::string& text) { checks.atols.push_back(parse_tolerance("--atol", text)); });
}

void add_against(OptionParser& parser, const char* help, Options& options) {
  parser.add("--against", "'[FILE:]KERNEL [WORD...]'", help,
             [&](const std::string& text) { options.against.push_back({.text = text}); });
}

void add_dry_run(OptionParser& parser, Options& options) {
  parser.add_flag("--dry-run", "Do all but launch; needs no GPU", options.dry_run);
}

void add_trace(OptionParser& parser, Options& options) {
  parser.add("--trace", "FILE", "Write a timeline that Perfetto opens", store(options.trace));
}

void add_run_options(OptionParser& parser, Options& options) {
  parser.add("--save", "NAME=FILE.npy", "Write a buffer or global to a file",
             append_parsed(options.settings.checks.saves, parse_save));
  parser.add("--repeat", "N", "Launch N more times on restored inputs, to time them",
             count_up_to(options.run.repeats, 1'000'000));
  add_timeout(parser, "Give up on a launch that takes longer", options);
  add_against(parser, "Fail unless this kernel, or FILE.py:FUNCTION, gives the same results", options);
  add_vary(parser, "Check every combination of these sizes or macros", options);
  parser.add("--sanitize", "TOOLS", "Look for bugs with compute-sanitizer: all, or some of its tools",
             [&](const std::string& text) { add_sanitizers(text, options.sanitizers); });
  parser.offer("--sanitize", {"all", "memcheck", "racecheck", "synccheck", "initcheck"});
  parser.add_flag("--no-guards", "Put no guard zones round buffers, so that compute-sanitizer sees their ends",
                  [&] { options.run.guards = job::Guards::off; });
  parser.add_flag("--show-command", "Print the command with nothing left to assume, and launch nothing",
                  options.show_command);
  add_tuned(parser, options);
  add_trace(parser, options);
  add_dry_run(parser, options);
}

}  // namespace cukload::cli
