#include "job/values/number.hpp"
#include "options/groups.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <cmath>

namespace cukload::cli {
namespace {

using detail::fail;

double parse_positive(const std::string& text) {
  const double number = to_double(job::parse_as(text, Scalar::f64));
  if (!std::isfinite(number) || number <= 0) fail(ErrorCode::bad_option, "{} is not a positive number", text);
  return number;
}

double parse_percent(const std::string& text) {
  return parse_positive(text.ends_with('%') ? text.substr(0, text.size() - 1) : text);
}

job::TimerChoice parse_timer(const std::string& text) {
  if (text == "cupti") return job::TimerChoice::cupti;
  if (text == "events") return job::TimerChoice::events;
  if (text != "auto") fail(ErrorCode::bad_option, "write auto, cupti or events, not '{}'", text);
  return job::TimerChoice::automatic;
}

}  // namespace

void add_bench_options(OptionParser& parser, Options& options) {
  BenchOptions& bench = options.bench;
  parser.add("--timer", "auto|cupti|events", "What times the kernel; by default CUPTI, if it is there",
             [&](const std::string& text) { bench.spec.timer = parse_timer(detail::lower_case(text)); });
  parser.add_flag("--warm-cache", "Leave L2 as it is between samples", bench.spec.warm_cache);
  parser.add("--max-seconds", "SECONDS", "Stop sampling after this long, stable or not; by default 1",
             [&](const std::string& text) {
               bench.spec.max_seconds = parse_positive(text);
               if (bench.spec.max_seconds > 86'400) fail(ErrorCode::bad_option, "{} seconds is more than a day", text);
             });
  add_timeout(parser, "Give up on a launch that takes longer", options);
  parser.add("--bytes", "EXPRESSION", "Bytes that a launch reads and writes; by default the buffers' sizes",
             store(bench.spec.bytes));
  parser.add("--flops", "EXPRESSION", "Floating-point operations in a launch, such as 2*M*N*K",
             store(bench.spec.flops));
  parser.add("--peak-flops", "FLOP/S", "The peak to compare with; by default that of the kernel's instructions",
             [&](const std::string& text) { bench.spec.peak_flops = parse_positive(text); });
  parser.add_flag("--transfers", "Compare pageable, staged and pinned copies; needs no FILE", bench.transfers);
  add_against(parser, "Time this kernel, or FILE.py:FUNCTION, on the same inputs, and compare its results", options);
  add_vary(parser, "Time every combination of these sizes or macros", options);
  parser.add("--html", "FILE", "With --vary, write a plot of throughput over size", store(bench.html));
  parser.add("--save-result", "FILE", "Write the samples, with what they were taken on", store(bench.save_result));
  parser.add("--baseline", "FILE", "Compare with a saved result", store(bench.baseline));
  parser.add("--fail-if-slower", "PERCENT", "Fail if the kernel is slower than the baseline by more than this",
             [&](const std::string& text) { bench.fail_if_slower = parse_percent(text); });
  add_tuned(parser, options);
  add_trace(parser, options);
  add_dry_run(parser, options);
}

void check_bench_options(const Options& options) {
  const BenchOptions& bench = options.bench;
  if (options.files.empty()) {
    if (!bench.transfers) fail(ErrorCode::bad_option, "FILE is required, unless --transfers is given");
    if (bench.save_result || bench.baseline || bench.spec.bytes || bench.spec.flops || !options.against.empty() ||
        options.tuned || options.show_source) {
      fail(ErrorCode::bad_option,
           "--save-result, --baseline, --bytes, --flops, --against, --tuned and --show-source are about a kernel; "
           "give its FILE");
    }
  }
  if (options.files.empty() && (options.watch || !options.vary.names.empty()))
    fail(ErrorCode::bad_option, "--watch and --vary are about a kernel; give its FILE");
  if (bench.html && options.vary.names.empty())
    fail(ErrorCode::bad_option, "--html plots throughput over size, so it needs --vary NAME=A,B,C");
  if (bench.fail_if_slower && !bench.baseline) fail(ErrorCode::bad_option, "--fail-if-slower needs --baseline FILE");
  if (bench.spec.peak_flops && !bench.spec.flops) fail(ErrorCode::bad_option, "--peak-flops needs --flops");
}

}  // namespace cukload::cli
