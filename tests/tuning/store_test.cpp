#include "tuning/store.hpp"

#include "harness/check.hpp"
#include "harness/paths.hpp"

#include <sys/stat.h>

#include <thread>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;
using namespace detail;

VariantResult timed(int tile, double us) {
  return {.variant = {.values = {{"TILE", std::to_string(tile)}}}, .us = {.count = 9, .p50 = us}};
}

VariantResult wrong(int tile) { return {.variant = timed(tile, 0).variant, .status = VariantStatus::wrong}; }

TuningKey key_of(const std::string& size) { return {.facts = {{"the problem size", size}}}; }

struct WithFolder {
  Scratch scratch;
  fs::path folder = scratch / "results";

  [[nodiscard]] TuningStore store() const { return {folder, key_of("n=1")}; }
  [[nodiscard]] fs::path only_file() const { return fs::directory_iterator(folder)->path(); }
  [[nodiscard]] std::string winner() const { return store().winner().value_or(VariantResult{}).variant.label(); }
};

TEST_CASE_FIXTURE(WithFolder, "a result is read back as it was, however the file was saved") {
  const VariantResult result{.variant = {.values = {{"T", "a\tb%41"}, {"N", "é"}}},
                             .reason = "one\r\ntwo\xff%",
                             .us = {.count = 30, .min = 0.1, .max = 7, .p50 = 1.0 / 3, .p95 = 5},
                             .max_registers = 40};
  store().append("s", result);
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : read_file(only_file())) saved += c == '\n' ? std::string("\r\n") : std::string(1, c);
  write_file(only_file(), saved.substr(0, saved.size() - 2));

  const VariantResult read = store().results("s").at(0);
  CHECK_EQ(read.variant.label(), result.variant.label());
  CHECK_EQ(read.reason, result.reason);
  CHECK_EQ(read.us.p50, result.us.p50);
  CHECK_EQ(read.us.p95.value_or(0), 5);
  CHECK_FALSE(read.us.p99.has_value());
  CHECK_EQ(read.max_registers, 40);
  CHECK(store().results("another").empty());
}

TEST_CASE_FIXTURE(WithFolder, "results may be a group's, but what every user may write to is refused") {
  const mode_t before = ::umask(0);
  store().conclude("s", std::vector{timed(8, 20)});
  merge_tuning(folder, scratch / "merged/below");
  ::umask(before);
  CHECK(fs::status(folder).permissions() == fs::perms{0775});
  CHECK(fs::status(only_file()).permissions() == fs::perms{0664});
  CHECK_EQ(winner(), "TILE=8");
  CHECK(TuningStore(scratch / "merged/below", key_of("n=1")).winner().has_value());

  for (const fs::path& path : {folder, only_file()}) {
    fs::permissions(path, fs::perms::others_write, fs::perm_options::add);
    const auto refuses = [&](const auto& action) { check_error(ErrorCode::io, {path.native(), "chmod o-w"}, action); };
    refuses([&] { static_cast<void>(winner()); });
    refuses([&] { store().append("s", timed(16, 10)); });
    refuses([&] { merge_tuning(folder, scratch / "other"); });
    fs::permissions(path, fs::perms::others_write, fs::perm_options::remove);
  }
  CHECK_EQ(store().results("s").size(), 1);
}

TEST_CASE_FIXTURE(WithFolder, "a file cut at any byte gives no false winner, and spoils no later result") {
  store().conclude("s", std::vector{timed(8, 20), timed(16, 10)});
  const fs::path file = only_file();
  const std::string whole = read_file(file);
  for (std::size_t size = 0; size + 1 < whole.size(); ++size) {
    write_file(file, whole.substr(0, size));
    REQUIRE_EQ(winner(), "");
  }
  check_contains(store().why_no_winner(), {"not finished"});
  store().append("s", timed(32, 5));
  CHECK_EQ(store().results("s").size(), 3);
}

TEST_CASE_FIXTURE(WithFolder, "shards write at once, and the best of their leaders wins") {
  {
    std::vector<std::jthread> shards(4);
    int first = 0;
    for (std::jthread& shard : shards) {
      shard = std::jthread([this, first] {
        TuningStore own = store();
        for (int tile = first; tile < 100; tile += 4) own.append("s", timed(tile, 1));
        own.conclude("s", std::vector{timed(first, first == 2 ? 5 : 9)});
      });
      ++first;
    }
  }
  CHECK_EQ(store().results("s").size(), 100);
  CHECK_EQ(winner(), "TILE=2");
}

TEST_CASE_FIXTURE(WithFolder, "the winner is the last concluded sweep's, unless it has failed since") {
  store().conclude("first", std::vector{timed(8, 1), timed(16, 2)});
  store().append("second", timed(32, 0.5));
  CHECK_EQ(winner(), "TILE=8");
  store().append("second", wrong(8));
  CHECK_EQ(winner(), "TILE=16");
  store().conclude("second", std::vector{timed(32, 7)});
  CHECK_EQ(winner(), "TILE=32");
  store().conclude("third", {});
  CHECK_EQ(winner(), "");
  check_contains(store().why_no_winner(), {"no variant"});
}

TEST_CASE_FIXTURE(WithFolder, "another key has no winner, and is told what differs") {
  check_contains(store().why_no_winner(), {"nothing has been tuned"});
  CHECK_FALSE(fs::exists(folder));
  store().conclude("s", std::vector{timed(8, 1)});
  const TuningStore other(folder, key_of("n=2"));
  fs::copy_file(only_file(), folder / (key_of("n=2").digest() + "-renamed.tuning"));
  CHECK_FALSE(other.winner().has_value());
  check_contains(other.why_no_winner(), {"the problem size was 'n=1' and is 'n=2'"});
}

TEST_CASE_FIXTURE(WithFolder, "a folder or a file merges once") {
  store().conclude("s", std::vector{timed(8, 2)});
  TuningStore(scratch / "far", key_of("n=1")).conclude("s", std::vector{timed(16, 1)});
  CHECK_EQ(merge_tuning(fs::directory_iterator(scratch / "far")->path(), folder), 1);
  CHECK_EQ(merge_tuning(scratch / "far", folder), 0);
  CHECK_EQ(merge_tuning(folder, folder), 0);
  CHECK_EQ(store().results("s").size(), 2);
  CHECK_EQ(winner(), "TILE=16");
  check_error(ErrorCode::io, {"notes.txt", "no tuning results"},
              [&] { merge_tuning(scratch.write("notes.txt", "hello"), folder); });
}

TEST_CASE_FIXTURE(WithFolder, "a newer format is refused and left as it is") {
  store().append("s", timed(8, 1));
  const std::string newer = "cukload-tuning 2\nanything";
  write_file(only_file(), newer);
  check_error(ErrorCode::io, {"format 2", "Upgrade"}, [&] { static_cast<void>(winner()); });
  check_error(ErrorCode::io, {"format 2"}, [&] { store().append("s", timed(16, 1)); });
  check_error(ErrorCode::io, {"format 2"}, [&] { merge_tuning(folder, scratch / "other"); });
  CHECK_EQ(read_file(only_file()), newer);
  CHECK_FALSE(fs::exists(scratch / "other"));
}

TEST_CASE_FIXTURE(WithFolder, "a folder that can't hold results is named") {
  scratch.write("results", "a file");
  check_error(ErrorCode::io, {folder.native(), "CUKLOAD_TUNING_DIR"}, [&] { store().append("s", timed(8, 1)); });
}

TEST_CASE_FIXTURE(WithFolder, "emptying a cache in the same folder keeps the results") {
  store().conclude("s", std::vector{timed(8, 1)});
  Cache cache(CacheSettings{.folder = folder, .disk_bytes = 1U << 20U});
  cache.store({.subject = "k.cu"}, "code");
  CHECK_EQ(cache.clear().files, 1);
  Cache(CacheSettings{.folder = folder, .disk_bytes = 1}).prune();
  CHECK_EQ(winner(), "TILE=8");
}

TEST_CASE_FIXTURE(WithFolder, "the key follows content and circumstances, and not the checkout's place") {
  const auto checkout = [&](const std::string& name, std::string_view header) {
    scratch.write(name + "/tile.h", header);
    return TuningProblem{.source = scratch.write(name + "/k.cu", "#include \"tile.h\"\nauto file = __FILE__;"),
                         .kernel = "k<A, 2>",
                         .options = {.line_info = true}};
  };
  const DeviceInfo gpu{.name = "One", .arch = "sm_90", .driver_version = 13000};
  const TuningKey key = tuning_key(checkout("a", "int x;\n"), gpu, {});
  TuningProblem moved = checkout("b", "int x;\r\n");
  moved.kernel = "k<A,2>";
  CHECK_EQ(tuning_key(moved, gpu, {}).digest(), key.digest());

  const auto differs = [&](std::string_view part, const TuningProblem& problem, const DeviceInfo& on) {
    const TuningKey other = tuning_key(problem, on, {});
    CHECK_NE(other.digest(), key.digest());
    check_contains(key_differences(key, other).at(0), {part});
  };
  differs("header tile.h has changed", checkout("c", "int y;\n"), gpu);
  differs("the GPU was 'One'", moved, {.name = "Two", .arch = "sm_90", .driver_version = 13000});
  differs("the driver was 'CUDA 13.0", moved, {.name = "One", .arch = "sm_90", .driver_version = 13010});
  moved.options.fast_math = true;
  differs("--use_fast_math", moved, gpu);
  moved.kernel = "other";
  differs("the kernel", moved, gpu);
}

}  // namespace
}  // namespace cukload::test
