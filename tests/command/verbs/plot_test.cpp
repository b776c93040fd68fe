// The page of `bench --vary --html`, in a browser.

#include "command/verbs/inspect/browser.hpp"
#include "harness/command/machines.hpp"
#include "harness/skip.hpp"

namespace cukload::test {
namespace {

TEST_CASE("bench: the plot has the kernel, the reference and the roofline, and shows a file's name as text") {
  const std::optional<std::string> chromium = find_chromium();
  if (skip_if(!chromium, "there is no Chromium")) return;
  const Scratch scratch;
  const auto file = scratch.write("<img src=x onerror=alert(1)>&amp;.cu",
                                  "__global__ void k(float* x, int n) {}\n__global__ void other(float* x, int n) {}");
  const auto page = scratch / "plot.html";
  on_stand_in({"bench", file, "-k", "k", "--against", "other", "--vary", "n=64K,1K,8K", "--timer", "events",
               "--max-seconds", "0.01", "--html", page},
              {"SCRIBBLE=0:0:1"})
      .expect(0, {"of the roofline", "Wrote"});

  Browser browser(chromium.value_or(""));
  browser.open(detail::read_file(page));
  CHECK_EQ(browser.texts("h1"), file.string() + ": throughput over n");
  CHECK_EQ(browser.evaluate("document.images.length"), "0");
  CHECK_EQ(browser.texts("li"), "kernel|other|roofline");
  CHECK_EQ(browser.texts("td:first-child"), "64K|1K|8K");
  CHECK(browser.shows("svg"));
  CHECK_EQ(browser.evaluate("[...document.querySelectorAll('.line0 circle')].map(c => c.cx.baseVal.value).join()"),
           "110,490,870");
  CHECK_EQ(browser.evaluate("[...document.querySelectorAll('circle')].every(c => c.cy.baseVal.value >= 20 && "
                            "c.cy.baseVal.value <= 400)"),
           "true");
}

}  // namespace
}  // namespace cukload::test
