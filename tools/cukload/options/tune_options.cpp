#include "options/groups.hpp"
#include "support/fail.hpp"

namespace cukload::cli {

using detail::fail;

void add_tune_options(OptionParser& parser, Options& options) {
  TuneOptions& tune = options.tune;
  add_vary(parser, "A macro's values; it may stand in -k, the shape and -maxrregcount", options);
  parser.add("--budget", "N", "Try a sample of N variants", [&](const std::string& text) {
    tune.budget = parse_count_up_to(text, 1'000'000'000);
    if (tune.budget == 0) fail(ErrorCode::bad_option, "it must be at least 1");
  });
  parser.add("--max-seconds", "SECONDS", "Start no further variant after this long",
             [&](const std::string& text) { tune.max_seconds = parse_seconds(text); });
  add_against(parser, "Check each variant with this reference; by default with --expect or the first variant", options);
  add_timeout(parser, "Give up on a variant whose launch takes longer; by default 10", options);
  parser.add("-j,--jobs", "N", "Compile this many variants at once; by default one a core",
             count_up_to(options.jobs, 1024));
  parser.add("--shard", "I/N", "Take one of N shares of the variants; under mpirun or srun, the rank's",
             store(tune.shard));
  parser.add("--merge", "PATH", "First take in another machine's results, a file or a folder", append(tune.merges));
  parser.add_flag("--fresh", "Try again the variants that have a stored result", tune.fresh);
  parser.add_flag("--dry-run", "List the variants; needs no GPU", options.dry_run);
}

void add_vary(OptionParser& parser, const char* help, Options& options) {
  parser.add("--vary", "NAME=A,B,C", help, append(options.vary.names));
  parser.add("--where", "EXPRESSION", "Try only the combinations for which this holds", append(options.vary.where));
}

void add_tuned(OptionParser& parser, Options& options) {
  parser.add_flag("--tuned", "Use the variant that tune found fastest", options.tuned);
}

}  // namespace cukload::cli
