#include "options/groups.hpp"

namespace cukload::cli {

void add_profile_options(OptionParser& parser, Options& options) {
  parser.add("--report", "FILE.ncu-rep", "Collect everything, and keep the report for Nsight Compute",
             store(options.profile.report));
  add_timeout(parser, "Give up on a launch that takes longer", options);
  add_tuned(parser, options);
  add_dry_run(parser, options);
}

}  // namespace cukload::cli
