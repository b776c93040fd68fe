#include "compile/cache/fixture.hpp"
#include "compile/cache/lock_file.hpp"

#include <unistd.h>

#include <atomic>
#include <list>
#include <stdexcept>
#include <thread>
#include <vector>

namespace cukload::test {
namespace {

using detail::sleep_ms;

constexpr int forever_ms = 100'000'000;

std::string mine() { return "mine"; }

/// Another process that is in the middle of making `key("a")`.
class Owner {
public:
  explicit Owner(const CacheSettings& settings, const std::function<void()>& work = ::pause)
      : child_([&] {
          Cache cache(settings);
          return made(cache, key("a"), [&] {
                   started_.send();
                   work();
                   return "theirs";
                 }) == "theirs";
        }) {
    started_.await();
  }

  Child* operator->() { return &child_; }

private:
  Signal started_;
  Child child_;
};

TEST_CASE_FIXTURE(Place, "32 processes on one cold key make it once") {
  const Signal go;
  const Signal makes;
  std::list<Child> ranks;
  for (int rank = 0; rank < 32; ++rank) {
    ranks.emplace_back([&] {
      Cache cache(settings);
      go.await();
      const std::string result = made(cache, key("a"), [&] {
        makes.send();
        sleep_ms(50);
        return "code";
      });
      return result == "code" && !cache.take_warning();
    });
  }
  go.send(32);
  for (Child& rank : ranks) CHECK(rank.succeeded());
  CHECK(makes.drain() == 1);
  CHECK(std::filesystem::is_empty(store() / "work"));
}

TEST_CASE_FIXTURE(Place, "threads make an entry once, after the first of them has failed") {
  SUBCASE("with a disk") { settings.memory_bytes = 0; }
  SUBCASE("without") {
    settings.disk_bytes = 0;
    settings.memory_bytes = 1 << 20;
  }
  Cache cache(settings);
  std::atomic<int> makes = 0;
  std::atomic<int> served = 0;
  std::atomic<int> failed = 0;
  const auto make = [&] {
    sleep_ms(20);
    if (++makes == 1) throw std::runtime_error("no");
    return "code";
  };
  std::vector<std::jthread> threads(16);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      try {
        if (made(cache, key("a"), make) == "code") ++served;
      } catch (const std::runtime_error&) {
        ++failed;
      }
    });
  }
  threads.clear();
  CHECK(makes == 2);
  CHECK(failed == 1);
  CHECK(served == 15);
}

TEST_CASE_FIXTURE(Place, "a failure stores nothing, and frees the key") {
  Cache cache(settings);
  CHECK_THROWS_AS(static_cast<void>(made(cache, key("a"), []() -> std::string { throw std::runtime_error("no"); })),
                  std::runtime_error);
  CHECK(contents().files == 0);
  CHECK(made(cache, key("a"), mine) == "mine");
}

TEST_CASE_FIXTURE(Place, "nested calls finish, even on the same key") {
  settings.stall_ms = forever_ms;
  Cache cache(settings);
  std::atomic<int> part_makes = 0;
  const auto part = [&] { return std::to_string(++part_makes); };
  const auto link = [&](int number) {
    static_cast<void>(made(cache, key(number), [&] { return made(cache, key("part"), part) + " linked"; }));
  };
  {
    const std::jthread other(link, 1);
    link(2);
  }
  CHECK(found(cache, key(1)) == "1 linked");
  CHECK(found(cache, key(2)) == "1 linked");
  CHECK(made(cache, key("a"), [&] { return made(cache, key("a"), mine); }) == "mine");
}

TEST_CASE_FIXTURE(Place, "a lock dies with its owner, though a child that it forked lives on") {
  settings.stall_ms = forever_ms;
  const Signal forked;
  const Signal finished;
  Owner owner(settings, [&] {
    const Child descendant([&] {
      forked.send();
      finished.await();
      return true;
    });
    ::pause();
  });
  forked.await();
  owner->kill();
  Cache cache(settings);
  detail::Stop stop;
  stop.allow_seconds(30);
  CHECK(*cache.make_once(key("a"), accept_any, stop, mine) == "mine");
  finished.send();
}

TEST_CASE_FIXTURE(Place, "a slow owner that shows life is waited for") {
  settings.stall_ms = 500;
  Owner owner(settings, [] { sleep_ms(1200); });
  Cache cache(settings);
  CHECK(made(cache, key("a"), mine) == "theirs");
  CHECK(owner->succeeded());
}

TEST_CASE_FIXTURE(Place, "no owner is waited for without end") {
  Owner owner(settings);
  SUBCASE("one that is stopped loses its lock") {
    owner->suspend();
    settings.stall_ms = 50;
    settings.longest_wait_ms = forever_ms;
  }
  SUBCASE("one that hangs is left to it") {
    settings.stall_ms = forever_ms;
    settings.longest_wait_ms = 50;
  }
  Cache cache(settings);
  CHECK(found(cache, key("a")) == miss);
  CHECK(made(cache, key("a"), mine) == "mine");
  CHECK(found(cache, key("a")) == "mine");
  CHECK(std::filesystem::exists(file(key("a"), StoredKind::lock)) == (settings.stall_ms == forever_ms));
}

TEST_CASE_FIXTURE(Place, "a stop ends the wait for a process") {
  const Owner owner(settings);
  Cache cache(settings);
  detail::Stop stop;
  stop.allow_seconds(0.02);
  check_error(ErrorCode::timed_out, {"waiting for another compile of k.cu"},
              [&] { static_cast<void>(cache.make_once(key("a"), accept_any, stop, mine)); });
  CHECK(std::filesystem::exists(file(key("a"), StoredKind::lock)));
}

TEST_CASE_FIXTURE(Place, "the wait for a thread is bounded, and a stop ends it") {
  settings.longest_wait_ms = 50;
  Cache cache(settings);
  const Signal started;
  const Signal finished;
  const std::jthread owner([&] {
    static_cast<void>(made(cache, key("a"), [&] {
      started.send();
      finished.await();
      return "theirs";
    }));
  });
  started.await();
  detail::Stop stop;
  stop.cancel();
  check_error(ErrorCode::cancelled, {"k.cu"},
              [&] { static_cast<void>(cache.make_once(key("a"), accept_any, stop, mine)); });
  CHECK(made(cache, key("a"), mine) == "mine");
  finished.send();
}

TEST_CASE_FIXTURE(Place, "all works on a filesystem without locks, where age tells a leftover") {
  settings.disk_bytes = 10'000;
  CHECK(Child([&] {
          break_locks();
          Cache cache(settings);
          bool served = true;
          for (int i = 0; i < 100; ++i) {
            served = served && made(cache, key(i), mine) == "mine" && found(cache, key(i)) == "mine";
          }
          served = served && !add_side_file(cache, key("side"), "header").empty();
          overwrite(file(key("new"), StoredKind::part), "");
          overwrite(file(key("old"), StoredKind::part), "");
          std::filesystem::last_write_time(file(key("old"), StoredKind::part),
                                           std::filesystem::file_time_type::clock::now() - std::chrono::hours(25));
          return served && cache.prune().files == 1 && !cache.take_warning();
        }).succeeded());
  CHECK(contents().bytes <= 10'000);
  CHECK(std::filesystem::remove(file(key("new"), StoredKind::part)));
  CHECK(std::filesystem::is_empty(store() / "work"));
}

}  // namespace
}  // namespace cukload::test
