// The command as scripts know it. Only ever add to this file and to json_keys.txt.

#include "harness/command/mock_ncu.hpp"
#include "harness/toolkit.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::test {
namespace {

Words words_of(std::string_view line, char separator = ' ') {
  Words words;
  for (const std::string_view word : detail::split(line, separator)) {
    if (!detail::trim(word).empty()) words.emplace_back(detail::trim(word));
  }
  return words;
}

/// Each option, with a value if it takes one, is accepted: the command gets as far as the file that isn't there.
void check_accepted(const std::string& command, std::string_view options) {
  for (const std::string& option : words_of(options, ';')) {
    const Outcome outcome = without_gpu(joined(words_of(command), words_of(option + " --json")));
    INFO(outcome);
    const Json document = outcome.json(1);
    const Json failure = detail::contains(command, "--out-dir") ? document["outputs"].items().at(0) : document;
    CHECK_EQ(failure["error"]["code"].text(), "io");
    check_contains(outcome.err, {"absent.cu"});
  }
}

constexpr std::string_view compiling =
    "-k k; --kernel k; -D A; -DA=1; --define A=1; -std=c++20; --std c++20; --link callee.cu; --lto; -dlto; --dlto;"
    "-I .; -I.; --include .; -arch=sm_90; --arch sm_90a; --arch compute_90; --arch native; -lineinfo; --lineinfo; -G;"
    "-gencode arch=compute_90,code=sm_90; --gencode arch=compute_90,code=[sm_90]; --device-debug; --use_fast_math;"
    "-use_fast_math; -maxrregcount=32; --maxrregcount 32; -O3; --compiler auto; --compiler nvrtc; --compiler nvcc;"
    "--dialect auto; --dialect nvrtc; --dialect nvcc; --without-header a.h; -include a.h; -UA; -isystem .; "
    "--fmad=false;"
    "-Xptxas -O2; -Xcompiler -fPIC; --generate-code arch=compute_80,code=sm_90;"
    "--show-source; --no-cache; -v; --verbose; --device 0";
constexpr std::string_view launching =
    "n=1; --grid 1,2,3; --block 1,2,3; --shared 1K; --cluster 2; --cooperative; --dependent; --priority -1;"
    "--carveout 50; --warm-up; --set g=1; --buffer b=f32:zeros:1; --seed 1; --print b; --expect b=1; --rtol 0.1;"
    "--atol b=0.1; --timeout 1; --dry-run";

TEST_CASE("each verb takes its options") {
  for (const char* command : {"run absent.cu", "bench absent.cu --dry-run", "profile absent.cu --dry-run",
                              "tune absent.cu --vary V=1 --dry-run"}) {
    check_accepted(command, compiling);
    check_accepted(command, launching);
  }
  check_accepted("compile absent.cu -o k.fatbin", compiling);
  check_accepted("inspect absent.cu", compiling);

  check_accepted("run absent.cu", "--save b=b.npy; --repeat 2; --against k; --no-guards; --show-command");
  check_accepted("compile absent.cu", "--output k.cubin; -o k.ptx; -o k.fatbin; -o k.ltoir");
  check_accepted("compile absent.cu --out-dir .",
                 "--format cubin; --format ptx; --format fatbin; --format ltoir; -dc; --dc; -rdc=true; --rdc false;"
                 "--depfile k.d; -j 2; --jobs 2; --timeout 1; --compile-timeout 1");
  check_accepted("inspect absent.cu",
                 "--ptx; --sass; --full; --block 32; --shared 1K; --max-registers 32; --diff callee.cu; --html k.html;"
                 "--extract k; --fail-on spills,local_array,double_precision,occupancy_cliff,partial_warp");
  check_accepted("bench absent.cu --dry-run",
                 "--timer auto; --timer cupti; --timer events; --warm-cache; --max-seconds 1; --bytes 4*n; --against k;"
                 "--flops 2*n --peak-flops 1e12; --transfers; --save-result k.json;"
                 "--baseline stored/bench.json --fail-if-slower 5%");
  check_accepted("profile absent.cu --dry-run", "--report k.ncu-rep");
  check_accepted("tune absent.cu --vary V=1 --dry-run",
                 "--where V>0; --budget 1; --max-seconds 1; --against k; -j 2; --jobs 2; --shard 0/2; --fresh;"
                 "--merge stored/tuning");
  for (const char* command : {"run absent.cu", "bench absent.cu --dry-run"})
    check_accepted(command, "--then k; --vary n=1,2 --where n>1; --against ref.py:f; y=empty:4");
  check_accepted("run absent.cu", "--sanitize all; --sanitize memcheck,racecheck,synccheck,initcheck");
  check_accepted("bench absent.cu --dry-run", "--vary n=1,2 --html k.html");
}

TEST_CASE("the options that need a GPU or write at once are still known") {
  const Scratch scratch;
  for (const char* verb : {"run", "bench", "profile"})
    without_gpu({verb, "stored/scale.cu", "--tuned"}).expect(3, {"--tuned"});
  for (const char* verb : {"run", "bench"}) {
    without_gpu({verb, "absent.cu", "--trace", scratch / "trace.json"}).expect(1, {"absent.cu"});
  }
  for (const char* word : {"help", "--help", "-h"}) without_gpu({word}).expect(0, {"Usage"});
  without_gpu({"run", "--help"}).expect(0, {"--grid"});
}

TEST_CASE("the verbs that attach to a program take their options") {
  for (const char* options : {"startup --ready up --ready-after 1 --fail-on late-load,late-compile,late-launch",
                              "startup --baseline stored/startup.json", "capture --kernel k --skip 1 --output absent"})
    without_gpu(joined(words_of(options), {"--", "./absent"})).expect(1, {"can't run ./absent"});
  for (const char* verb : {"run", "bench", "profile", "tune"})
    without_gpu({verb, "--help"}).expect(0, {"--with", "--type", "--torch", "--then"});
  for (const char* verb : {"run", "bench", "inspect"}) without_gpu({verb, "--help"}).expect(0, {"--watch"});
}

TEST_CASE("each phase keeps its name") {
  const Json costs = on_stand_in(words_of("run caller.cu --link callee.cu --warm-up --json")).json()["costs"];
  Words phases;
  for (const Json& cost : costs.items()) phases.push_back(cost["phase"].text());
  for (const std::string& phase : words_of("driver_init context read cache compile link module_load resolve warm_up "
                                           "allocate upload first_launch first_wait download")) {
    CHECK_MESSAGE(std::ranges::count(phases, phase) > 0, phase);
  }
}

TEST_CASE("each failure keeps its exit status and its code") {
  const auto check = [](int status, const char* code, std::string_view line, const Words& settings = {}) {
    const StandInOutcome outcome = on_stand_in(joined(words_of(line), {"--json"}), settings);
    INFO(outcome);
    CHECK_EQ(outcome.json(status)["error"]["code"].text(), code);
  };
  check(1, "io", "run absent.cu");
  check(1, "bad_image", "run stored/cache.entry");
  check(1, "compile_failed", "run stored/scale.cu -DGAIN=?");
  check(1, "link_failed", "run stored/scale.cu --link stored/relocatable.cubin");
  check(1, "wrong_target", "run stored/scale.cubin", {"DEVICES=sm_86"});
  check(1, "kernel_fault", "run stored/scale.cubin", {"FAULT=700"});
  check(1, "timed_out", "run stored/scale.cubin --timeout 0.01", {"WAIT=60"});
  check(1, "out_of_memory", "run stored/scale.cubin", {"FAIL=cuMemAlloc:2"});
  check(1, "check_failed", "run stored/scale.cubin zeros:4 4 --expect arg0=1");
  check(2, "bad_option", "run stored/scale.cubin --absent");
  check(2, "not_found", "run stored/scale.cubin -k absent");
  check(2, "ambiguous", "run names.cu -k twin");
  check(2, "bad_argument", "run stored/scale.cubin zeros:4 4 4");
  check(2, "bad_launch", "run stored/scale.cubin --block 2048");
  check(3, "unavailable", "run stored/scale.cubin", {"DEVICES=none"});
}

/// Every value at a path such as ".kernels[].spills".
std::vector<Json> values_at(const Json& document, std::string_view path) {
  std::vector<Json> values{document};
  for (std::string& key : words_of(path, '.')) {
    const bool is_array = key.ends_with("[]");
    if (is_array) key.resize(key.size() - 2);
    std::vector<Json> inner;
    for (const Json& value : values) {
      if (!value.has(key)) continue;
      std::ranges::copy(is_array ? value[key].items() : std::vector{value[key]}, std::back_inserter(inner));
    }
    values = std::move(inner);
  }
  return values;
}

std::string_view type_of(const Json& value) {
  switch (value.dump().front()) {
    case '{': return "object";
    case '[': return "array";
    case '"': return "text";
    case 't':
    case 'f': return "bool";
    case 'n': return "null";
    default: return "number";
  }
}

/// `line` is a path, and then `KEY` or `KEY:TYPE[:TYPE]` for each key that some value there must have.
void check_keys(const Json& document, const Words& line) {
  const std::vector<Json> values = values_at(document, line.front());
  for (const std::string& pin : std::span(line).subspan(1)) {
    const Words parts = words_of(pin, ':');
    const auto has_it = [&](const Json& value) {
      const auto types = std::span(parts).subspan(1);
      return value.has(parts.front()) &&
             (types.empty() || std::ranges::count(types, type_of(value[parts.front()])) > 0);
    };
    CHECK_MESSAGE(std::ranges::any_of(values, has_it), line.front(), " lacks ", pin);
  }
}

TEST_CASE_FIXTURE(MockNcu, "each JSON key keeps its place and its type") {
  const Scratch scratch;
  detail::write_file(toolkit.path() / "page", raw_page({}));
  const Words sections = words_of(detail::read_file(project_file("tests/compatibility/json_keys.txt")), '$');
  REQUIRE_GT(sections.size(), 1);
  for (const std::string& section : std::span(sections).subspan(1)) {
    const Words lines = words_of(section, '\n');
    Words words = words_of(lines.front());
    const bool reads_sass = detail::contains(lines.front(), "--sass") || detail::contains(lines.front(), "--diff");
    if (reads_sass && skip_without_nvdisasm()) continue;
    const int status = std::stoi(words.back());
    words.resize(words.size() - 2);
    for (std::string& word : words) {
      if (word.starts_with("OUT/")) word = scratch / word.substr(4);
    }
    const Words settings = words.front() != "profile" ? Words{"SCRIBBLE=0:3:1"} : Words{};
    const Words environment = joined({"CUKLOAD_TUNING_DIR=" + (scratch / "tuning").string()},
                                     words.front() == "profile" ? toolkit.environment() : Words{});
    INFO(lines.front());
    std::ranges::replace(words, std::string("CUKLOAD"), built_file("bin/cukload").string());
    words.insert(std::ranges::find(words, "--"), "--json");
    const Json document = on_stand_in(words, settings, environment).json(status);
    for (const std::string& line : std::span(lines).subspan(1)) check_keys(document, words_of(line));
  }
}

}  // namespace
}  // namespace cukload::test
