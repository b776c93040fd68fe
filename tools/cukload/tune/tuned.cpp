#include "tune/tuned.hpp"

#include "support/fail.hpp"

namespace cukload::cli {

Options with_tuned(const Options& options, const Compiler& /*compiler*/, const GpuStartup& /*startup*/) {
  if (options.tuned) detail::fail(ErrorCode::not_found, "no tuning result for {}", options.files.front());
  return options;
}

}  // namespace cukload::cli
