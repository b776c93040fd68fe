// The command on files that were written for nvcc, and saved by any editor.

#include "harness/command/machines.hpp"
#include "harness/command/project.hpp"
#include "harness/toolkit.hpp"
#include "support/text.hpp"

#include <array>

namespace cukload::test {
namespace {

using detail::contains;

std::string with_line_ends(std::string_view text, std::string_view end) {
  std::string changed;
  for (const char c : text) changed += c == '\n' ? end : std::string_view(&c, 1);
  return changed;
}

std::string utf16(std::string_view ascii, bool is_big_endian) {
  std::string bytes = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : ascii) bytes += is_big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

std::array<std::string, 6> as_editors_save(const std::string& text) {
  return {"\xEF\xBB\xBF" + text, with_line_ends(text, "\r\n"),        utf16(with_line_ends(text, "\r\n"), false),
          utf16(text, true),     "// \x93na\xEFve\x94 \x80\n" + text, text.substr(0, text.size() - 1)};
}

TEST_CASE("a file and its header give the same cubin however they were saved or named") {
  const std::string header = "#pragma once\n#define SCALE \\\n  3\ninline void host_only() { std::puts(\"x\"); }\n";
  const std::string source =
      "#include <cstdio>\n#include \"scale.h\"\nint main() { host_only(); }\n__global__ void k(int* p) { *p = SCALE; "
      "}\n";
  const Project project;
  const auto cubin_of = [&](const std::string& file, const std::string& input = "") {
    detail::Command command = project.command(
        {built_file("bin/cukload"), "compile", file, "-o", "out.cubin", "--arch", "sm_90", "--compiler", "nvrtc"});
    command.input = input;
    run_program(command).expect(0);
    return project.read("out.cubin");
  };
  project.write("scale.h", header);
  project.write("k.cu", source);
  const std::string clean = cubin_of("k.cu");

  CHECK_MESSAGE((cubin_of("-", source) == clean), "from standard input");
  project.write("a b, ü漢/scale.h", header);
  for (const std::string name : {"K.CU", "k.cuh", "a b, ü漢/ядро $1.cu"}) {
    project.write(name, source);
    CHECK_MESSAGE((cubin_of(name) == clean), name);
  }
  const auto headers = as_editors_save(header);
  const auto sources = as_editors_save(source);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    project.write("scale.h", headers.at(i));
    project.write("k.cu", sources.at(i));
    CHECK_MESSAGE((cubin_of("k.cu") == clean), "variant ", i);
  }
}

TEST_CASE("every verb notes that main doesn't run, on a hit too") {
  const Scratch scratch;
  for (const Words& words : {Words{"inspect", "whole_program.cu"}, Words{"run", "whole_program.cu", "--dry-run"},
                             Words{"compile", "whole_program.cu", "-o", scratch / "out.cubin"}}) {
    const Outcome text = without_gpu(words);
    text.expect(0);
    check_contains(text.err, {"cukload: note: ", "main()"});

    const Outcome outcome = without_gpu(joined(words, {"--json"}));
    const Json result = words.front() == "compile" ? outcome.json()["outputs"].at(0) : outcome.json();
    CHECK_EQ(result["compiler"].text(), "nvcc");
    CHECK_EQ(result["compiler_reason"].text(), "it has host code");
    CHECK_EQ(result["cache"].text(), "hit");
    check_contains(result["notes"].at(0).text(), {"main()"});
    CHECK_EQ(outcome.err, "");
  }
  CHECK_EQ(without_gpu({"inspect", "arguments.cu", "--json"}).json()["notes"].dump(), "[]");
  if (skip_without_own_nvcc()) return;
  check_contains(without_gpu({"inspect", "whole_program.cu", "--link", "callee.cu"}).err, {"main()"});
}

TEST_CASE("a template that host code launches runs with or without -k") {
  for (const Words& choice : {Words{}, Words{"-k", "ramp<float,3>"}}) {
    const Json result =
        without_gpu(
            joined({"run", "host_template.cu", "zeros:4", "--dry-run", "--compiler", "nvrtc", "--json"}, choice))
            .json();
    CHECK_EQ(result["kernel"]["signature"].text(), "ramp<float, 3>(float* out)");
  }
}

TEST_CASE("--show-source prints what was compiled, and does nothing else") {
  const Project project;
  project.write("k.cu", "#include <vector>\n__global__ void k(int* p) { *p = VALUE; }\nint main() { return 4711; }\n");
  const Words words{"compile", "k.cu", "-o", "k.cubin", "--compiler", "nvrtc", "--arch", "sm_90", "--show-source"};

  const Outcome shown = project.cukload(joined(words, {"-DVALUE=1"}));
  shown.expect(0, {"\n__global__ void k(int* p) { *p = VALUE; }\n"});
  CHECK_FALSE(contains(shown.out, "4711"));
  CHECK_FALSE(std::filesystem::exists(project / "k.cubin"));
  CHECK_EQ(project.cukload(joined(words, {"-DVALUE=1", "--json"})).json()["source"].text(), shown.out);

  const Outcome failed = project.cukload(words);
  failed.expect(1, {"k.cu:2:", "VALUE"});
  check_contains(failed.out, {"*p = VALUE;"});
  without_gpu({"inspect", "today.ptx", "--show-source"}).expect(2, {"today.ptx is ptx"});
}

TEST_CASE("--compiler takes three words") {
  without_gpu({"inspect", "names.cu", "--compiler", "clang"}).expect(2, {"auto, nvrtc or nvcc", "'clang'"});
}

}  // namespace
}  // namespace cukload::test
