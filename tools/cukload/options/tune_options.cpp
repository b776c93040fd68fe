#include "options/groups.hpp"
#include "support/fail.hpp"

namespace cukload::cli {

void add_tune_options(Parser& parser, Options& options) { add_dry_run(parser, options); }

void add_tuned(Parser& parser, Options& options) {
  parser.add_flag("--tuned", "Use the variant that tune found fastest", options.tuned);
}

}  // namespace cukload::cli
