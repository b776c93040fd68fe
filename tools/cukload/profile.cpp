#include "support/fail.hpp"
#include "verbs.hpp"

namespace cukload::cli {

void profile(const Options& /*options*/, Json& /*document*/) {
  detail::fail(ErrorCode::unavailable, "profile is not built yet");
}

}  // namespace cukload::cli
