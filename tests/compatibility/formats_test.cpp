// Files that the first release wrote, from tests/cases/stored. Never write them anew: add files for a new version.

#include <cukload/binary.hpp>
#include <cukload/object.hpp>

#include "compile/cache/entry_format.hpp"
#include "compile/cache/ledger.hpp"
#include "harness/command/machines.hpp"
#include "job/capture/capture.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"
#include "tuning/format.hpp"

#include <algorithm>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;
using detail::read_file;

fs::path stored(std::string_view name) { return case_file("stored") / name; }

fs::path only_file(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file() && entry.path().filename() != ".lock") files.push_back(entry.path());
  }
  REQUIRE_EQ(files.size(), 1);
  return files.front();
}

std::string replaced(std::string text, std::string_view part, std::string_view with) {
  REQUIRE(detail::contains(text, part));
  return text.replace(text.find(part), part.size(), with);
}

TEST_CASE("compiled outputs open whole") {
  for (const char* name : {"scale.cubin", "scale.ptx", "scale.fatbin"}) {
    INFO(name);
    const Image image = Image::file(stored(name));
    CHECK_EQ(image.data().size(), fs::file_size(stored(name)));
    CHECK_EQ(image.kernel("scale").signature(), "scale(float*, int)");
    CHECK_EQ(image.kernel("scale").params.at(1).offset, 8);
    CHECK_EQ(image.global("offset").size, 4);
  }
  CHECK_EQ(detail::join(Image::file(stored("scale.fatbin")).targets(), " "), "sm_90 compute_90");
  CHECK(Object::file(stored("scale.ltoir")).format() == ObjectFormat::lto_ir);
  CHECK(Object::file(stored("relocatable.cubin")).format() == ObjectFormat::cubin);
  CHECK(Binary::file(stored("relocatable.cubin")).contents(0).relocatable);
}

TEST_CASE("a saved benchmark is a baseline, and one of a newer format is refused") {
  const auto bench = [](const fs::path& baseline) {
    return on_stand_in({"bench", "stored/scale.cu", "zeros:64", "64", "--timer", "events", "--max-seconds", "0.01",
                        "--baseline", baseline, "--json"});
  };
  const Json baseline = bench(stored("bench.json")).json()["baseline"];
  const std::string text = read_file(stored("bench.json"));
  const Json saved(text);
  CHECK_EQ(baseline["p50_us"].number(), saved["p50_us"].number());
  CHECK_EQ(baseline["same_source"].dump(), "true");
  for (const Json& difference : baseline["differences"].items()) {
    const std::string what = difference.text();
    CHECK_MESSAGE(!saved["options"].has(what.substr(0, what.find(':'))), what);
  }

  const Scratch scratch;
  bench(scratch.write("newer.json", replaced(text, R"("format": 1)", R"("format": 99)")))
      .expect(2, {"its format is 99"});
}

TEST_CASE("a capture opens whole, and one of a newer format is refused") {
  const job::Capture capture = job::read_capture(stored("capture"));
  CHECK_EQ(capture.symbol, "first");
  CHECK_EQ(capture.shape.grid, std::array{2U, 1U, 1U});
  CHECK_EQ(capture.shape.block, std::array{32U, 1U, 1U});
  CHECK_EQ(capture.arguments.at(1), std::string("\7\0\0\0", 4));
  CHECK_EQ(capture.allocations.at(0).before, std::string(64, '\0'));
  CHECK_EQ(capture.allocations.at(0).after(), "\xff\xff\xff\xff" + std::string(60, '\0'));
  CHECK_EQ(capture.globals.at(0).symbol, "counter");
  without_gpu({"inspect", "stored/capture"}).expect(0, {"first"});

  const Scratch scratch;
  scratch.write("launch.capture", replaced(read_file(stored("capture/launch.capture")), "capture 1", "capture 99"));
  without_gpu({"inspect", scratch.path()}).expect(1, {"has format 99"});
}

TEST_CASE("a saved report of a start is a baseline, and one of a newer format is refused") {
  const auto startup = [](const fs::path& file) {
    return without_gpu({"startup", "--json", "--baseline", file, "--", "true"});
  };
  const std::string text = read_file(stored("startup.json"));
  CHECK_EQ(startup(stored("startup.json")).json()["baseline"].dump(), Json(text)["totals"].dump());
  const Scratch scratch;
  startup(scratch.write("newer.json", replaced(text, R"("format":1)", R"("format":99)"))).expect(2, {"format is 99"});
}

TEST_CASE("tuning results open whole") {
  const fs::path path = only_file(stored("tuning"));
  const std::string text = read_file(path);
  const detail::TuningFile file = detail::parse_tuning_file(text);
  CHECK(path.filename().native().starts_with(file.key.digest()));
  std::string again = detail::tuning_header(file.key);
  for (const detail::TuningRecord& record : file.records) again += detail::tuning_line(record);
  CHECK_EQ(again, text);

  const VariantResult first = file.records.at(0).result.value_or(VariantResult{});
  CHECK_EQ(first.variant.label(), "GAIN=2 BLOCK=64");
  CHECK_EQ(first.max_registers, 0);
}

/// The stored sweep, as if it had been made with this machine's compiler and driver.
struct StoredSweep {
  Scratch scratch;
  fs::path results;
  fs::path launch;

  StoredSweep() {
    call("tune", {"--vary", "GAIN=1"}, "probe").expect(0);
    const detail::TuningKey here = detail::parse_tuning_file(read_file(only_file(scratch / "probe"))).key;
    const std::string text = read_file(only_file(stored("tuning")));
    const detail::TuningKey then = detail::parse_tuning_file(text).key;
    detail::TuningKey key = then;
    for (detail::Fact& fact : key.facts) {
      const auto own = std::ranges::find(here.facts, fact.label, &detail::Fact::label);
      if (own != here.facts.end() && (fact.label == "the compiler" || fact.label == "the driver")) fact = *own;
    }
    const auto copy = [&](const fs::path& file, std::string_view content) {
      const std::string name = replaced(file.lexically_relative(stored("")), then.digest(), key.digest());
      return scratch.write(name, content);
    };
    results = copy(only_file(stored("tuning")), replaced(text, tuning_header(then), tuning_header(key)));
    launch = copy(only_file(stored("tuning/launches")), read_file(only_file(stored("tuning/launches"))));
  }

  [[nodiscard]] StandInOutcome call(const char* verb, const Words& words, std::string_view folder = "tuning") const {
    return on_stand_in(joined({verb, "stored/scale.cu", "data=zeros:1K", "n=1K", "--json"}, words), {"SCRIBBLE=0:3:1"},
                       {"CUKLOAD_TUNING_DIR=" + (scratch / folder).string()});
  }
};

TEST_CASE_FIXTURE(StoredSweep, "a stored sweep is found again with its launch, unless its format is newer") {
  const StandInOutcome unchecked = call("run", {"--tuned"});
  check_contains(unchecked.err, {"looser checks"});
  const Json run = unchecked.json();
  CHECK_EQ(run["block"].dump(), "[64,1,1]");
  CHECK_EQ(run["grid"].dump(), "[16,1,1]");
  const Json sweep = call("tune", {"--vary", "GAIN=2,absent", "--vary", "BLOCK=64,2048", "--block", "BLOCK", "--grid",
                                   "cdiv(n,BLOCK)"})
                         .json();
  CHECK_EQ(sweep["resumed"].number(), 4);
  CHECK_EQ(sweep["winner"]["name"].text(), "GAIN=2 BLOCK=64");
  CHECK_FALSE(detail::contains(call("run", {"--tuned"}).err, "looser checks"));

  for (const fs::path& path : {launch, launch.parent_path()}) {
    fs::permissions(path, fs::perms::others_write, fs::perm_options::add);
    call("run", {"--tuned"}).expect(1, {path.native(), "chmod o-w"});
    fs::permissions(path, fs::perms::others_write, fs::perm_options::remove);
  }

  detail::write_file(launch, replaced(read_file(launch), "cukload-launch-1", "cukload-launch-99"));
  call("run", {"--tuned"}).expect(1, {"format 99", "Upgrade"});
  detail::write_file(launch, "--block 64");
  call("run", {"--tuned"}).expect(1, {"damaged"});
  detail::write_file(results, replaced(read_file(results), "cukload-tuning 1", "cukload-tuning 98"));
  call("run", {"--tuned"}).expect(1, {"format 98", "Upgrade"});
}

TEST_CASE("a cache's entry and ledger open whole, and those of another version are passed over") {
  const Scratch scratch;
  const detail::CacheSettings settings{.folder = scratch / "cache", .disk_bytes = 1'000'000};
  detail::Cache cache(settings);
  cache.store({.subject = "another"}, "it makes the folder");
  const auto store = detail::Folder::open_store(detail::disk_settings(settings));
  if (!store) throw std::runtime_error("the cache made no folder");
  const auto put = [&](const std::string& name, std::string_view content) {
    detail::write_file(store->path() / name, content);
    fs::permissions(store->path() / name, fs::perms::owner_read | fs::perms::owner_write);
  };
  const auto with_version_99 = [](std::string bytes, std::size_t offset) {
    return bytes.replace(offset, 1, 1, char{99});
  };

  const std::string bytes = read_file(stored("cache.entry"));
  put("copy", bytes);
  const detail::StoredEntry entry = read_entry(store->open_file("copy"), bytes.size(), detail::EntryPart::whole);
  CHECK_EQ(entry.key.subject, "scale.cu");
  CHECK(detail::contains(entry.payload, read_file(stored("scale.cubin"))));
  const auto is_hit = [&](std::string_view content) {
    put(key_digest(entry.key) + ".entry", content);
    return detail::Cache(settings).find(entry.key, [](std::string_view) { return true; }) != nullptr;
  };
  CHECK(is_hit(bytes));
  CHECK_FALSE(is_hit(with_version_99(bytes, 8)));
  check_contains(cache.why_missed(entry.key), {"another version"});

  put("ledger", read_file(stored("cache.ledger")));
  CHECK_EQ(detail::Ledger(*store).read().written, bytes.size());
  put("ledger", with_version_99(read_file(stored("cache.ledger")), 0));
  CHECK_FALSE(detail::Ledger(*store).read().known);
}

}  // namespace
}  // namespace cukload::test
