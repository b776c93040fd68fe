#include "source/live_code.hpp"

#include "source/lexer.hpp"
#include "source/preprocess/expression.hpp"
#include "source/preprocess/lexed_file.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <utility>

namespace cukload::detail {
namespace {

using DirectiveWords = std::span<const Token>;

bool changes_macro(DirectiveWords words) { return words.size() > 1 && (words[0].is("define") || words[0].is("undef")); }

/// The macros that no `-D` can change. A macro is fixed after its only `#define` or `#undef` in the whole tree.
class FixedMacros {
public:
  FixedMacros() = default;

  explicit FixedMacros(const SourceTree& tree) {
    for (const SourceFile& file : tree.files) {
      for_each_directive(file.text, [&](const Token& /*line*/, DirectiveWords words) {
        if (changes_macro(words)) ++changes_[words[1].text];
      });
    }
    for (const std::string_view name : {"__cplusplus", "__CUDACC__"}) {
      if (!changes_.contains(name)) states_[name] = {.is_defined = true};
    }
  }

  /// Call this for each directive that every compile reaches.
  void note(DirectiveWords words) {
    if (!changes_macro(words) || changes_[words[1].text] != 1) return;
    const bool is_number = words.size() == 3 && words[2].kind == TokenKind::number;
    states_[words[1].text] = {.is_defined = words[0].is("define"), .number = is_number ? words[2].text : ""};
  }

  /// Forgets which macros are undefined, since an included header may come from outside the tree and define any macro.
  void note_include() {
    std::erase_if(states_, [](const auto& named) { return !named.second.is_defined; });
  }

  /// The value of a conditional directive. Nothing if the value depends on a macro that isn't fixed.
  [[nodiscard]] std::optional<bool> truth(DirectiveWords words) const {
    const std::string_view name = words.front().text;
    if (name == "else") return true;
    if (name.ends_with("def")) {
      const State* const state = words.size() > 1 ? find(words[1]) : nullptr;
      return state != nullptr ? std::optional(state->is_defined != name.ends_with("ndef")) : std::nullopt;
    }
    std::vector<MacroToken> tokens;
    for (std::size_t at = 1; at < words.size(); ++at) tokens.push_back(operand(words, at));
    return evaluate_condition(tokens);
  }

private:
  struct State {
    bool is_defined = false;
    std::string_view number{};  ///< The macro's value, if that is a single number.
  };

  [[nodiscard]] const State* find(const Token& name) const {
    const auto found = states_.find(name.text);
    return found == states_.end() ? nullptr : &found->second;
  }

  /// Moves `at` to the last word of a `defined`.
  [[nodiscard]] MacroToken operand(DirectiveWords words, std::size_t& at) const {
    const auto number = [](std::string_view text) { return MacroToken{.text = text, .kind = TokenKind::number}; };
    const Token& word = words[at];
    if (word.is("defined") && at + 1 < words.size()) {
      const bool is_bracketed = words[at + 1].is("(") && at + 3 < words.size();
      const State* const state = find(words[at + (is_bracketed ? 2 : 1)]);
      at += is_bracketed ? 3 : 1;
      if (state != nullptr) return number(state->is_defined ? "1" : "0");
    } else if (const State* const state = find(word); state != nullptr) {
      if (!state->is_defined || !state->number.empty()) return number(state->is_defined ? state->number : "0");
    }
    return {.text = word.text, .kind = word.kind};
  }

  std::map<std::string_view, int> changes_;
  std::map<std::string_view, State> states_;
};

/// Follows the conditionals of one file.
class BranchTracker {
public:
  /// False if the directive is no part of a conditional.
  bool follow(const Token& line, DirectiveWords words, const FixedMacros& macros) {
    const Token& name = words.front();
    if (opens_conditional(name.text)) {
      open_.emplace_back();
    } else if (open_.empty() || !(name.text.starts_with("elif") || name.is("else") || name.is("endif"))) {
      return false;
    }
    Conditional& last = open_.back();
    if (last.dead_since != nullptr) {
      while (!dead_.empty() && dead_.back().data() > last.dead_since) dead_.pop_back();
      dead_.emplace_back(last.dead_since, line.text.data());
    }
    if (name.is("endif")) {
      open_.pop_back();
      return true;
    }
    const std::optional<bool> truth = macros.truth(words);
    last.dead_since = last.is_decided || !truth.value_or(true) ? std::to_address(line.text.end()) : nullptr;
    last.is_decided = last.is_decided || truth.value_or(false);
    last.is_open = last.is_open || !truth;
    return true;
  }

  [[nodiscard]] bool is_dead() const {
    return std::ranges::any_of(open_, [](const Conditional& each) { return each.dead_since != nullptr; });
  }
  [[nodiscard]] bool depends_on_macros() const { return std::ranges::any_of(open_, &Conditional::is_open); }
  /// In order, and none inside another.
  [[nodiscard]] const std::vector<std::string_view>& dead() const noexcept { return dead_; }

private:
  struct Conditional {
    bool is_decided = false;           ///< An earlier branch is always taken.
    bool is_open = false;              ///< Whether this branch or an earlier one depends on unknown macros.
    const char* dead_since = nullptr;  ///< The start of the current branch, if the branch is dead.
  };

  std::vector<Conditional> open_;
  std::vector<std::string_view> dead_;
};

std::string without(std::string_view text, std::span<const std::string_view> parts) {
  std::string live;
  const char* copied = text.data();
  for (const std::string_view part : parts) {
    live.append(copied, part.data()).append(static_cast<std::size_t>(std::ranges::count(part, '\n')), '\n');
    copied = std::to_address(part.end());
  }
  return live.append(copied, std::to_address(text.end()));
}

/// The directives that may spell the header name for an `#include MACRO`, split into live and dead ones.
class HeaderNameSources {
public:
  explicit HeaderNameSources(const SourceTree& tree) : live_(join(tree.command_line_macros, "\n")) {
    for (const SourceFile& file : tree.files) {
      BranchTracker branches;
      for_each_directive(file.text, [&](const Token& line, DirectiveWords words) {
        const std::string_view name = words.front().text;
        branches.follow(line, words, {});
        if (name == "define" || name == "if" || name == "elif" || name.starts_with("include"))
          (branches.is_dead() ? dead_ : live_) += line.text;
      });
    }
  }

  [[nodiscard]] bool is_dead(std::string_view name) const { return contains(dead_, name) && !contains(live_, name); }

private:
  std::string live_;
  std::string dead_;
};

/// Reads each file at its first `#include`. A macro that is fixed by then is still fixed at any later `#include` of the
/// file.
class IncludeWalk {
public:
  explicit IncludeWalk(const SourceTree& tree)
      : reach(tree.files.size(), Reach::none), dead(tree.files.size()), tree_(tree), macros_(tree) {
    for (const std::size_t file : tree.pre_included) enter(file, false, 0);
    enter(0, true, 0);
    while (!too_deep_.empty()) {
      macros_ = {};
      for (const std::size_t file : std::exchange(too_deep_, {})) enter(file, false, 0);
    }
  }

  std::vector<Reach> reach;
  std::vector<std::vector<std::string_view>> dead;

private:
  static constexpr int max_depth = 200;

  void enter(std::size_t file, bool is_certain, int depth) {
    if (reach[file] == Reach::included) return;
    if (depth > max_depth) {
      too_deep_.push_back(file);
      return;
    }
    reach[file] = Reach::included;
    std::span includes(tree_.files[file].includes);
    BranchTracker branches;
    for_each_directive(tree_.files[file].text, [&](const Token& line, DirectiveWords words) {
      const bool is_conditional = branches.follow(line, words, macros_);
      const bool is_live = is_conditional || !branches.is_dead();
      const bool is_passed = is_certain && !is_conditional && is_live && !branches.depends_on_macros();
      if (is_passed) macros_.note(words);
      for (; !includes.empty() && includes.front().operand.data() < std::to_address(line.text.end());
           includes = includes.subspan(1)) {
        if (is_live) follow(includes.front(), is_passed, depth);
      }
    });
    dead[file] = branches.dead();
  }

  void follow(const Include& include, bool is_certain, int depth) {
    if (include.is_computed && !naming_) naming_.emplace(tree_);
    if (!include.is_probe) macros_.note_include();
    for (const auto& [header, file] : include.targets) {
      if (!file || (include.is_computed && naming_ && naming_->is_dead(header.name))) continue;
      if (include.is_probe) {
        reach[*file] = std::max(reach[*file], Reach::probed);
      } else {
        enter(*file, is_certain && !include.is_computed, depth + 1);
      }
    }
  }

  const SourceTree& tree_;
  FixedMacros macros_;
  std::optional<HeaderNameSources> naming_;
  std::vector<std::size_t> too_deep_;
};

}  // namespace

LiveCode::LiveCode(const SourceTree& tree) : tree_(tree) {
  IncludeWalk walk(tree);
  reach_ = std::move(walk.reach);
  dead_ = std::move(walk.dead);
}

std::string LiveCode::text(std::size_t file) const { return without(tree_.files[file].text, dead_[file]); }

std::string without_dead_code(std::string_view text) {
  BranchTracker branches;
  for_each_directive(text, [&](const Token& line, DirectiveWords words) { branches.follow(line, words, {}); });
  return without(text, branches.dead());
}

}  // namespace cukload::detail
