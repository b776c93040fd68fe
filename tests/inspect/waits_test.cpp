#include "inspect/waits.hpp"

#include "harness/check.hpp"
#include "inspect/control_code.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

namespace cukload::test {
using namespace detail;

namespace {

using Indices = std::vector<std::uint32_t>;

/// Traces code whose addresses count instructions. A leading "w" waits for barrier 0, and a leading "s" sets it.
std::vector<SassInstruction> trace(const std::vector<std::string>& lines) {
  std::string text = ".section .text.k,\"ax\"\n";
  std::vector<ControlCode> controls;
  for (const std::string& line : lines) {
    if (line.ends_with(':')) {
      text += line + '\n';
      continue;
    }
    const std::string marks = line.substr(0, line.find_first_not_of("ws"));
    text += fmt::format("/*{:04x}*/ {} ;\n", controls.size(), line.substr(marks.size()));
    controls.push_back({.wait_mask = contains(marks, "w") ? 1U : 0U});
    if (contains(marks, "s")) controls.back().write_barrier = 0;
  }
  LabelledCode code = read_sass_text(text).at(".text.k");
  for (std::size_t at = 0; at < controls.size(); ++at) code.instructions.at(at).control = controls[at];
  trace_waits(code);
  return code.instructions;
}

Indices setters(const std::vector<std::string>& lines, std::size_t at) {
  return trace(lines).at(at).waits.at(0).setters;
}

}  // namespace

TEST_CASE("control codes are decoded as worked out by hand") {
  // Shifted down by 41 bits, these are 000000 111 010 1 0001, 000100 111 111 0 0101 and 100001 011 101 1 1111.
  CHECK(decode_control(0x000e'a200'0c1e'1900) == ControlCode{.stall = 1, .write_barrier = 2});
  CHECK(decode_control(0x004f'ca00'0000'0000) == ControlCode{.stall = 5, .yield = true, .wait_mask = 4});
  CHECK(decode_control(0x0217'7e00'0000'0000) ==
        ControlCode{.stall = 15, .write_barrier = 5, .read_barrier = 3, .wait_mask = 33});
}

TEST_CASE("a wait is for the setters since the last wait") {
  const std::vector<std::string> code{"s LDG", "s LDG", "ws LDG", "w FADD", "w FADD"};
  CHECK(setters(code, 2) == Indices{0, 1});
  CHECK(setters(code, 3) == Indices{2});
  CHECK(setters(code, 4).empty());
}

TEST_CASE("waits are traced through branches and loops") {
  CHECK(setters({"@P0 BRA `(.a)", "s LDG", "BRA `(.b)", ".a:", "s LDS", ".b:", "w FADD"}, 4) == Indices{1, 3});
  CHECK(setters({"s LDG", ".a:", "w FADD", "s LDG", "@P0 BRA `(.a)"}, 1) == Indices{0, 2});
  CHECK(setters({"s LDG", "@P0 EXIT", "w FADD"}, 2) == Indices{0});
  CHECK(setters({"@P0 BRA `(.a)", "s LDG", "EXIT", ".a:", "w FADD"}, 3).empty());
  for (const char* branch : {"BRA.U !UP0, `(.a)", "BRA.DIV UR4, `(.a)", "BRA P1, `(.a)", "BSSY B0, `(.a)"})
    CHECK(setters({"s LDG", branch, "w FADD", ".a:", "EXIT"}, 2) == Indices{0});
}

TEST_CASE("an indirect branch goes to its listed targets, or else to any label") {
  std::vector<std::string> code{
      "s LDG", "BRX R4 -0x20 (*\"BRANCH_TARGETS .a,.c\"*)", ".a:", "w EXIT", ".b:", "w EXIT", ".c:", "w EXIT"};
  CHECK(setters(code, 3).empty());
  CHECK(setters(code, 4) == Indices{0});
  code[1] = "BRX R4 -0x20";
  CHECK(setters(code, 3) == Indices{0});
}

TEST_CASE("waits are traced into and out of calls") {
  const std::vector<std::string> code{
      "s LDG", "CALL.REL.NOINC `($k$f)", "w FADD", "EXIT", "$k$f:", "ws LDS", "RET.REL.NODEC R2 `(k)"};
  CHECK(setters(code, 4) == Indices{0});
  CHECK(setters(code, 2) == Indices{4});
  CHECK(setters({"s LDG", "CALL.ABS.NOINC `(vprintf)", "w FADD"}, 2) == Indices{0});
}

TEST_CASE("DEPBAR spares as many of the latest setters as it counts") {
  CHECK(setters({"s LDGDEPBAR", "s LDGDEPBAR", "s LDGDEPBAR", "DEPBAR.LE SB0, 0x1"}, 3) == Indices{0, 1});
  CHECK(setters({"s LDGDEPBAR", ".a:", "s LDGDEPBAR", "DEPBAR.LE SB0, 0x1", "@P0 BRA `(.a)"}, 2) == Indices{0, 1});
  CHECK(setters({"s LDGDEPBAR", "DEPBAR.LE SB0, 0x0", "w FADD"}, 2).empty());
  CHECK(setters({"s LDG", "DEPBAR.LE SB3, 0x2, {4,0}"}, 1) == Indices{0});
}

TEST_CASE("a setter is found past thousands of loops and waiting exits") {
  std::vector<std::string> code{"s LDG"};
  for (int loop = 0; loop < 5000; ++loop) {
    code.insert(code.end(), {fmt::format(".a{}:", loop), fmt::format("@P0 BRA `(.a{})", loop),
                             fmt::format("@P1 BRA `(.a{})", loop + 1), "w EXIT"});
  }
  code.insert(code.end(), {".a5000:", "w EXIT"});
  CHECK(trace(code).back().waits.at(0).setters == Indices{0});
}

}  // namespace cukload::test
