#include "compile/pch/pch_compile.hpp"
#include "compile/pch/pch_prefix.hpp"
#include "compile/workers/fixture.hpp"
#include "compile/workers/worker_pool.hpp"
#include "harness/toolkit.hpp"
#include "harness/variable.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <sys/personality.h>

#include <cstdlib>
#include <filesystem>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;
using detail::Cache;
using detail::Dispatcher;
using detail::NvrtcJob;

/// Headers that are slow to read and leave little behind, so that the tests don't write hundreds of megabytes.
/// They grow until they are slow on this machine, whatever it is.
NvrtcJob slow_job(int version, std::string_view header = "") {
  const auto job_with = [&](int repeats) {
    NvrtcJob job =
        job_for("// A comment.\n#include <cuda_fp16.h>\n#include \"slow.h\"\n\n#define VERSION " +
                std::to_string(version) + "\n__global__ void k(__half* out) { int unused; *out = scale(VERSION); }\n");
    std::string code(header);
    for (int count = 0; count < repeats; ++count) code += "#include \"blank.h\"\n";
    code += "namespace { __device__ __half scale(int x) { return x * FACTOR; } }\n";
    job.headers = {{.name = "first.h", .code = "#define FACTOR 3\n"},
                   {.name = "slow.h", .code = code},
                   {.name = "blank.h", .code = "#undef X\n" + std::string(100'000, '\n')}};
    job.options.emplace_back("--pre-include=first.h");
    job.name_expressions = {"k"};
    return job;
  };
  static const int repeats = [&] {
    const detail::Nvrtc nvrtc(toolkit());
    (void)nvrtc.run(small_job());
    const auto cost = [&](int count) { return nvrtc.run(job_with(count), {}, detail::Stop()).cpu_ms; };
    constexpr int sample = 60;
    return static_cast<int>(sample * 400 / (cost(sample) - cost(0)));
  }();
  return job_with(repeats);
}

detail::NvrtcResult plain(const NvrtcJob& job) { return detail::Nvrtc(toolkit()).run(job); }

bool skip_without_pch() { return skip_before_nvrtc(12080); }

bool can_fix_addresses() {
  const auto before = static_cast<unsigned>(::personality(0xffffffff));
  return ::personality(before | ADDR_NO_RANDOMIZE) != -1 && ::personality(before) != -1;
}

/// A new process: a new cache and engine on the same folder.
struct NewProcess {
  detail::NvrtcResult result;
  Dispatcher::Tally tally;

  NewProcess(const Scratch& folder, const NvrtcJob& job) {
    Cache cache({.folder = folder.path()});
    Dispatcher engine(toolkit(), {}, &cache);
    result = run(engine, job, Place::here);
    tally = engine.tally();
  }
};

fs::path header_in(const Scratch& folder) {
  for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
    if (entry.is_regular_file() && entry.file_size() > 1'000'000) return entry.path();
  }
  return {};
}

/// What each prefix moves, the shortest first: "[] [#include <a>]".
std::string prefixes_of(const std::string& code, std::vector<detail::NvrtcHeader> headers = {}) {
  NvrtcJob job = job_for(code);
  job.headers = std::move(headers);
  const detail::PchPrefixes prefixes(job);
  std::vector<std::string> all;
  for (const auto& prefix : prefixes.all()) {
    std::vector<std::string> steps;
    steps.reserve(prefix.steps.size());
    for (const auto& step : prefix.steps) steps.emplace_back(step.text);
    all.push_back('[' + detail::join(steps, ";") + ']');
  }
  return detail::join(all, " ");
}

TEST_CASE("a prefix ends with the last include that can be precompiled") {
  CHECK_EQ(prefixes_of("// x\n#define A\n#include <a>\n#define B\nint x;\n#include <b>\n"),
           "[] [#define A;#include <a>]");
  CHECK_EQ(prefixes_of("#ifdef A\n# include <a>\n#endif\nint x;"), "[] [#ifdef A\n# include <a>\n#endif]");
  CHECK_EQ(prefixes_of("#include <a>\n#if 1\n#include <b>\nint x;\n#endif"), "[] [#include <a>]");
  CHECK_EQ(prefixes_of("#include <a>\n#line 7\n#include <b>\n"), "[] [#include <a>]");
  CHECK_EQ(prefixes_of("#include <a>\n#pragma nv_hdrstop\n#include <b>\n"), "[] [#include <a>]");
  CHECK_EQ(prefixes_of("/* #include <a> */\n#define A\n"), "[]");
}

TEST_CASE("a prefix may also end before a header of the user's, or inside it") {
  const std::string code = "#include <a>\n#include \"./k.h\"\n";
  CHECK_EQ(prefixes_of(code, {{.name = "./k.h", .code = "#pragma once\n#include <b>\nint x;"}}),
           "[] [#include <a>] [#include <a>;#include <b>] [#include <a>;#include \"./k.h\"]");
  CHECK_EQ(prefixes_of(code, {{.name = "./k.h", .code = "#include <b>\n#pragma nv_hdrstop\nint x;"}}),
           "[] [#include <a>] [#include <a>;#include <b>]");
  // The second include must find the header whole.
  CHECK_EQ(prefixes_of(code + "int y;\n#include \"./k.h\"\n", {{.name = "./k.h", .code = "#include <b>\nint x;"}}),
           "[] [#include <a>] [#include <a>;#include \"./k.h\"]");
}

TEST_CASE("a prefix's digest covers all that it depends on, and nothing after it") {
  NvrtcJob base = job_for("#define A\n#include <a>\nint x;\n#include \"./later.h\"");
  base.headers = {{.name = "a", .code = "1"}, {.name = "./later.h"}};
  const auto digest_after = [&](const std::function<void(NvrtcJob&)>& change) {
    NvrtcJob job = base;
    change(job);
    const detail::PchPrefixes prefixes(job);
    return prefixes.all().empty() ? "none" : prefixes.all().back().digest;
  };
  const std::string digest = digest_after([](NvrtcJob&) {});
  CHECK(digest != "none");
  CHECK(digest_after([](NvrtcJob& job) { job.code += "int y;"; }) == digest);
  CHECK(digest_after([](NvrtcJob& job) { job.headers.back().code = "int y;"; }) == digest);
  CHECK(digest_after([](NvrtcJob& job) { job.code.insert(0, "\n"); }) != digest);
  CHECK(digest_after([](NvrtcJob& job) { job.name = "other.cu"; }) != digest);
  CHECK(digest_after([](NvrtcJob& job) { job.headers.front().code = "2"; }) != digest);
  CHECK(digest_after([](NvrtcJob& job) { job.headers.front().name = "b"; }) != digest);
  CHECK(digest_after([](NvrtcJob& job) { job.options.emplace_back("-DB"); }) != digest);
  CHECK(digest_after([](NvrtcJob& job) { job.is_self_contained = false; }) == "none");
  CHECK(digest_after([](NvrtcJob& job) { job.options.emplace_back("--pch"); }) == "none");
  CHECK(digest_after([](NvrtcJob& job) { job.headers.front().code = "__TIME__"; }) == "none");
}

TEST_CASE("without sharing, the second slow compile makes a header that changes no result") {
  if (skip_without_pch()) return;
  const Variable randomised("CUKLOAD_FIXED_ADDRESSES", "0");
  const Scratch folder;
  Cache cache({.folder = folder.path()});
  const detail::NvrtcResult expected = plain(slow_job(3));
  check_contains(expected.log, {"unused"});
  for (const Place place : {Place::here, Place::worker}) {
    Dispatcher engine(toolkit(), {.worker_program = place == Place::here ? "/absent" : ""}, &cache);
    CHECK(run(engine, slow_job(1), place).succeeded);
    CHECK(engine.tally().headers_made == 0);
    CHECK(run(engine, slow_job(2), place).succeeded);
    check_same(run(engine, slow_job(3), place), expected);
    CHECK(engine.tally().headers_made == 1);
    CHECK(engine.tally().headers_used == 2);
    CHECK(header_in(folder).empty());
    if (place == Place::worker) continue;

    NvrtcJob wrong = slow_job(3);
    wrong.code += "wrong";
    check_same(run(engine, wrong, place), plain(wrong));
    NvrtcJob edited = slow_job(3);
    edited.headers.front().code = "#define FACTOR 4\n";
    CHECK((run(engine, edited, place).output != expected.output));
    CHECK(engine.tally().headers_used == 2);
  }
}

TEST_CASE("no header is kept that would hide a warning, not pay or not fit") {
  if (skip_without_pch()) return;
  const Scratch folder;
  const auto second_result = [&](const NvrtcJob& job, std::uint64_t bound) {
    Cache cache({.folder = folder.path(), .disk_bytes = bound});
    Dispatcher engine(toolkit(), {}, &cache);
    const detail::NvrtcResult first = run(engine, job, Place::here);
    check_same(run(engine, job, Place::here), first);
    CHECK(engine.tally().headers_made == 0);
    CHECK(header_in(folder).empty());
    return first;
  };
  check_contains(second_result(slow_job(1, "#warning from the header\n"), 1 << 30).log, {"from the header"});
  CHECK(second_result(slow_job(1), 1 << 20).succeeded);
  CHECK(second_result(slow_job(1), 0).succeeded);

  NvrtcJob slow_body = slow_job(1);
  slow_body.code = "#include \"first.h\"\nstruct Stop;\n" + slow_body.code;
  CHECK(second_result(slow_body, 1 << 30).succeeded);
}

TEST_CASE("processes share a header, and survive its damage") {
  if (skip_without_pch() || skip_if(!can_fix_addresses(), "address randomisation can't be turned off")) return;
  const Scratch folder;
  const int persona = ::personality(0xffffffff);
  const detail::NvrtcResult expected = plain(slow_job(3));
  CHECK(NewProcess(folder, slow_job(1)).tally.workers_started == 0);
  CHECK(NewProcess(folder, slow_job(2)).tally.headers_made == 1);
  const NewProcess third(folder, slow_job(3));
  check_same(third.result, expected);
  CHECK(third.tally.headers_made == 0);
  CHECK(third.tally.headers_used == 1);
  CHECK(::personality(0xffffffff) == persona);
  CHECK(Cache({.folder = folder.path()}).usage().side_files.files == 1);

  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment.
  ::setenv("CUKLOAD_FIXED_ADDRESSES", "0", 1);
  CHECK(NewProcess(folder, slow_job(3)).tally.workers_started == 0);
  ::unsetenv("CUKLOAD_FIXED_ADDRESSES");
  // NOLINTEND(concurrency-mt-unsafe)

  fs::resize_file(header_in(folder), 2'000'000);
  const NewProcess after_cut(folder, slow_job(3));
  check_same(after_cut.result, expected);
  CHECK(after_cut.tally.headers_made == 1);
  fs::remove(header_in(folder));
  check_same(NewProcess(folder, slow_job(3)).result, expected);
}

TEST_CASE("one engine stops making shared headers at a quarter of the cache's bound") {
  const Scratch folder;
  Cache cache({.folder = folder.path(), .disk_bytes = 1 << 20});
  const auto written = std::make_shared<detail::PchBytes::element_type>(0);
  int kept = 0;
  for (const char* prefix : {"a", "b", "c", "d"}) {
    const auto shelf = detail::shared_pch_entry(cache, {.facts = {{.value = prefix}}}, "layout", written);
    auto slot = shelf->begin();
    if (!slot) continue;
    detail::write_file(slot->path(), std::string(200'000, 'x'));
    if (shelf->keep(*slot)) ++kept;
  }
  CHECK(kept == 2);
}

/// A shelf that vouches for whatever file it is given.
class CredulousShelf final : public detail::PchCacheEntry {
public:
  explicit CredulousShelf(std::string_view bytes)
      : file_(std::make_shared<detail::Descriptor>(detail::memory_file(bytes))) {}

  std::optional<detail::PchHistory> history() override { return detail::PchHistory{.wait = 1, .prefix_ms = 1}; }
  void set_history(const detail::PchHistory& /*history*/) override {}
  detail::PchFile find() override { return file_; }
  std::optional<detail::SideFileWriter> begin() override { return std::nullopt; }
  detail::PchFile keep(detail::SideFileWriter& /*slot*/) override { return nullptr; }
  void drop() override { file_ = nullptr; }

private:
  detail::PchFile file_;
};

TEST_CASE("a header that NVRTC refuses or dies of is dropped") {
  if (skip_without_pch()) return;
  const Scratch folder;
  const NvrtcJob job = job_for("#include <cuda_fp16.h>\n__global__ void k(__half* out) { *out = 1; }\n");
  const detail::NvrtcResult expected = plain(job);
  const detail::Stop stop;
  detail::WorkerPool pool(toolkit(), {});
  for (const std::size_t kept_bytes : {std::size_t{10}, std::size_t{4'000'000}}) {
    const detail::PchPrefixes prefixes(job);
    detail::PchEntries entries(prefixes.all().size());
    detail::PchActivity activity;
    CHECK(pool.with_worker("work", stop, [&](detail::Executor& site) {
      if (!entries.back()) {
        REQUIRE(
            site.compile(prefixes.job_to_make(prefixes.all().back()), {.create_at = folder / "made"}, stop).pch_worked);
        entries.back() = std::make_unique<CredulousShelf>(detail::read_file(folder / "made").substr(0, kept_bytes));
      }
      check_same(detail::compile_with_pch(prefixes, entries, site, activity, stop).run.result, expected);
      CHECK(entries.back()->find() == nullptr);
    }));
    CHECK(activity.used == 0);
  }
}

}  // namespace
}  // namespace cukload::test
