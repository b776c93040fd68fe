#include "product/depfile.hpp"

#include "support/fail.hpp"

namespace cukload::cli {
namespace {

std::string escaped(const std::string& name) {
  // make would run what follows a semicolon, and ninja knows no escape for one.
  if (name.find_first_of("\n\r;") != std::string::npos || name.ends_with('\\')) {
    detail::fail(ErrorCode::bad_option, "a depfile can't hold the name '{}'; rename the file", name);
  }
  std::string text;
  std::size_t backslashes = 0;
  for (const char c : name) {
    // Backslashes stand for themselves, except in a run that ends at a blank.
    if (c == ' ' || c == '\t') text.append(backslashes + 1, '\\');
    if (c == '#' || c == ':') text += '\\';
    if (c == '$') text += '$';
    text += c;
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
  return text;
}

}  // namespace

std::string depfile_rules(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs) {
  std::string text = escaped(output) + ':';
  for (const auto& input : inputs) text += " \\\n  " + escaped(input);
  text += '\n';
  // With an empty rule for each, make rebuilds when a header has been deleted, where it would stop.
  for (const auto& input : inputs) text += escaped(input) + ":\n";
  return text;
}

}  // namespace cukload::cli
