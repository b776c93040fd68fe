#include "options/file_defaults.hpp"

#include "options/spelling.hpp"
#include "source/lexer.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace cukload::cli {
namespace {

constexpr std::string_view marker = "cukload:";

void add_line(std::string_view line, FileDefaults& defaults) {
  const std::vector<std::string> words = split_words(line);
  Options alone;
  parse_comment_words(words, alone);
  for (const std::filesystem::path& link : alone.links) {
    if (link.is_absolute()) {
      detail::fail(ErrorCode::bad_option, "--link takes a path relative to this file here, not {}", link.string());
    }
  }
  if (alone.kernel) defaults.sections.push_back(defaults.common);
  parse_comment_words(words, defaults.sections.empty() ? defaults.common : defaults.sections.back());
  if (defaults.sections.empty()) return;

  // A file is compiled once, before its kernel is chosen.
  std::vector<std::string>& defines = defaults.common.compile.defines;
  defines.insert(defines.end(), alone.compile.defines.begin(), alone.compile.defines.end());
  if (alone.standard) defaults.common.standard = alone.standard;
  defaults.common.links.insert(defaults.common.links.end(), alone.links.begin(), alone.links.end());
  if (alone.compile.lto) defaults.common.compile.lto = true;
}

}  // namespace

FileDefaults read_file_defaults(std::string_view text, const std::filesystem::path& file) {
  FileDefaults defaults;
  defaults.common.request.folder = file.parent_path();
  if (!detail::contains(text, marker)) return defaults;

  detail::Lexer lexer(text);
  for (detail::Token token = lexer.next(); token.kind != detail::TokenKind::end; token = lexer.next()) {
    if (token.kind != detail::TokenKind::comment || !token.text.starts_with("//")) continue;
    const std::string_view body = detail::trim(token.text.substr(2));
    // "cukload::Device" at the start of a comment is prose about the library.
    if (!body.starts_with(marker) || body.substr(marker.size()).starts_with(':')) continue;
    try {
      add_line(body.substr(marker.size()), defaults);
    } catch (const Error& error) {
      detail::fail(ErrorCode::bad_option, "{}:{}: in the cukload comment: {}", file.string(), token.line, error.what());
    }
  }
  return defaults;
}

}  // namespace cukload::cli
