#include "compile/cache/fixture.hpp"

#include <sys/stat.h>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE_FIXTURE(Place, "an entry is found by its facts alone, by any cache on the folder") {
  const std::string payload("\0code\xff", 6);
  Cache cache(settings);
  CHECK(found(cache, key("a")) == miss);
  CHECK_FALSE(fs::exists(settings.folder));
  Cache(settings).store(key("a"), payload);
  Cache(settings).store(key("empty"), "");
  CHECK(found(cache, key("a")) == payload);
  CHECK(found(cache, key("empty")).empty());
  CHECK(found(cache, {.subject = "other.cu", .facts = key("a").facts}) == payload);
  CHECK(found(cache, {.subject = "k.cu", .facts = {{"the sourc", "ea"}}}) == miss);
  CHECK_FALSE(cache.take_warning());
}

TEST_CASE_FIXTURE(Place, "another key's entry under this key's name is a miss") {
  Cache cache(settings);
  cache.store(key("a"), "code");
  fs::rename(file(key("a")), file(key("b")));
  CHECK(found(cache, key("b")) == miss);
}

TEST_CASE_FIXTURE(Place, "an entry cut at any length, grown, or with any bit flipped is a miss, and is replaced") {
  Cache cache(settings);
  cache.store(key("a"), "some code");
  const fs::path path = file(key("a"));
  const std::string sound = detail::read_file(path);
  const auto hits = [&](const std::string& bytes) {
    overwrite(path, bytes);
    return found(cache, key("a")) != miss;
  };
  for (std::size_t length = 0; length < sound.size(); ++length) CHECK_FALSE(hits(sound.substr(0, length)));
  for (std::size_t bit = 0; bit < 8 * sound.size(); ++bit) {
    std::string flipped = sound;
    flipped[bit / 8] = static_cast<char>(static_cast<unsigned char>(flipped[bit / 8]) ^ (1U << (bit % 8)));
    CHECK_FALSE(hits(flipped));
  }
  CHECK(hits(sound));
  CHECK_FALSE(hits(sound + '\0'));
  CHECK(cache.why_missed(key("a")) == "its entry is damaged");
  CHECK(made(cache, key("a"), [] { return "new"; }) == "new");
  CHECK(found(cache, key("a")) == "new");
  CHECK_FALSE(cache.take_warning());
}

TEST_CASE_FIXTURE(Place, "whatever else has an entry's name is a miss, and is replaced") {
  Cache cache(settings);
  cache.store(key("a"), "old");
  const fs::path path = file(key("a"));
  const std::string sound = detail::read_file(path);
  const fs::path elsewhere = scratch.write("elsewhere", sound);
  fs::remove(path);
  std::string reason = "not a regular file";
  std::uint64_t kept_files = 2;

  SUBCASE("a pipe") { REQUIRE(::mkfifo(path.c_str(), 0600) == 0); }
  SUBCASE("a link to a sound entry") { fs::create_symlink(elsewhere, path); }
  SUBCASE("an empty folder") { fs::create_directory(path); }
  SUBCASE("a folder with a file, which is kept") {
    fs::create_directory(path);
    overwrite(path / "notes", "mine");
    ++kept_files;
  }
  SUBCASE("another version") {
    overwrite(path, std::string(sound).replace(8, 1, "\x7f"));
    reason = "another version";
  }
  SUBCASE("a huge file") {
    overwrite(path, sound);
    fs::resize_file(path, std::uint64_t{3} << 30U);
    reason = "larger than the limit";
  }
  CHECK(found(cache, key("a")) == miss);
  check_contains(cache.why_missed(key("a")), {reason});
  cache.store(key("a"), "new");
  CHECK(found(cache, key("a")) == "new");
  CHECK(detail::read_file(elsewhere) == sound);
  CHECK(contents().files == kept_files);
  CHECK_FALSE(cache.take_warning());
}

TEST_CASE_FIXTURE(Place, "a payload that is not accepted gives way to the disk's, then to a new one") {
  settings.memory_bytes = 1 << 20;
  Cache cache(settings);
  cache.store(key("a"), "first");
  Cache(settings).store(key("a"), "second");
  const auto wanting = [&](std::string_view wanted) {
    return *cache.make_once(
        key("a"), [&](std::string_view payload) { return payload == wanted; }, detail::Stop(), [] { return "made"; });
  };
  CHECK(wanting("first") == "first");
  CHECK(wanting("second") == "second");
  CHECK(wanting("third") == "made");
  CHECK(found(cache, key("a")) == "made");
}

TEST_CASE_FIXTURE(Place, "memory is bounded, and the least recently used goes first") {
  settings.disk_bytes = 0;
  settings.memory_bytes = 35'000;
  Cache cache(settings);
  const std::string payload(10'000, 'x');
  for (int i = 0; i < 3; ++i) cache.store(key(i), payload);
  for (int again = 0; again < 10; ++again) cache.store(key(2), payload);
  CHECK(found(cache, key(0)) == payload);
  cache.store(key(3), payload);
  CHECK(found(cache, key(1)) == miss);
  cache.store(key(3), std::string(40'000, 'x'));
  CHECK(found(cache, key(3)) == miss);
  CHECK(found(cache, key(0)) == payload);
  CHECK(found(cache, key(2)) == payload);
  CHECK(cache.why_missed(key(1)) == "the disk cache is turned off");
  CHECK_FALSE(cache.begin_file(key(0)));
  CHECK_FALSE(fs::exists(settings.folder));
  CHECK_FALSE(cache.take_warning());
}

TEST_CASE_FIXTURE(Place, "a miss is explained by the nearest entry of its subject") {
  const std::string one(64, '1');
  const std::string two(64, '2');
  const CacheKey stored{.subject = "k.cu",
                        .facts = {{"the source", one},
                                  {"the target", "sm_90"},
                                  {"the options", ""},
                                  {"header near/level.h", "absent"},
                                  {"header level.h", one}}};
  Cache cache(settings);
  CHECK(cache.why_missed(stored) == "nothing is stored for k.cu");
  cache.store(stored, "code");
  cache.store({.subject = "k.cu", .facts = {{"a", "1"}, {"b", "2"}, {"c", "3"}, {"d", "4"}, {"e", "5"}}}, "unlike");
  const auto reason = [&](const std::function<void(std::vector<detail::Fact>&)>& edit) {
    CacheKey edited = stored;
    edit(edited.facts);
    return cache.why_missed(edited);
  };
  CHECK(reason([&](auto& facts) { facts[4].value = two; }) == "header level.h changed");
  CHECK(reason([](auto& facts) { facts[1].value = "sm_80"; }) == "the target changed from 'sm_90' to 'sm_80'");
  CHECK(reason([](auto& facts) { facts[2].value = "-G"; }) == "the options changed from nothing to '-G'");
  CHECK(reason([](auto& facts) { facts[2].value = "-G\n\x1b[2J"; }) == "the options changed");
  CHECK(reason([](auto& facts) { facts[4].value = "absent"; }) == "header level.h is gone");
  CHECK(reason([](auto& facts) { std::swap(facts[3], facts[4]); }) == "the order of its inputs changed");
  CHECK(reason([&](auto& facts) { facts.push_back({"header new.h", two}); }) == "header new.h is now used");
  CHECK(reason([&](auto& facts) {
          facts[3].value = two;
          facts.pop_back();
        }) == "header near/level.h now exists, header level.h is no longer used");
  check_contains(reason([&](auto& facts) {
                   for (auto& fact : facts) fact.value = two + "0";
                 }),
                 {"the source changed, the target changed, the options changed, and 2 more changes"});
  CHECK(cache.why_missed(stored) == "its entry no longer applies");
  CHECK(cache.why_missed({.subject = "other.cu", .facts = {}}) == "nothing is stored for other.cu");
}

}  // namespace
}  // namespace cukload::test
