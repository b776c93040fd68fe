#include "verbs/inspect/page/page.hpp"

#include "command/verbs/inspect/browser.hpp"
#include "harness/check.hpp"

#include <fmt/core.h>

#include <array>
#include <memory>

namespace cukload::test {
namespace {

using cli::KernelReport;

/// One Chromium serves all the cases.
std::unique_ptr<Browser> browser;

/// Starts Chromium for the first case that asks. Reports a skip and returns true if there is none.
bool skip_without_chromium() {
  if (!browser) {
    if (const auto program = find_chromium()) browser = std::make_unique<Browser>(*program);
  }
  return skip_if(!browser, "there is no Chromium");
}

constexpr int line_count = 200;

/// Line n of the source has one line of PTX and `per_line` instructions. The last of all waits for the first.
KernelReport report(int per_line = 2) {
  KernelReport made{.kernel = {.name = "first", .arch = "sm_90", .registers = 24}};
  auto& code = made.sass.instructions;
  for (int line = 1; line <= line_count; ++line) {
    const SourceLine place{.file = "a.cu", .line = line};
    made.ptx.push_back({.text = fmt::format("ptx{}", line), .source = place, .call_site = place});
    for (int i = 0; i < per_line; ++i) {
      code.push_back({.address = static_cast<std::uint32_t>(code.size() * 16),
                      .opcode = fmt::format("OP{}.{}", line, i),
                      .source = place,
                      .call_site = place});
    }
  }
  code.back().waits = {{.barrier = 3, .setters = {0}}};
  made.advice = {{.message = "Mind this.", .lines = {{.file = "a.cu", .line = 120}}}};
  made.by_block = {{.threads = 32, .blocks = 32, .warps = 32, .max_warps = 64, .limits = {OccupancyLimit::blocks}},
                   {.threads = 64, .blocks = 32, .warps = 64, .max_warps = 64}};
  made.occupancy = made.by_block.front();
  made.mix = {{.group = "load", .kind = "global 128-bit", .count = 7}};
  return made;
}

cli::SourceTexts sources() {
  cli::SourceTexts texts{{"b.cuh", {"inlined"}}};
  for (int line = 1; line <= line_count; ++line) texts["a.cu"].push_back(fmt::format("line{}", line));
  return texts;
}

void open(const KernelReport& kernel, const cli::SourceTexts& texts = sources()) {
  browser->open(cli::html_page("a.cu", std::array{kernel}, texts));
}

/// The selector of a pane's row, counted from 1.
std::string row(std::string_view pane, int number) {
  return fmt::format("#{} :nth-child({} of .chunk) > :nth-child({})", pane, (number - 1) / 100 + 1,
                     (number - 1) % 100 + 1);
}

/// That line's rows, and no others, have the class and are in view.
void check_line(int line, const std::string& mark = "marked") {
  CHECK(browser->texts(fmt::format(".{} :is(.opcode, #source :last-child, #ptx :last-child)", mark)) ==
        fmt::format("line{0}|ptx{0}|OP{0}.0|OP{0}.1", line));
  for (const char* pane : {"source", "ptx", "sass"}) CHECK(browser->shows(fmt::format("#{} .{}", pane, mark)));
}

TEST_CASE("a click in any pane marks its line in the others, and scrolls to it") {
  if (skip_without_chromium()) return;
  open(report());
  browser->click(row("source", 150));
  check_line(150);
  browser->click(row("ptx", 30));
  check_line(30);
  browser->click(row("sass", 200));
  check_line(100);
}

TEST_CASE("hovering leads the other panes, unless a line is held") {
  if (skip_without_chromium()) return;
  open(report());
  browser->hover(row("source", 150));
  check_line(150, "hovered");
  browser->click(row("source", 150));
  browser->hover(row("source", 20));
  CHECK(browser->shows("#sass .marked"));
  browser->press("Escape");
  CHECK(browser->texts(".marked") == "");
}

TEST_CASE("keys move the held line") {
  if (skip_without_chromium()) return;
  open(report());
  browser->click(row("sass", 9));
  browser->press("n");
  CHECK(browser->texts(".current .opcode") == "OP5.1");
  browser->press("ArrowDown");
  check_line(6);
  browser->press("End");
  check_line(line_count);
  browser->press("w");
  check_line(1);
}

TEST_CASE("a wait links to what it waits for, and advice to its line") {
  if (skip_without_chromium()) return;
  open(report());
  browser->click("#sass .waits .link");
  CHECK(browser->texts(".awaited .opcode") == "OP1.0");
  CHECK(browser->shows(".awaited"));
  check_contains(browser->texts("#status"), {"barrier 3 for 0000 OP1.0"});
  browser->click("#advice .link");
  check_line(120);
}

TEST_CASE("inlined code belongs to its call, and links to its header") {
  if (skip_without_chromium()) return;
  KernelReport kernel = report();
  kernel.sass.instructions[8].source = {.file = "b.cuh", .line = 1};
  open(kernel);
  browser->click(row("sass", 9));
  check_line(5);
  browser->click("#status .link");
  CHECK(browser->texts("#source .marked :last-child") == "inlined");
}

TEST_CASE("the picker shows each kernel's overview") {
  if (skip_without_chromium()) return;
  const KernelReport second{.kernel = {.name = "second", .arch = "compute_90"}};
  browser->open(cli::html_page("a.cu", std::array{report(), second}, sources()));
  check_contains(browser->texts("#overview"), {"registers24", "32 of 64 warps", "7load global 128-bit", "Mind this."});
  CHECK(browser->texts(".chart div") == "|");
  browser->evaluate("(kernel.value = 1, kernel.dispatchEvent(new Event('change')))");
  check_contains(browser->texts("#signature, #resources, #status"), {"second(", "compute_90", "no listing"});
}

TEST_CASE("what is missing is said, and the rest still works") {
  if (skip_without_chromium()) return;
  KernelReport kernel = report();
  open(kernel, {});
  check_contains(browser->texts("#status"), {"couldn't be read: a.cu"});
  browser->click(row("ptx", 150));
  CHECK(browser->texts(".marked .opcode") == "OP150.0|OP150.1");

  kernel.ptx.clear();
  for (SassInstruction& instruction : kernel.sass.instructions) instruction.source = instruction.call_site = {};
  open(kernel);
  check_contains(browser->texts("#status"), {"-lineinfo"});
  browser->click("#sass .waits .link");
  CHECK(browser->texts(".pane h2, .marked, .awaited .opcode") == "SASS|OP1.0");

  browser->open(cli::html_page("empty", {}, {}));
  check_contains(browser->texts("#status"), {"no kernels"});
}

TEST_CASE("a pane can be hidden, to give the others room") {
  if (skip_without_chromium()) return;
  open(report());
  browser->click("#ptx .heading .link");
  CHECK_FALSE(browser->shows(row("ptx", 1)));
  browser->click("#ptx .heading .link");
  CHECK(browser->shows(row("ptx", 1)));
}

TEST_CASE("the end of 20,000 instructions is reached") {
  if (skip_without_chromium()) return;
  open(report(100));
  browser->click(row("source", line_count));
  CHECK(browser->evaluate("document.querySelectorAll('#sass .marked').length") == "100");
  CHECK(browser->shows("#sass .marked"));
}

TEST_CASE("users' text stays text") {
  if (skip_without_chromium()) return;
  const std::string markup = R"(</script><!--<script>planted=1</script><img src=x onerror="planted=1">'&amp;{0}\)";
  const SourceLine place{.file = markup, .line = 1};
  const KernelReport kernel{
      .kernel = {.name = markup, .arch = markup},
      .ptx = {{.text = markup, .source = place}},
      .sass = {.instructions = {{.label = markup, .opcode = markup, .operands = markup, .source = place}}},
      .mix = {{.group = markup, .kind = markup}},
      .advice = {{.message = markup, .evidence = markup, .lines = {place}}}};
  // NOLINTNEXTLINE(misc-misleading-bidirectional): it is what the page must defuse.
  const std::string odd = "caf\xC3\xA9 \xFF \x1B \xE2\x80\xAE!";
  browser->open(cli::html_page(markup, std::array{kernel}, {{markup, {markup, odd}}}));
  browser->click(row("source", 1));
  for (const char* part : {"title", "h1", "#source .marked :last-child", "#ptx .marked :last-child", ".opcode"}) {
    CHECK(browser->texts(part) == markup);
  }
  CHECK(browser->texts(row("source", 2) + " :last-child").starts_with("caf\xC3\xA9 \\xff \\x1b \\"));
  CHECK(browser->evaluate("[window.planted, document.images.length, document.scripts.length]") == ",0,2");

  browser->evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'planted = 1'}))");
  CHECK_MESSAGE(browser->evaluate("window.planted") == "undefined", "the policy allows no other script");
}

}  // namespace
}  // namespace cukload::test
