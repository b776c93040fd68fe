#include "support/fail.hpp"
#include "verbs.hpp"

namespace cukload::cli {

void tune(const Options& /*options*/, Json& /*document*/) {
  detail::fail(ErrorCode::unavailable, "tune is not built yet");
}

}  // namespace cukload::cli
