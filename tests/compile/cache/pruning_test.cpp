#include "compile/cache/fixture.hpp"
#include "compile/cache/ledger.hpp"
#include "compile/cache/lock_file.hpp"

#include <unistd.h>

#include <fstream>
#include <list>
#include <vector>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;
using detail::FileTally;

std::string payload(std::size_t bytes = 10'000) { return std::string().append(bytes, 'x'); }

TEST_CASE_FIXTURE(Place, "the least recently used entry goes first") {
  settings.disk_bytes = 35'000;
  SUBCASE("used on disk") { settings.memory_bytes = 0; }
  SUBCASE("used in memory") {
    settings.memory_bytes = 1 << 20;
    settings.refresh_ms = 0;
  }
  Cache cache(settings);
  for (int i = 0; i < 3; ++i) cache.store(key(i), payload());
  CHECK(found(cache, key(0)) == payload());
  cache.store(key(3), payload());
  for (int i = 0; i < 4; ++i) CHECK(fs::exists(file(key(i))) == (i != 1));
  cache.store(key(4), payload());
  for (int i = 2; i < 5; ++i) CHECK(fs::exists(file(key(i))) == (i != 2));
  CHECK(fs::exists(file(key(0))));
}

TEST_CASE_FIXTURE(Place, "an entry that nearly fills the folder is stored, and a larger one evicts nothing") {
  settings.disk_bytes = 35'000;
  Cache cache(settings);
  cache.store(key(0), payload());
  cache.store(key(1), payload(35'000));
  CHECK(found(cache, key(1)) == miss);
  CHECK(found(cache, key(0)) == payload());
  cache.store(key(1), payload(34'000));
  CHECK(found(cache, key(1)) == payload(34'000));
  CHECK(cache.usage().entries.files == 1);
  CHECK_FALSE(cache.take_warning());
}

TEST_CASE_FIXTURE(Place, "a store lists the folder only when the ledger asks for it") {
  settings.disk_bytes = 1'000'000;
  Cache(settings).store(key(0), payload());
  // Only a listing can come upon this.
  const fs::path unrecorded = file(key("unrecorded"));
  overwrite(unrecorded, payload(1'000'000));
  for (int i = 1; i < 10; ++i) Cache(settings).store(key(i), payload());
  REQUIRE(fs::exists(unrecorded));

  SUBCASE("an eighth of the bound was written") { Cache(settings).store(key(10), payload(40'000)); }
  SUBCASE("it is missing") { fs::remove(store() / "ledger"); }
  SUBCASE("it is damaged") { overwrite(store() / "ledger", std::string(32, '\1')); }
  SUBCASE("it is a folder") {
    fs::remove(store() / "ledger");
    fs::create_directory(store() / "ledger");
  }
  Cache(settings).store(key(11), "code");
  CHECK_FALSE(fs::exists(unrecorded));
  CHECK(fs::is_regular_file(store() / "ledger"));
}

TEST_CASE_FIXTURE(Place, "a writer that is stopped at the ledger holds up no store for good") {
  Cache cache(settings);
  cache.store(key(0), "code");
  const auto folder = detail::Folder::create_store({.folder = settings.folder});
  const detail::Ledger held(folder);
  cache.store(key(1), "more");
  CHECK(found(cache, key(1)) == "more");
}

TEST_CASE_FIXTURE(Place, "many processes leave the folder within its bound") {
  settings.disk_bytes = 200'000;
  for (int round = 0; round < 4; ++round) {
    std::list<Child> writers;
    for (int writer = 0; writer < 8; ++writer) {
      writers.emplace_back([&] {
        Cache cache(settings);
        for (int i = 0; i < 25; ++i) cache.store(key(1000 * round + 100 * writer + i), payload(3000));
        return !cache.take_warning();
      });
    }
    for (Child& writer : writers) CHECK(writer.succeeded());
    CHECK(contents().bytes <= 200'000);
    CHECK(contents().bytes > 100'000);
  }
}

TEST_CASE_FIXTURE(Place, "writers killed at random points leave whole entries, and leftovers that pruning takes") {
  settings.disk_bytes = 1'000'000;
  const auto content = [](int number) { return payload(200'000) + std::to_string(number); };
  Cache cache(settings);
  for (unsigned round = 0; round < 50; ++round) {
    const Signal started;
    Child writer([&]() -> bool {
      Cache own(settings);
      started.send();
      for (int i = static_cast<int>(round % 8);; i = (i + 1) % 8) {
        const auto refuse = [](std::string_view) { return false; };
        static_cast<void>(own.make_once(key(i), refuse, detail::Stop(), [&] { return content(i); }));
        add_side_file(own, key(i), payload(20'000));
      }
    });
    started.await();
    ::usleep(round * 7919 % 5000);
    writer.kill();
    for (int i = 0; i < 8; ++i) {
      if (fs::exists(file(key(i)))) CHECK(bool{found(cache, key(i)) == content(i)});
      if (const auto side = cache.find_file(key(i))) CHECK(fs::file_size(*side) == 20'000);
    }
  }
  cache.prune();
  CHECK(fs::is_empty(store() / "work"));
  CHECK(contents().bytes <= 1'000'000);
  CHECK_FALSE(cache.take_warning());
}

TEST_CASE_FIXTURE(Place, "a live writer's files are no leftovers, and a dead one's are") {
  const Signal started;
  Child writer([&] {
    Cache own(settings);
    const auto slot = own.begin_file(key("side"));
    if (slot) overwrite(slot->path(), payload());
    return made(own, key("a"),
                [&] {
                  started.send();
                  ::pause();
                  return "";
                })
        .empty();
  });
  started.await();
  Cache cache(settings);
  CHECK(cache.usage().leftovers == FileTally{});
  CHECK(cache.prune() == FileTally{});
  CHECK(cache.clear() == FileTally{});
  CHECK_FALSE(cache.begin_file(key("side")));

  writer.kill();
  const FileTally left{.files = 4, .bytes = 10'000};
  CHECK(cache.usage().leftovers == left);
  SUBCASE("pruning") { CHECK(cache.prune() == left); }
  SUBCASE("clearing") { CHECK(cache.clear() == left); }
  SUBCASE("the first store") { cache.store(key("b"), "code"); }
  SUBCASE("the next side file") { CHECK(cache.begin_file(key("side"))); }
  CHECK(fs::is_empty(store() / "work"));
}

TEST_CASE_FIXTURE(Place, "usage, pruning and clearing count the cache's files, and touch no other") {
  settings.memory_bytes = 1 << 20;
  Cache cache(settings);
  for (int i = 0; i < 4; ++i) cache.store(key(i), payload());
  add_side_file(cache, key("side"), payload());
  const std::string digits(64, 'a');
  std::vector<fs::path> foreign;
  for (const std::string& name : std::vector<std::string>{
           "thesis.tex", "ledger", digits + ".entry", "tuning/" + digits + ".entry", "cukload-store/notes.entry",
           "cukload-store/" + digits, "cukload-store/" + digits + ".entry.bak", "cukload-store/" + digits + ".tuning",
           "cukload-store/" + digits + ".data/inner", "cukload-store/work/my.lock"}) {
    foreign.push_back(scratch.write("cache/" + name, "mine"));
  }
  foreign.push_back(file(key("link")));
  fs::create_symlink(foreign.front(), foreign.back());

  const std::uint64_t entry_bytes = fs::file_size(file(key(0)));
  const FileTally side{.files = 1, .bytes = 10'000 + fs::file_size(file(key("side"), StoredKind::side_record))};
  const detail::CacheUsage usage = cache.usage();
  CHECK(usage.bound == 1U << 30U);
  CHECK(usage.entries == FileTally{4, 4 * entry_bytes});
  CHECK(usage.side_files == side);
  CHECK(cache.prune() == FileTally{});
  settings.disk_bytes = 0;
  CHECK(Cache(settings).prune() == FileTally{});
  settings.disk_bytes = 35'000;
  CHECK(Cache(settings).prune() == FileTally{2, 2 * entry_bytes});
  CHECK(cache.clear() == FileTally{3, 2 * entry_bytes + side.bytes});
  CHECK(found(cache, key(3)) == miss);
  CHECK(contents().files == foreign.size());
  for (const fs::path& path : foreign) CHECK(detail::read_file(path) == "mine");
  CHECK_FALSE(cache.take_warning());
}

TEST_CASE_FIXTURE(Place, "a side file has one maker at a time, and is found once it is published") {
  Cache cache(settings);
  fs::path draft;
  if (const auto dropped = cache.begin_file(key("a"))) {
    draft = dropped->path();
    overwrite(draft, "half");
    CHECK_FALSE(cache.begin_file(key("a")));
    CHECK(cache.begin_file(key("b")));
    CHECK_FALSE(cache.find_file(key("a")));
  }
  CHECK(draft.is_absolute());
  CHECK(contents().files == 0);
  if (auto unwritten = cache.begin_file(key("a"))) CHECK_FALSE(unwritten->publish());

  const fs::path path = add_side_file(cache, key("a"), "whole");
  CHECK(Cache(settings).find_file(key("a")) == path);
  CHECK(detail::read_file(path) == "whole");
  CHECK(mode_of(path) == 0600);
  CHECK(found(cache, key("a")) == miss);
  cache.drop_file(key("a"));
  CHECK_FALSE(cache.find_file(key("a")));
  CHECK(cache.usage().side_files == FileTally{});
}

TEST_CASE_FIXTURE(Place, "a side file that has changed, or that a stranger could swap, is not found") {
  Cache cache(settings);
  std::string content = payload(1'000'000);
  const fs::path path = add_side_file(cache, key("a"), content);
  const auto written = fs::last_write_time(path);
  REQUIRE(cache.find_file(key("a")) == path);
  SUBCASE("cut") {
    fs::resize_file(path, 999'999);
    fs::last_write_time(path, written);
  }
  SUBCASE("written to") { overwrite(path, content.replace(5000, 1, "y")); }
  SUBCASE("its end lost") {
    overwrite(path, content.replace(999'999, 1, "y"));
    fs::last_write_time(path, written);
  }
  SUBCASE("removed") { fs::remove(path); }
  SUBCASE("below a folder that anyone can write") { fs::permissions(settings.folder, fs::perms::all); }
  CHECK_FALSE(cache.find_file(key("a")));
}

TEST_CASE_FIXTURE(Place, "one flipped byte anywhere in a side file is found, whatever its time says") {
  Cache cache(settings);
  const fs::path file = add_side_file(cache, key("side"), payload(3'000'000));
  const fs::file_time_type time = fs::last_write_time(file);
  for (const int offset : {0, 70'001, 1'234'567, 2'999'999}) {
    for (const char byte : {'y', 'x'}) {
      std::fstream(file, std::ios::in | std::ios::out).seekp(offset).put(byte);
      fs::last_write_time(file, time);
      CHECK_EQ(cache.find_file(key("side")).has_value(), byte == 'x');
    }
  }
}

TEST_CASE_FIXTURE(Place, "side files count against the bound, in the same order of use") {
  settings.disk_bytes = 35'000;
  Cache cache(settings);
  CHECK(add_side_file(cache, key("large"), payload(35'000)).empty());
  add_side_file(cache, key("a"), payload());
  add_side_file(cache, key("b"), payload());
  cache.store(key(0), payload());
  CHECK(cache.find_file(key("a")));
  add_side_file(cache, key("c"), payload(20'000));
  CHECK(cache.find_file(key("a")));
  CHECK(cache.find_file(key("c")));
  CHECK(contents().files == 5);
  CHECK(contents().bytes <= 35'000);
}

}  // namespace
}  // namespace cukload::test
