#include "support/fail.hpp"
#include "verbs.hpp"

namespace cukload::cli {

void bench(const Options& /*options*/, Json& /*document*/) {
  detail::fail(ErrorCode::unavailable, "bench is not built yet");
}

}  // namespace cukload::cli
