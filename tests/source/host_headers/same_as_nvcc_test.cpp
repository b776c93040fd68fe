#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "harness/toolkit.hpp"
#include "source/host_headers/catalogue.hpp"
#include "source/host_headers/rig.hpp"
#include "support/os/file.hpp"

#include <algorithm>
#include <iterator>
#include <set>

namespace cukload::test {
namespace {

using namespace detail;
using Names = std::set<std::string>;

std::string facts_file(const std::string& name) {
  return read_file(project_file("tests/source/host_headers/facts/" + name));
}

Names facts_in(std::string_view ptx) {
  Names facts;
  for_each_word(ptx, [&](std::string_view word) {
    if (word.starts_with("_Z4fact")) facts.emplace(word);
  });
  return facts;
}

std::string only_in(const Names& these, const Names& those) {
  std::vector<std::string> rest;
  std::ranges::set_difference(these, those, std::back_inserter(rest));
  return join(rest, "\n");
}

void check_facts(const std::string& source, const Names& expected, const std::vector<std::string>& options = {}) {
  const NvrtcResult result = with_nvrtc(source, options);
  REQUIRE_MESSAGE(result.succeeded, result.log);
  const Names found = facts_in(result.output);
  CHECK(only_in(found, expected) == "");
  CHECK(only_in(expected, found) == "");
}

/// The name and the text of each `#define` line.
std::vector<std::pair<std::string, std::string>> macros_in(std::string_view lines) {
  std::vector<std::pair<std::string, std::string>> macros;
  for (std::string_view line : split(lines, '\n')) {
    if (!line.starts_with("#define ")) continue;
    line.remove_prefix(8);
    const std::size_t end = std::min(line.find_first_of(" ("), line.size());
    macros.emplace_back(line.substr(0, end), line.substr(end));
  }
  return macros;
}

TEST_CASE("the standard library has nvcc's types and values, before and after libcu++") {
  const std::string facts = facts_file("facts.cuh") + facts_file("library.cu");
  const std::vector<std::string> options{"-std=c++20"};
  const Names expected = facts_in(with_nvcc(facts, {"-ptx", "-std=c++20"}));
  CHECK(expected.size() > 1000);
  check_facts(facts, expected, options);

  const std::string libcu = "#include <cuda/std/ctime>\n#include <cuda/std/cmath>\n#include <cuda/std/tuple>\n";
  check_facts(libcu + facts, expected, options);
  check_facts(replaced(facts, "#line 100\n", libcu + "#line 100\n"), expected, options);
}

TEST_CASE("every macro that is given has nvcc's type and value") {
  if (skip_without_own_nvcc()) return;
  std::string source = "#include <cstdint>\n#include <float.h>\n" + facts_file("facts.cuh");
  const std::string lines =
      std::string{host().predefined()}.append(host().macros_of("cstdint")).append(host().macros_of("float.h"));
  for (const auto& [name, text] : macros_in(lines)) {
    source.append("#ifndef ").append(name).append("\n#error ").append(name).append("\n#endif\n");
    if (!text.starts_with(' ') || trim(text) == name || name == "__GNUC_MINOR__" || name == "__GNUC_PATCHLEVEL__")
      continue;
    source.append(name.ends_with("_TYPE__") ? "TYPE(" : "VALUE(").append(name).append(")\n");
  }
  const Names expected = facts_in(with_nvcc(source, {"-ptx"}));
  CHECK(expected.size() > 200);
  check_facts(source, expected);
}

TEST_CASE("with no include, a macro is given only if nvcc has it, and noticed if it isn't given") {
  Names given;
  for (const auto& [name, text] : macros_in(host().predefined())) given.insert(name);
  Names real;
  Names unnoticed;
  for (const auto& [name, text] : macros_in(with_nvcc("\n", {"-E", "-Xcompiler", "-dM"}))) {
    real.insert(name);
    // The C library's private names change with each release.
    if (!name.starts_with('_') && !given.contains(name) && !host().may_define(name, {})) unnoticed.insert(name);
  }
  CHECK(only_in(given, real) == "");
  CHECK(only_in(unnoticed, {}) == "");
}

}  // namespace
}  // namespace cukload::test
