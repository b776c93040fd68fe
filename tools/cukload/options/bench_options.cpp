#include "options/groups.hpp"
#include "support/fail.hpp"

namespace cukload::cli {

void add_bench_options(Parser& parser, Options& options) { add_dry_run(parser, options); }

void check_bench_options(const Options& options) {
  if (options.files.empty()) detail::fail(ErrorCode::bad_option, "FILE is required");
}

}  // namespace cukload::cli
