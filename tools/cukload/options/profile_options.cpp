#include "options/groups.hpp"
#include "support/fail.hpp"

namespace cukload::cli {

void add_profile_options(Parser& parser, Options& options) { add_dry_run(parser, options); }

}  // namespace cukload::cli
