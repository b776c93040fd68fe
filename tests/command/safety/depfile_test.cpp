// A depfile means to make and to ninja what was built from what, and nothing else.
#include "verbs/compile/depfile.hpp"

#include "harness/command/outcome.hpp"

#include <chrono>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;

bool skip_without(const std::string& program) {
  return skip_if(run_program({.words = {"sh", "-c", "command -v " + program}}).status != 0, "there is no " + program);
}

/// A folder in which `out` is built from some inputs.
class Tree : public Scratch {
public:
  explicit Tree(const std::vector<fs::path>& inputs) {
    for (const fs::path& input : inputs) write(input.native(), "");
    write("rules.d", cli::depfile_rules("out", inputs));
    write("Makefile", "out:\n\t@touch out built\nfails:\n\t@false\ninclude rules.d\n");
    write("build.ninja", "rule r\n  command = cp rules.d out.d; touch out built\n  depfile = out.d\nbuild out: r\n");
  }

  [[nodiscard]] Outcome run(const Words& words) const {
    return run_program({.words = words, .environment = {"MAKEFLAGS"}, .folder = path()});
  }

  [[nodiscard]] bool rebuilds(const std::string& program) const {
    run({program}).expect(0);
    return fs::remove(*this / "built");
  }
};

void check_follows(const std::string& program, const std::vector<fs::path>& inputs) {
  CAPTURE(program);
  const std::string rules = cli::depfile_rules("out", inputs);
  CAPTURE(rules);
  for (const fs::path& changed : inputs) {
    const Tree tree(inputs);
    CHECK(tree.rebuilds(program));
    CHECK_FALSE(tree.rebuilds(program));
    fs::last_write_time(tree.path() / changed, fs::last_write_time(tree / "out") + std::chrono::seconds(1));
    CHECK(tree.rebuilds(program));
  }
}

TEST_CASE("make and ninja follow each input, wherever its name stands") {
  for (const std::string program : {"make", "ninja"}) {
    if (skip_without(program)) continue;
    for (const char* name : {"v=1/h.h", "=h", "+=h", "a =b", "a:=b", "my $2 #b/h.h", "a:b", "50%.h", "x (1)/é.h"}) {
      check_follows(program, {name, "k.cu"});
      check_follows(program, {"k.cu", name});
      check_follows(program, {name});
    }
    check_follows(program, {"export", "v=1"});
  }
}

TEST_CASE("make rebuilds when a header has gone") {
  if (skip_without("make")) return;
  for (const char* name : {"h.h", "a/../h.h", ".hidden/h.h", "my $2 #b/h.h", "a:b", "define", "include x", "load x"}) {
    CAPTURE(name);
    const Tree tree({"a/k.cu", name});
    CHECK(tree.rebuilds("make"));
    fs::remove(tree / name);
    CHECK(tree.rebuilds("make"));
  }
}

TEST_CASE("no name sets a variable or a switch of the makefile") {
  if (skip_without("make")) return;
  for (const char* name : {"SHELL=absent", "SHELL =absent", ".IGNORE", "./.IGNORE", "a&"}) {
    CAPTURE(name);
    for (const Tree& tree : {Tree({name}), Tree({"k.cu", name})}) {
      CHECK(tree.rebuilds("make"));
      tree.run({"make", "fails"}).expect(2, {"fails] Error 1"});
    }
  }
  const Tree tree({"k.cu"});
  tree.write("rules.d", cli::depfile_rules("SHELL=absent", std::vector<fs::path>{"k.cu"}));
  CHECK(tree.rebuilds("make"));
}

TEST_CASE("a name that make would run, or can't be told, is refused") {
  for (const char* name : {"h!=date>mark", "a;date", "$(shell date).h", "${shell date}", "a\n\tdate", "a\rb", "a\\:b",
                           "a\\", "a|b", "lib.a(x.o)"}) {
    CAPTURE(name);
    const std::vector<fs::path> plain{"k.cu"};
    const std::vector<fs::path> inputs{"k.cu", name};
    check_error(ErrorCode::bad_option, {"a depfile can't hold"}, [&] { (void)cli::depfile_rules("out", inputs); });
    check_error(ErrorCode::bad_option, {"a depfile can't hold"}, [&] { (void)cli::depfile_rules(name, plain); });
  }
}

}  // namespace
}  // namespace cukload::test
