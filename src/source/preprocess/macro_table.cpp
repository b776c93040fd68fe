#include "source/preprocess/macro_table.hpp"

#include "source/text_patterns.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace cukload::detail {

void MacroTable::apply(std::span<const Token> words) {
  if (words.size() < 2) return;
  if (words[0].is("define")) {
    if (auto macro = parse_macro(words.subspan(1))) own_.insert_or_assign(words[1].text, std::move(*macro));
  } else if (words[0].is("undef")) {
    own_.erase(words[1].text);
    if (any(words[1].text) != nullptr) environment_[words[1].text].reset();
    undefined_.insert(words[1].text);
  } else if (words[0].is("pragma") && words.size() >= 4 && words[3].text.size() > 2) {
    const std::string_view name = words[3].text.substr(1, words[3].text.size() - 2);
    if (words[1].is("push_macro"))
      pushed_[name].push_back(own(name) != nullptr ? std::optional(*own(name)) : std::nullopt);
    if (!words[1].is("pop_macro") || pushed_[name].empty()) return;
    own_.erase(name);
    if (std::optional<Macro>& saved = pushed_[name].back()) own_.emplace(name, std::move(*saved));
    pushed_[name].pop_back();
  }
}

void MacroTable::add_environment(std::string_view lines) {
  unread_.push_back(lines);
  undefined_.clear();
}

const Macro* MacroTable::own(std::string_view name) const {
  const auto found = own_.find(name);
  return found == own_.end() ? nullptr : &found->second;
}

const Macro* MacroTable::any(std::string_view name) {
  if (const Macro* macro = own(name)) return macro;
  constexpr std::string_view start = "#define ";
  for (const std::string_view lines : std::exchange(unread_, {})) {
    for (std::string_view line : split(lines, '\n')) {
      if (!line.starts_with(start)) continue;
      line.remove_prefix(start.size());
      environment_lines_.emplace(leading_word(line), line);
    }
  }
  auto known = environment_.find(name);
  if (known == environment_.end()) {
    const auto line = environment_lines_.find(name);
    if (line == environment_lines_.end()) return nullptr;
    known = environment_.emplace(line->first, parse_macro(lex(line->second))).first;
  }
  const std::optional<Macro>& macro = known->second;
  return macro ? &*macro : nullptr;
}

}  // namespace cukload::detail
