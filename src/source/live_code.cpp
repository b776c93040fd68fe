#include "source/live_code.hpp"

#include "source/lexer.hpp"
#include "source/preprocess/expression.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <optional>
#include <span>

namespace cukload::detail {
namespace {

/// Nothing if it depends on a macro.
std::optional<bool> fixed_truth(std::span<const Token> words) {
  if (words.front().is("else")) return true;
  if (!words.front().is("if") && !words.front().is("elif")) return std::nullopt;
  std::vector<MacroToken> tokens;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const bool is_before_name = words[i].is("defined") && i + 1 < words.size() && words[i + 1].is_word();
    if (!is_before_name) tokens.push_back({.text = words[i].text, .kind = words[i].kind});
  }
  return evaluate_condition(tokens);
}

struct Conditional {
  bool is_decided = false;           ///< An earlier branch is always taken.
  const char* dead_since = nullptr;  ///< Where this branch began, if it never is.
};

/// In order, and none inside another.
std::vector<std::string_view> dead_branches(std::string_view text) {
  std::vector<std::string_view> dead;
  std::vector<Conditional> open;
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    const std::vector<Token> words = token.kind == TokenKind::directive ? lex_directive(token) : std::vector<Token>();
    if (words.empty()) continue;
    const Token& name = words.front();
    if (name.is("if") || name.is("ifdef") || name.is("ifndef")) {
      open.emplace_back();
    } else if (open.empty() || !(name.text.starts_with("elif") || name.is("else") || name.is("endif"))) {
      continue;
    }
    if (const char* const start = open.back().dead_since) {
      while (!dead.empty() && dead.back().data() > start) dead.pop_back();
      dead.emplace_back(start, token.text.data());
    }
    if (name.is("endif")) {
      open.pop_back();
      continue;
    }
    const std::optional<bool> truth = fixed_truth(words);
    const bool is_dead = open.back().is_decided || !truth.value_or(true);
    open.back() = {.is_decided = open.back().is_decided || truth.value_or(false),
                   .dead_since = is_dead ? std::to_address(token.text.end()) : nullptr};
  }
  return dead;
}

bool lies_in(std::span<const std::string_view> parts, const char* place) {
  const auto after = std::ranges::upper_bound(parts, place, {}, [](std::string_view part) { return part.data(); });
  return after != parts.begin() && place < std::to_address(std::prev(after)->end());
}

/// Where the name of a header that macros give may be written out.
struct NamingText {
  std::string live;  ///< The directives that define or use macros.
  std::string dead;

  [[nodiscard]] bool is_dead(std::string_view name) const { return contains(dead, name) && !contains(live, name); }
};

NamingText naming_text(const SourceTree& tree) {
  NamingText text{.live = join(tree.command_line_macros, "\n"), .dead = {}};
  for (const SourceFile& file : tree.files) {
    for (const std::string_view branch : dead_branches(file.text)) text.dead += branch;
    const std::string live = without_dead_code(file.text);
    for (const Token& token : lex(live)) {
      const std::vector<Token> words = token.kind == TokenKind::directive ? lex_directive(token) : std::vector<Token>();
      const std::string_view name = words.empty() ? "" : words.front().text;
      if (name == "define" || name == "if" || name == "elif" || name.starts_with("include")) text.live += token.text;
    }
  }
  return text;
}

}  // namespace

std::string without_dead_code(std::string_view text) {
  std::string live;
  const char* copied = text.data();
  for (const std::string_view dead : dead_branches(text)) {
    live.append(copied, dead.data()).append(static_cast<std::size_t>(std::ranges::count(dead, '\n')), '\n');
    copied = std::to_address(dead.end());
  }
  return live.append(copied, std::to_address(text.end()));
}

std::vector<Reach> reach_of(const SourceTree& tree) {
  std::vector<Reach> reach(tree.files.size(), Reach::none);
  std::vector<std::size_t> unread;
  const auto raise = [&](std::size_t file, Reach to) {
    if (reach[file] < to && to == Reach::included) unread.push_back(file);
    reach[file] = std::max(reach[file], to);
  };
  raise(0, Reach::included);
  for (const std::size_t file : tree.pre_included) raise(file, Reach::included);
  std::vector<std::vector<std::string_view>> dead;
  dead.reserve(tree.files.size());
  for (const SourceFile& file : tree.files) dead.push_back(dead_branches(file.text));
  std::optional<NamingText> naming;
  const auto is_dead_name = [&](std::string_view name) {
    return (naming ? *naming : naming.emplace(naming_text(tree))).is_dead(name);
  };

  while (!unread.empty()) {
    const std::size_t index = unread.back();
    unread.pop_back();
    for (const Include& include : tree.files[index].includes) {
      if (lies_in(dead[index], include.operand.data())) continue;
      for (const IncludeTarget& target : include.targets) {
        if (target.file && !(include.is_computed && is_dead_name(target.header.name)))
          raise(*target.file, include.is_probe ? Reach::probed : Reach::included);
      }
    }
  }
  return reach;
}

}  // namespace cukload::detail
