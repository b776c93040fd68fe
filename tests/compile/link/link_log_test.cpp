#include "compile/link/link_log.hpp"

#include "harness/check.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

TEST_CASE("what nvJitLink 13.5 says of its progress is no warning") {
  detail::ToolRun run;
  run.succeeded = true;
  run.log = "INFO: NVVM70 LTOIR Container created (1916 bytes)\nwarning : the stack's size is unknown\n";
  CHECK_EQ(detail::join(detail::read_log(run).warnings, "; "), "warning: the stack's size is unknown");
}

}  // namespace
}  // namespace cukload::test
