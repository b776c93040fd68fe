#include "support/os/shared_library.hpp"

#include "harness/check.hpp"
#include "harness/paths.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <future>

namespace cukload::detail {

TEST_CASE("a forked child never inherits a library that is half open") {
  static constinit std::atomic<int> signals = 0;
  const auto previous = std::signal(SIGUSR1, [](int) { ++signals; });
  auto opened = std::async(std::launch::async, [] { return SharedLibrary(test::built_file("tests/libslow.so")); });
  while (signals == 0 && opened.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
  }

  const pid_t child = ::fork();
  if (child == 0) ::_exit(signals);
  int status = 0;
  REQUIRE_EQ(::waitpid(child, &status, 0), child);
  CHECK_EQ(WEXITSTATUS(status), 2);
  CHECK_NOTHROW(opened.get());
  static_cast<void>(std::signal(SIGUSR1, previous));
}

}  // namespace cukload::detail
