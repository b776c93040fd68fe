#include "options/groups.hpp"
#include "support/fail.hpp"
#include "values/number.hpp"

namespace cukload::cli {

using detail::fail;

double parse_seconds(const std::string& text) {
  const double seconds = to_double(parse_as(text, Scalar::f64));
  const bool is_sensible = seconds > 0 && seconds <= 1e9;
  if (!is_sensible) fail(ErrorCode::bad_option, "{} is not a positive number of seconds", text);
  return seconds;
}

void add_timeout(Parser& parser, const char* help, Options& options) {
  parser.add("--timeout", "SECONDS", help,
             [&](const std::string& text) { options.timeout_seconds = parse_seconds(text); });
}

void add_launch_options(Parser& parser, Options& options) {
  Request& request = options.request;
  parser.add_words("ARG", "[NAME=][TYPE:]VALUE, such as n=1000, x=rand:1M or weights.npy", request.arguments);
  parser.add("--grid", "X[,Y,Z]", "Blocks in the grid", store(request.grid));
  parser.add("--block", "X[,Y,Z]", "Threads in a block", store(request.block));
  parser.add("--shared", "BYTES", "Dynamic shared memory for each block", store(request.shared));
  parser.add("--cluster", "X[,Y,Z]", "Blocks in a cluster", store(request.cluster));
  parser.add_flag("--cooperative", "Let the grid synchronise; by default the largest that fits", request.cooperative);
  parser.add_flag("--dependent", "Allow programmatic dependent launch", request.dependent);
  parser.add("--priority", "N", "0 is the lowest, and each negative number is higher", store(request.priority));
  parser.add("--carveout", "PERCENT", "The part of L1 to prefer as shared memory", store(request.carveout));
  parser.add_flag("--warm-up", "Pay the first launch's hidden costs first, and show them", options.warm_up);
  parser.add("--set", "GLOBAL=VALUE", "Set a __device__ or __constant__ variable", append(options.sets));
  parser.add("--buffer", "NAME=TYPE:VALUE", "A buffer that is no parameter, for @NAME", append(request.buffers));
  parser.add("--seed", "N", "The seed of random values", store(request.seed));
  parser.add("--print", "NAME", "Show all of a buffer or global", append(options.prints));
  parser.add("--expect", "NAME=VALUE", "Fail unless a buffer or global ends as this value, list or file",
             append(options.expects));
  parser.add("--rtol", "[NAME=]X", "The relative tolerance of a check; by default it follows the type",
             append(options.rtols));
  parser.add("--atol", "[NAME=]X", "The absolute tolerance, likewise", append(options.atols));
}

void add_against(Parser& parser, const char* help, Options& options) {
  parser.add("--against", "'[FILE:]KERNEL [WORD...]'", help, append(options.against));
}

void add_dry_run(Parser& parser, Options& options) {
  parser.add_flag("--dry-run", "Do all but launch; needs no GPU", options.dry_run);
}

void add_trace(Parser& parser, Options& options) {
  parser.add("--trace", "FILE", "Write a timeline that Perfetto opens", store(options.trace));
}

void add_run_options(Parser& parser, Options& options) {
  parser.add("--save", "NAME=FILE.npy", "Write a buffer or global to a file", append(options.saves));
  parser.add("--repeat", "N", "Launch N more times on restored inputs, to time them",
             count_up_to(options.repeat, 1'000'000));
  add_timeout(parser, "Give up on a launch that takes longer", options);
  add_against(parser, "Fail unless this kernel gives the same results from the same inputs", options);
  parser.add_flag("--no-guards", "Put no guard zones round buffers, so that compute-sanitizer sees their ends",
                  options.no_guards);
  parser.add_flag("--show-command", "Print the command with nothing left to assume, and launch nothing",
                  options.show_command);
  add_tuned(parser, options);
  add_trace(parser, options);
  add_dry_run(parser, options);
}

}  // namespace cukload::cli
