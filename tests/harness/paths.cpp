#include "harness/paths.hpp"

#include "support/os/file.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace cukload::test {

namespace fs = std::filesystem;

fs::path project_file(std::string_view relative) { return fs::path(CUKLOAD_SOURCE_DIR) / relative; }
fs::path case_file(std::string_view relative) { return project_file("tests/cases") / relative; }
fs::path built_file(std::string_view relative) { return fs::path(CUKLOAD_BINARY_DIR) / relative; }
fs::path nvcc() { return CUKLOAD_NVCC; }

// NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread yet.
void use_own_cache() {
  // A test that runs its own program again keeps whatever cache it chose for it.
  constexpr const char* already_done = "CUKLOAD_TEST_HAS_OWN_CACHE";
  if (std::getenv(already_done) != nullptr) return;
  static const Scratch cache;
  ::setenv("CUKLOAD_CACHE_DIR", cache.path().c_str(), /*overwrite=*/1);
  ::unsetenv("CUKLOAD_CACHE_SIZE");
  ::setenv(already_done, "1", /*overwrite=*/1);
}
// NOLINTEND(concurrency-mt-unsafe)

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "cukload-test-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
  path_ = fs::canonical(pattern);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::write(std::string_view relative, std::string_view content) const {
  fs::path file = path_ / relative;
  fs::create_directories(file.parent_path());
  detail::write_file(file, content);
  return file;
}

}  // namespace cukload::test
