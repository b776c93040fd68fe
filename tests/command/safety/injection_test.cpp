// Names and text from a file stay text: in a terminal, in JSON and on other programs' command lines.
#include "harness/command/machines.hpp"
#include "output/console.hpp"
#include "output/printf_capture.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;
using detail::contains;

/// It would clear the screen, forge a line, and run a command that leaves a file in the folder `$MARKS`.
constexpr std::string_view hostile = "a\x1b[2J\nFORGED'\"$(cd $MARKS; touch x)`cd $MARKS; touch y`\r\xc2\x9b";

struct Attack : Scratch {
  Scratch marks;
  std::string name{hostile};
  std::string source = write(name + "/" + name + ".cu",
                             "__global__ void one(int* out) { *out = 0.5 * *out; }  // \x1b[2J\n"
                             "__global__ void two(int* out) {\n  int unused;  // \x1b]0;title\a\n}\n");

  [[nodiscard]] Words environment() const {
    return {"MARKS=" + marks.path().string(), "CUKLOAD_TUNING_DIR=" + (*this / (name + ".store")).string()};
  }

  void check_harmless(const Outcome& outcome) const {
    INFO(outcome);
    const std::string all = '\n' + outcome.out + '\n' + outcome.err;
    CHECK_EQ(all.find_first_of("\x1b\r\a"), std::string::npos);
    CHECK_FALSE(contains(all, "\xc2\x9b"));
    CHECK_FALSE(contains(all, "\nFORGED"));
    CHECK(fs::is_empty(marks.path()));
  }

  /// Runs the command for text and for JSON, and returns the first.
  // NOLINTNEXTLINE(*-nodiscard)
  StandInOutcome check(const Words& words, int status = 0, const Words& settings = {}) const {
    StandInOutcome text = on_stand_in(words, settings, environment());
    text.expect(status);
    check_harmless(text);
    const StandInOutcome json = on_stand_in(joined(words, {"--json"}), settings, environment());
    static_cast<void>(json.json(status));
    check_harmless(json);
    return text;
  }
};

TEST_CASE("what could drive or mislead a terminal is written out, and other text is not") {
  CHECK_EQ(cli::printable("café 核 😀\t\n"), "café 核 😀\t\n");
  CHECK_EQ(cli::printable("\x1b\r\x7f\xc2\x9b\x9b"), R"(\x1b\x0d\x7f\xc2\x9b\x9b)");
  CHECK_EQ(cli::printable("\xe0\x80\x9b"), R"(\xe0\x80\x9b)");
  CHECK_EQ(cli::printable("\xed\xa0\x80"), R"(\xed\xa0\x80)");
  CHECK_EQ(cli::printable(std::string{'\xe2', '\x80', '\xae'}), R"(\xe2\x80\xae)");
  CHECK_EQ(cli::table({{"a\nb", "c"}, {"d", "e"}}, ""), "a\\x0ab  c\nd       e\n");
}

TEST_CASE_FIXTURE(Attack, "compile and inspect keep a file's name and lines harmless") {
  const std::string cubin = *this / (name + ".cubin");
  const std::string ptx = *this / (name + ".ptx");
  check({"compile", source, "-o", cubin});
  check({"compile", source, "-o", ptx, "-lineinfo"});
  check({"compile", source, "--out-dir", *this / (name + ".out")});
  check({"inspect", source}).expect(0, {R"(a\x1b[2J\x0aFORGED)"});
  check({"inspect", ptx, "--ptx", "--html", *this / (name + ".html")});
  check({"inspect", cubin, "--diff", cubin});
  check({"inspect", cubin, "--extract", *this / name});
  check({"inspect", *this / (name + ".absent")}, 1);
  check({"inspect", write(name + ".broken.cu", "#error \x1b[2J\n"), "--compiler", "nvrtc"}, 1);
  CHECK_EQ(on_stand_in({"compile", source, "-o", cubin, "--json"}).json()["outputs"].at(0)["output"].text(), cubin);
}

TEST_CASE_FIXTURE(Attack, "a source and its header compile in any folder, with whole diagnostics and sound PTX") {
  const std::string folder = name + "\xff";
  write(folder + "/h.h", "__device__ __noinline__ int f() { int unused; return 1; }\n");
  const std::string code = "#include \"h.h\"\n__global__ void k(int* out) { *out = f() + sizeof __FILE__; }\n";
  const std::string tracked = write(folder + "/k.cu", code);
  for (const std::string compiler : {"nvrtc", "nvcc"}) {
    const Words options{"-o", *this / "k.cubin", "--compiler", compiler};
    const auto check_warns = [&](const Outcome& outcome) {
      outcome.expect(0);
      check_harmless(outcome);
      check_contains(outcome.err, {"h.h:1:39: warning"});
    };
    const Outcome named = without_gpu(joined({"compile", tracked, "-lineinfo"}, options), environment());
    check_warns(named);
    check_contains(named.err, {R"(a\x1b[2J\x0aFORGED'\x22$(cd)"});
    check_warns(run_program({.words = joined({built_file("bin/cukload"), "compile", "k.cu", "-lineinfo"}, options),
                             .environment = joined(environment(), {"CUDA_VISIBLE_DEVICES=-1"}),
                             .folder = *this / folder}));

    // Now the compiler reads the header from the disk.
    write(name + "/h.h", detail::read_file(*this / (folder + "/h.h")));
    const std::string untracked = write(name + "/k.cu", "#if 0\n#include_next <a.h>\n#endif\n" + code);
    check_warns(without_gpu(joined({"compile", untracked}, options), environment()));
  }
}

TEST_CASE_FIXTURE(Attack, "the verbs that launch keep names, stored files and a kernel's printf harmless") {
  const std::string data = write(name + ".bin", std::string(16, '\0'));
  const Words launch{source, "-k", "one", "out=" + data, "--grid", "1"};
  const Words prints{"PRINT=\x1b[2J\r"};
  check(joined({"run", "--expect", "out=" + data, "--save", "out=" + data + ".npy"}, launch), 0, prints)
      .expect(0, {R"(\x1b[2J\x0d)"});
  check(joined({"run", "--show-command"}, launch));
  check(joined({"tune", "--vary", "B=32", "--block", "B", "--expect", "out=0"}, launch), 0, prints);
  check(joined({"run", "--tuned", "--dry-run"}, launch));
  const std::string baseline = write(name + ".json", R"({"format": 1, "kind": "cukload bench result",
    "source_sha256": "0", "options": {}, "environment": {"gpu": "\u001b[2J\nFORGED"}, "samples_us": [1e9]})");
  check(joined({"bench", "--baseline", baseline, "--timer", "events", "--warm-cache", "--max-seconds", "0.05"}, launch),
        0, prints);
  for (const char* verb : {"cache", "doctor"}) {
    check_harmless(on_stand_in({verb}, {}, {"CUKLOAD_CACHE_DIR=" + (*this / name).string()}));
  }
}

TEST_CASE_FIXTURE(Attack, "a command that is offered can be pasted") {
  const StandInOutcome asked = check({"run", source, "--dry-run"}, 2);
  const std::vector<std::string_view> lines = detail::split(detail::trim(asked.err), '\n');
  const Outcome pasted = run_program({.words = {"bash", "-c", std::string(lines.back())},
                                      .environment = joined(environment(), {"CUDA_VISIBLE_DEVICES=-1"})});
  pasted.expect(0, {"A dry run"});
  check_harmless(pasted);
}

TEST_CASE_FIXTURE(Attack, "a header whose name make would run gets into no depfile") {
  write("h!=date>mark", "");
  const std::string file = write("k.cu", "#include \"h!=date>mark\"\n__global__ void k() {}");
  check({"compile", file, "-o", *this / "k.ptx", "--depfile", *this / "k.d"}, 2).expect(2, {"a depfile can't hold"});
  CHECK_FALSE(fs::exists(*this / "k.d"));
}

TEST_CASE_FIXTURE(Attack, "nothing in a path or a cukload comment reaches nvcc's shell") {
  write(name + "/header.h", "");
  const std::string file = write(name + "/-" + name + ".cu",
                                 "// cukload: '-DA=$(cd $MARKS; touch x)' '-D_B=`cd $MARKS; touch y`;\",-o'\n"
                                 "#include \"header.h\"\n__global__ void k() {}\n");
  const Outcome outcome = without_gpu({"inspect", file, "-I", *this / name, "--compiler", "nvcc"}, environment());
  outcome.expect(0, {"k()"});
  check_harmless(outcome);
  for (const char* words : {"'-std=$(cd $MARKS; touch x)'", "--compiler nvcc", "--save a=b.npy", "-I /", "--link /a"}) {
    const std::string refused = write("k.cu", fmt::format("// cukload: {}\n__global__ void k() {{}}", words));
    check({"run", refused, "--dry-run", "--compiler", "nvcc"}, 2);
  }
}

TEST_CASE_FIXTURE(Attack, "names inside an archive or a cubin are harmless") {
  const fs::path seeds = built_file("tests/fuzz/seeds");
  const auto archive = [&](const std::string& object) {
    return write("k.a", fmt::format("!<arch>\n{:<48}{:<10}`\n{}", "\x1b[2J\nFORGED/", object.size(), object));
  };
  const std::string object = detail::read_file(seeds / "a_name_for_the_table.o");
  check({"inspect", archive(object)}).expect(0, {R"(\x1b[2J\x0aFORGED)"});
  check({"inspect", archive(object.substr(0, 100))}, 1).expect(1, {R"(\x1b[2J\x0aFORGED)"});
  const std::string thin = write("thin.a", fmt::format("!<thin>\n{:<48}{:<10}`\n", "a\nFORGED/", 100));
  write("a\nFORGED", object.substr(0, 100));
  check({"inspect", thin}, 1).expect(1, {R"(a\x0aFORGED is cut short)"});

  const auto renamed = [&](std::string_view symbol) {
    std::string cubin = detail::read_file(seeds / "small.cubin");
    for (auto at = cubin.find("put"); at != std::string::npos; at = cubin.find("put")) cubin.replace(at, 3, symbol);
    return write("k.cubin", cubin);
  };
  check({"inspect", renamed("\x1b[H")}, 1).expect(1, {"not printable"});
  without_gpu({"profile", renamed("@ab"), "f32:zeros:4", "1", "--dry-run"}).expect(1, {"no identifier"});
}

TEST_CASE("what the driver writes to standard error for a kernel is made harmless too") {
  const detail::Descriptor errors = detail::memory_file();
  const detail::Descriptor real(::dup(STDERR_FILENO));
  if (real.get() < 0) throw std::runtime_error("can't keep standard error");
  ::dup2(errors.get(), STDERR_FILENO);
  std::string output;
  {
    const cli::PrintfCapture capture(output);
    std::fputs("printed", stdout);
    std::fputs("Assertion `\x1b[2J` failed.\n", stderr);
  }
  ::dup2(real.get(), STDERR_FILENO);
  CHECK_EQ(output, "printed");
  CHECK_EQ(detail::read_from_start(errors, "standard error"), "Assertion `\\x1b[2J` failed.\n");
}

}  // namespace
}  // namespace cukload::test
