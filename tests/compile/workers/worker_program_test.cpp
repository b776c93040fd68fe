#include "compile/workers/worker_program.hpp"

#include "harness/check.hpp"
#include "harness/paths.hpp"

#include <unistd.h>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE("a link to a worker is judged and run by its target") {
  const Scratch scratch;
  const auto program = [&](std::string_view name) {
    const fs::path file = scratch.write(name, "");
    fs::permissions(file, fs::perms::owner_all);
    return fs::canonical(file);
  };
  const fs::path app = program("a/b/bin/app");
  const auto found_through_link_to = [&](const fs::path& target) {
    fs::remove(scratch / "a/b/bin/cukload-worker");
    fs::create_symlink(target, scratch / "a/b/bin/cukload-worker");
    return detail::worker_near(app);
  };
  const fs::path worker = program("package/cukload-worker");
  CHECK_EQ(found_through_link_to(worker), worker);
  CHECK(found_through_link_to(program("package/shell")).empty());
  CHECK(found_through_link_to(scratch / "absent/cukload-worker").empty());

  // Only root can give a file away.
  constexpr uid_t stranger = 12345;
  if (::chown(worker.c_str(), stranger, stranger) == 0) CHECK(found_through_link_to(worker).empty());
}

}  // namespace
}  // namespace cukload::test
