// The manual's C++ fits the public headers.

#include "docs/manual.hpp"
#include "harness/command/outcome.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::test {
namespace {

/// The names that a snippet may use without declaring them.
constexpr std::string_view prelude = R"(
#include <cukload/cukload.hpp>
#include <iostream>

extern const cukload::Device gpu;
extern const cukload::Module module;
extern const cukload::Kernel kernel, vadd, gain, scale, pipeline;
extern const cukload::Buffer<float> a, b, c, x, y, z, out, heat, spare;
extern const cukload::Pinned<float> request, reply;
extern const cukload::Stream stream, side;
extern const cukload::Graph graph;
extern const cukload::TimedWork plain, tiled;
extern const std::vector<cukload::CompileJob> jobs;
extern const std::vector<float> xs, ys, weights, expected;
extern cukload::KernelCache kernels;
extern const cukload::Source source;
extern const std::string code, text, op_text;
extern const std::size_t n, m, count, width, height;
extern const int blocks, rounds, rows, columns;
)";

/// The block as the body of a function, with its includes before it.
std::string as_function(const Page& page, const Block& block, int number) {
  std::string includes;
  std::string body;
  for (const std::string& line : block.lines) {
    if (line.starts_with("#include")) {
      includes += line + '\n';
    } else {
      body += line;
    }
    body += '\n';
  }
  return fmt::format("{}void snippet_{}() {{\n#line {} \"{}\"\n{}}}\n", includes, number, block.first_line,
                     page.file.filename().string(), body);
}

TEST_CASE("each C++ block of the manual compiles") {
  std::string text(prelude);
  int snippets = 0;
  for (const Page& page : read_manual()) {
    for (const Block& block : page.blocks) {
      if (block.language == "cpp") text += as_function(page, block, ++snippets);
    }
  }
  CHECK_GE(snippets, 25);

  // These are what cukload_embed writes for the calls in embedding.md.
  const Scratch scratch;
  scratch.write("embedded/gemm.hpp", "namespace embedded { cukload::Source gemm(); }\n");
  scratch.write("embedded/vadd.hpp", "namespace embedded { cukload::Image vadd(); }\n");
  run_program({.words = {CUKLOAD_CXX, "-std=c++20", "-fsyntax-only", "-pedantic-errors", "-Werror", "-I",
                         project_file("src"), "-I", scratch.path(), scratch.write("snippets.cpp", text)}})
      .expect(0);
}

TEST_CASE("the README's C++ is that of the example vadd") {
  const Page readme = read_page(project_file("README.md"));
  const auto snippet = std::ranges::find(readme.blocks, "cpp", &Block::language);
  REQUIRE((snippet != readme.blocks.end()));
  const std::string example = detail::read_file(project_file("tools/examples/vadd/main.cpp"));
  std::string statements;
  for (const std::string_view line : snippet->lines) {
    const std::string code(detail::trim(line.substr(0, line.find("//"))));
    if (code.starts_with("#include")) {
      check_contains(example, {code});
    } else if (!code.empty()) {
      statements += "  " + code + '\n';
    }
  }
  check_contains(statements, {".launch("});
  check_contains(example, {statements});
}

}  // namespace
}  // namespace cukload::test
