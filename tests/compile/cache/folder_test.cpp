#include "compile/cache/fixture.hpp"
#include "harness/variable.hpp"
#include "support/text.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;

/// Whether the cache goes on in memory, with one warning, which holds `cause`.
bool warns_once(CacheSettings settings, std::string_view cause) {
  settings.memory_bytes = 1 << 20;
  Cache cache(settings);
  const std::string payload(5000, 'x');
  const bool works =
      made(cache, key("new"), [&] { return std::string(payload); }) == payload && found(cache, key("new")) == payload;
  const std::string warning = cache.take_warning().value_or("");
  cache.store(key("another"), payload);
  return works && detail::contains(warning, cause) && !cache.take_warning();
}

TEST_CASE("CUKLOAD_CACHE_SIZE takes bytes, with or without a unit") {
  const Variable size("CUKLOAD_CACHE_SIZE", nullptr);
  const auto bound = [&](const char* text) {
    size.set(text);
    return Cache({}).disk_bytes();
  };
  CHECK(bound(nullptr) == 2ULL << 30U);
  CHECK(bound("") == 2ULL << 30U);
  CHECK(bound("0") == 0);
  CHECK(bound("12345") == 12345);
  CHECK(bound("64k") == 65536);
  CHECK(bound(" 512 MiB ") == 512ULL << 20U);
  CHECK(bound("1.5G") == 3ULL << 29U);
  CHECK(bound("1TB") == 1ULL << 40U);
  for (const char* bad : {"lots", "-1", "G", "1X", "1GG", "1e3", "inf", "nan", "1,5G", " ", "99999999999T"}) {
    check_error(ErrorCode::bad_option, {"CUKLOAD_CACHE_SIZE", bad}, [&] { static_cast<void>(bound(bad)); });
  }
  CHECK(Cache({.disk_bytes = 7}).disk_bytes() == 7);
}

TEST_CASE_FIXTURE(Place, "the folder is the option's, CUKLOAD_CACHE_DIR, XDG's, then the home's") {
  const Variable named("CUKLOAD_CACHE_DIR", (scratch / "named").c_str());
  const Variable xdg("XDG_CACHE_HOME", (scratch / "xdg").c_str());
  const Variable home("HOME", (scratch / "home").c_str());
  const auto folder = [] { return Cache({.disk_bytes = 1}).usage().folder; };
  CHECK(Cache(settings).usage().folder == settings.folder);
  CHECK(folder() == scratch / "named");
  named.set("relative");
  CHECK(folder() == fs::current_path() / "relative");
  named.set("");
  CHECK(folder() == scratch / "xdg/cukload");
  xdg.set("relative");
  CHECK(folder() == scratch / "home/.cache/cukload");
  home.set(nullptr);
  CHECK(folder().empty());
  CHECK(warns_once({.disk_bytes = 1 << 20}, "HOME is not set"));
}

TEST_CASE_FIXTURE(Place, "files are private, or as the umask says if the cache is shared") {
  const mode_t before = ::umask(002);
  settings.folder = scratch / "new/cache/";
  SUBCASE("private") { settings.shared = false; }
  SUBCASE("shared") { settings.shared = true; }
  Cache cache(settings);
  cache.store(key("a"), "code");
  ::umask(before);
  CHECK(found(cache, key("a")) == "code");
  CHECK(contents().files == 2);
  for (const auto& item : fs::recursive_directory_iterator(scratch.path())) {
    const unsigned expected = item.is_directory() ? 0775 : 0664;
    CHECK(mode_of(item) == (settings.shared ? expected : expected & 0700U));
  }
}

TEST_CASE_FIXTURE(Place, "what another user could have written is used only if the cache is shared") {
  Cache cache(settings);
  cache.store(key("a"), "code");
  const auto check_refused = [&](const fs::path& path, std::string_view cause) {
    CHECK(found(cache, key("a")) == miss);
    if (path == store()) {
      CHECK(warns_once(settings, cause));
    } else {
      CHECK(cache.why_missed(key("a")) == "another user could have written its entry");
    }
    CacheSettings shared = settings;
    shared.shared = true;
    Cache trusting(shared);
    CHECK(found(trusting, key("a")) == "code");
  };
  for (const fs::path& path : {file(key("a")), store()}) {
    for (const fs::perms leak : {fs::perms::group_write, fs::perms::others_write}) {
      fs::permissions(path, leak, fs::perm_options::add);
      check_refused(path, "chmod");
      fs::permissions(path, leak, fs::perm_options::remove);
    }
    if (skip_if(!is_root(), "only root can give a file to another user")) continue;
    REQUIRE(::chown(path.c_str(), stranger, stranger) == 0);
    check_refused(path, "belongs to another user (65534)");
    REQUIRE(::chown(path.c_str(), 0, 0) == 0);
  }
  CHECK(found(cache, key("a")) == "code");
}

TEST_CASE_FIXTURE(Place, "a read-only folder serves hits without a warning, and warns once of what it can't store") {
  Cache builder(settings);
  builder.store(key("a"), "code");
  const fs::path side = add_side_file(builder, key("side"), "header");
  const auto set_modes = [&](fs::perms for_folders) {
    fs::permissions(scratch.path(), for_folders);
    for (const auto& item : fs::recursive_directory_iterator(scratch.path())) {
      fs::permissions(item, item.is_directory() ? for_folders : fs::perms{0444});
    }
  };
  set_modes(fs::perms{0555});
  CHECK(Child([&] {
          drop_privileges();
          Cache cache(settings);
          return found(cache, key("a")) == "code" && made(cache, key("a"), [] { return "again"; }) == "code" &&
                 cache.find_file(key("side")) == side && found(cache, key("b")) == miss && !cache.take_warning();
        }).succeeded());
  CHECK(Child([&] {
          drop_privileges();
          return warns_once(settings, "Permission denied") && !Cache(settings).begin_file(key("b"));
        }).succeeded());
  CHECK(Child([&] {
          drop_privileges();
          Cache cache(settings);
          return cache.clear().files == 0 && cache.take_warning();
        }).succeeded());
  set_modes(fs::perms{0700});
}

TEST_CASE_FIXTURE(Place, "a file in the folder's way gives one warning") {
  scratch.write("cache", "mine");
  CHECK(warns_once(settings, "Not a directory"));
  CHECK(Cache(settings).why_missed(key("a")) == "the cache folder can't be used");
  CHECK(detail::read_file(settings.folder) == "mine");
}

TEST_CASE_FIXTURE(Place, "no room for the file gives one warning and no signal, and leaves nothing") {
  CHECK(Child([&] {
          const rlimit limit{.rlim_cur = 1000, .rlim_max = 1000};
          return ::setrlimit(RLIMIT_FSIZE, &limit) == 0 && warns_once(settings, "File too large");
        }).succeeded());
  CHECK(contents().files == 0);
}

TEST_CASE_FIXTURE(Place, "a folder that is removed under a running cache is made again") {
  Cache cache(settings);
  cache.store(key("a"), "code");
  fs::remove_all(settings.folder);
  CHECK(made(cache, key("a"), [] { return "again"; }) == "again");
  CHECK(found(cache, key("a")) == "again");
  CHECK_FALSE(cache.take_warning());
}

}  // namespace
}  // namespace cukload::test
