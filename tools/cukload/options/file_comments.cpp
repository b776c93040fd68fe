#include "options/file_comments.hpp"

#include "job/plan/arguments/value.hpp"
#include "job/values/number.hpp"
#include "options/options.hpp"
#include "options/spelling.hpp"
#include "source/lexer.hpp"
#include "source/live_code.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace cukload::cli {
namespace {

constexpr std::string_view marker = "cukload";

void add_line(std::string_view line, job::FileDefaults& defaults) {
  const std::vector<std::string> words = split_words(line);
  job::JobSettings alone;
  parse_comment_words(words, alone);
  for (const std::filesystem::path& link : alone.build.links) {
    if (link.is_absolute()) {
      detail::fail(ErrorCode::bad_option, "--link takes a path relative to this file here, not {}", link.string());
    }
  }
  for (const job::LaunchSpec& step : alone.later.value_or(std::vector<job::LaunchSpec>())) {
    if (step.file.value_or("").starts_with('/'))
      detail::fail(ErrorCode::bad_option, "--then takes a path relative to this file here");
  }
  if (alone.launch.kernel) defaults.sections.push_back(defaults.common);
  parse_comment_words(words, defaults.sections.empty() ? defaults.common : defaults.sections.back());
  if (defaults.sections.empty()) return;

  // A file is compiled once, before its kernel is chosen.
  std::vector<std::string>& defines = defaults.common.build.compile.defines;
  defines.insert(defines.end(), alone.build.compile.defines.begin(), alone.build.compile.defines.end());
  if (alone.build.standard) defaults.common.build.standard = alone.build.standard;
  defaults.common.build.links.insert(defaults.common.build.links.end(), alone.build.links.begin(),
                                     alone.build.links.end());
  if (alone.build.compile.lto) defaults.common.build.compile.lto = true;
}

/// A comment's lines, without what marks them as a comment.
std::vector<std::string_view> lines_of(std::string_view comment) {
  const bool is_block = comment.starts_with("/*");
  comment.remove_prefix(2);
  if (is_block && comment.ends_with("*/"))
    comment = comment.substr(0, comment.find_last_not_of('*', comment.size() - 2) + 1);
  std::vector<std::string_view> lines = is_block ? detail::split(comment, '\n') : std::vector{comment};
  // A second `//` is left, since that line has been commented out.
  for (std::string_view& line : lines) {
    if (is_block) line = detail::trim(line);
    line = detail::trim(line.substr(std::min(line.find_first_not_of(is_block ? "*!<" : "/!<"), line.size())));
  }
  return lines;
}

bool is_option(std::string_view word) {
  const std::size_t name = word.find_first_not_of('-');
  return name >= 1 && name <= 2 && detail::is_word(word[name]);
}

/// Whether the text has a plain word where a command line would have an option or a value.
bool reads_as_prose(std::string_view text) {
  bool follows_option = false;
  return std::ranges::any_of(detail::split(text, ' '), [&](std::string_view word) {
    const bool is_value = word.empty() || std::exchange(follows_option, is_option(word)) || is_option(word);
    const std::string_view letters = word.substr(0, word.find_last_not_of(".,;!?") + 1);
    const auto is_letter = [](char c) { return c == '\'' || (detail::is_word(c) && !detail::is_digit(c) && c != '_'); };
    return !is_value && std::ranges::all_of(letters, is_letter) && letters != "null" && !job::parse_number(letters);
  });
}

/// If this line of a comment is meant for the command, returns its words.
std::optional<std::string_view> directive_in(std::string_view line, bool is_line_comment) {
  if (detail::lower_case(line.substr(0, marker.size())) != marker) return std::nullopt;
  const std::string_view after = line.substr(marker.size());
  const std::string_view rest = detail::trim(after);
  // "cukload::Device" is prose about the library.
  if (rest.starts_with(':') && !rest.starts_with("::")) {
    const bool is_usual_form = is_line_comment && line.starts_with(marker) && after.starts_with(':');
    const std::string_view words = detail::trim(rest.substr(1));
    return is_usual_form || is_option(words) || !reads_as_prose(words) ? std::optional(words) : std::nullopt;
  }
  const std::string_view first = rest.substr(0, rest.find(' '));
  const bool is_argument = first.find_first_of("=:") != std::string_view::npos && !first.starts_with(':');
  const bool is_meant = rest.size() < after.size() && (is_option(first) || is_argument) && !reads_as_prose(rest);
  return is_meant ? std::optional(rest) : std::nullopt;
}

/// Includes comments on the lines of preprocessor directives.
std::vector<detail::Token> comments_in(std::string_view text) {
  using detail::TokenKind;
  std::vector<detail::Token> comments;
  detail::Lexer lexer(text);
  for (detail::Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (token.kind == TokenKind::comment) comments.push_back(token);
    if (token.kind != TokenKind::directive) continue;
    detail::Lexer inside(token.text.substr(1), token.line);
    for (detail::Token part = inside.next(); part.kind != TokenKind::end; part = inside.next()) {
      if (part.kind == TokenKind::comment) comments.push_back(part);
    }
  }
  return comments;
}

void read_comments(std::string_view text, const std::filesystem::path& file, job::FileDefaults& defaults) {
  for (const detail::Token& token : comments_in(text)) {
    const bool is_line_comment = token.text.starts_with("//") && !token.text.starts_with("///");
    std::uint32_t number = token.line;
    for (const std::string_view line : lines_of(token.text)) {
      try {
        if (const auto words = directive_in(line, is_line_comment)) add_line(*words, defaults);
      } catch (const Error& error) {
        detail::fail(ErrorCode::bad_option, "{}:{}: in the cukload comment: {}", file.string(), number, error.what());
      }
      ++number;
    }
  }
}

/// A global's value carries no folder, so the folder goes into the path of its data file.
void put_folder_into_globals(job::LaunchSpec& launch) {
  for (job::ArgumentSpec& global : launch.globals) {
    const std::string text = text_of(global.value);
    const std::string_view file = job::split_type(text).value;
    if (job::is_data_file(file))
      global.value = text.substr(0, text.size() - file.size()) + (launch.folder / file).string();
  }
}

void put_folder_into_globals(job::JobSettings& settings) {
  put_folder_into_globals(settings.launch);
  if (!settings.later) return;
  for (job::LaunchSpec& step : *settings.later) put_folder_into_globals(step);
}

}  // namespace

job::FileDefaults read_file_defaults(std::string_view text, const std::filesystem::path& file) {
  job::FileDefaults defaults;
  defaults.common.launch.folder = file.parent_path();
  if (!std::ranges::search(text, marker, {}, detail::lower_case_letter).empty())
    read_comments(detail::without_dead_code(text), file, defaults);
  put_folder_into_globals(defaults.common);
  for (job::JobSettings& section : defaults.sections) put_folder_into_globals(section);
  return defaults;
}

}  // namespace cukload::cli
