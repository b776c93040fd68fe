#include "source/outline.hpp"
#include "source/preprocess/condition.hpp"
#include "source/preprocess/macro_table.hpp"
#include "source/preprocess/preprocessed.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <unordered_set>

namespace cukload::detail {
namespace {

bool opens_conditional(std::string_view name) { return name == "if" || name == "ifdef" || name == "ifndef"; }
bool continues_conditional(std::string_view name) { return name == "else" || name.starts_with("elif"); }

/// The toolkit's headers aren't read, so a macro of theirs is known only by the look of its name.
bool may_be_toolkits(std::string_view name) {
  return std::ranges::any_of(std::array{"CUDA", "CUB_", "CCCL", "THRUST", "CURAND", "_CG_", "NV_", "__half"},
                             [&](std::string_view part) { return contains(name, part); });
}

/// A file's tokens, with each directive's words and the way from each branch of a conditional to the next.
struct LexedFile {
  struct Directive {
    std::vector<Token> words{};
    std::size_t next_branch = 0;

    [[nodiscard]] std::string_view name() const { return words.empty() ? "" : words.front().text; }
  };

  explicit LexedFile(const SourceFile& file) : tokens(lex(file.text)) {
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i].kind != TokenKind::directive) continue;
      const std::string_view name =
          (directives[i] = {.words = lex_directive(tokens[i]), .next_branch = tokens.size()}).name();
      if ((name == "endif" || continues_conditional(name)) && !open.empty()) {
        directives[open.back()].next_branch = i;
        open.pop_back();
      }
      if (opens_conditional(name) || continues_conditional(name)) open.push_back(i);
      if (open.size() > Preprocessed::max_conditional_depth) {
        fail(ErrorCode::limit_exceeded, "{}:{}: conditionals are nested deeper than the limit of {}", file.label,
             tokens[i].line, Preprocessed::max_conditional_depth);
      }
    }
  }

  /// `#ifndef X` and then an empty `#define X`.
  [[nodiscard]] bool is_guard(std::size_t at, std::string_view macro) const {
    const auto next = directives.find(at + 1);
    if (next == directives.end() || next->second.name() != "define" || next->second.words.size() < 2) return false;
    return next->second.words[1].is(macro) && (next->second.words.size() == 2 || (at == 0 && contains(macro, "_H")));
  }

  std::vector<Token> tokens;
  std::unordered_map<std::size_t, Directive> directives;
  bool is_once = false;
};

/// What the result's tokens refer to, besides the tree.
struct Storage {
  MacroTable macros;
  MacroExpander code{[this](std::string_view name) { return macros.own(name); }};
  MacroExpander conditions{[this](std::string_view name) { return macros.any(name); }};
  std::deque<std::string> command_line;
};

class Preprocessor {
public:
  Preprocessor(const SourceTree& tree, const HostEnvironment& host)
      : tree_(tree), host_(host), files_(tree.files.size()) {}

  Preprocessed run(std::span<const std::string> defines) && {
    storage_->macros.add_environment(host_.predefined());
    for (const std::string& define : defines) {
      const std::vector<Token> words =
          lex_directive(Lexer(storage_->command_line.emplace_back(define_directive(define))).next());
      storage_->macros.apply(words);
      note_definition(words);
    }
    read(0, 0);
    flush();
    out_.storage = storage_;
    return std::move(out_);
  }

private:
  struct Conditional {
    bool is_unsure = false;   ///< A branch that may or may not be taken has been met.
    bool is_decided = false;  ///< A branch that is certainly taken has been met.
    std::vector<std::size_t> doubts{};
  };

  /// One pass through one file.
  struct Reading {
    std::uint32_t file;
    LexedFile& lexed;
    std::size_t at = 0;
    std::vector<Conditional> open{};

    [[nodiscard]] Site site() const {
      return {.text = lexed.tokens[at].text, .file = file, .line = lexed.tokens[at].line};
    }
  };

  void note_definition(std::span<const Token> words) {
    if (words.size() < 2 || !words[0].is("define")) return;
    std::vector<std::string_view>& known = out_.macro_words[words[1].text];
    for (const Token& word : words.subspan(2)) {
      if (word.is_word()) known.push_back(word.text);
    }
  }

  void read(std::size_t file, std::size_t depth) {
    if (depth > Preprocessed::max_include_depth) {
      fail(ErrorCode::limit_exceeded, "{} is included deeper than the limit of {}; does it include itself?",
           tree_.files[file].label, Preprocessed::max_include_depth);
    }
    std::unique_ptr<LexedFile>& lexed = files_[file];
    if (!lexed) {
      lexed = std::make_unique<LexedFile>(tree_.files[file]);
      for (const auto& [at, directive] : lexed->directives) note_definition(directive.words);
    }
    if (lexed->is_once) return;
    for (Reading reading{.file = static_cast<std::uint32_t>(file), .lexed = *lexed}; reading.at < lexed->tokens.size();
         ++reading.at) {
      if (++steps_ > max_source_tokens) {
        fail(ErrorCode::limit_exceeded, "{} and what it includes pass the limit of {} tokens",
             tree_.files.front().label, grouped(max_source_tokens));
      }
      const Token& token = lexed->tokens[reading.at];
      if (token.kind == TokenKind::directive) {
        obey(reading, depth);
        continue;
      }
      const bool spaced = out_.sites.empty() || std::to_address(out_.sites.back().text.end()) != token.text.data();
      pending_.push_back({.text = token.text,
                          .site = static_cast<std::uint32_t>(out_.sites.size()),
                          .kind = token.kind,
                          .spaced = spaced});
      out_.sites.push_back(reading.site());
    }
  }

  /// Expands the code so far, before the macros change.
  void flush() {
    std::vector<std::uint32_t> call_parts;
    storage_->code.expand(pending_, out_.tokens, &call_parts);
    for (const std::uint32_t site : call_parts) out_.sites[site].is_call_part = true;
    pending_.clear();
  }

  void obey(Reading& reading, std::size_t depth) {
    const LexedFile::Directive& directive = reading.lexed.directives.at(reading.at);
    const std::string_view name = directive.name();
    const bool is_pragma = name == "pragma" && directive.words.size() > 1;
    if (opens_conditional(name)) reading.open.emplace_back();
    if (opens_conditional(name) || (continues_conditional(name) && !reading.open.empty())) {
      if (!enters_branch(reading, directive)) skip_to(reading, directive.next_branch);
    } else if (name == "endif" && !reading.open.empty()) {
      close_conditional(reading);
    } else if (name == "include") {
      include(reading, depth);
    } else if (name == "define" || name == "undef" || (is_pragma && directive.words[1].text.ends_with("_macro"))) {
      flush();
      note_rival_definition(reading, directive);
      storage_->macros.apply(directive.words);
    } else if (is_pragma && directive.words[1].is("once")) {
      reading.lexed.is_once = true;
    } else if (is_pragma) {
      out_.pragmas.push_back({.text = reading.site(), .next_site = out_.sites.size()});
    }
  }

  void note_rival_definition(const Reading& reading, const LexedFile::Directive& directive) {
    const bool is_unsure = std::ranges::any_of(reading.open, &Conditional::is_unsure);
    if (is_unsure && directive.words.size() > 1 && storage_->macros.own(directive.words[1].text) != nullptr) {
      out_.undecided_macro = directive.words[1].text;
    }
  }

  void skip_to(Reading& reading, std::size_t branch) {
    Site site = reading.site();
    site.text = {site.text.begin(), reading.lexed.tokens[branch - 1].text.end()};
    if (skipped_.insert(site.text.data()).second)
      out_.skipped.push_back({.text = site, .next_site = out_.sites.size()});
    reading.at = branch - 1;
  }

  bool enters_branch(Reading& reading, const LexedFile::Directive& directive) {
    if (reading.open.back().is_decided) return false;
    const std::string_view name = directive.name();
    const std::span rest = std::span(directive.words).subspan(1);
    std::optional<bool> holds = true;
    if (name.ends_with("def") && !rest.empty()) {
      holds = is_defined(reading, rest.front().text);
      if (holds && name.ends_with("ndef")) holds = !*holds;
    } else if (name != "else") {
      holds = evaluate(reading, macro_tokens(rest));
    }
    reading.open.back().is_decided = holds.value_or(false);
    reading.open.back().is_unsure = reading.open.back().is_unsure || !holds;
    return holds.value_or(true);
  }

  void close_conditional(Reading& reading) {
    for (const std::size_t index : reading.open.back().doubts) {
      Doubt& doubt = out_.doubts[index];
      doubt.conditional.text = {doubt.conditional.text.begin(), reading.site().text.end()};
      doubt.end_site = out_.sites.size();
    }
    reading.open.pop_back();
  }

  std::optional<bool> is_defined(Reading& reading, std::string_view name) {
    out_.tested.push_back(name);
    if (storage_->macros.any(name) != nullptr || name == "__has_include") return true;
    if (reading.lexed.is_guard(reading.at, name)) return false;
    if ((has_toolkit_header_ && may_be_toolkits(name)) || name.starts_with("__has_")) return std::nullopt;
    doubt(reading, name);
    return name.starts_with("__cpp_") ? std::nullopt : std::optional(false);
  }

  void doubt(Reading& reading, std::string_view name) {
    reading.open.back().doubts.push_back(out_.doubts.size());
    out_.doubts.push_back({.macro = name,
                           .conditional = reading.site(),
                           .includes = out_.includes.size(),
                           .first_site = out_.sites.size(),
                           .end_site = out_.sites.size()});
  }

  static MacroToken literal(std::optional<bool> value) {
    if (!value) return {.text = "unknown", .kind = TokenKind::word, .spaced = true, .painted = true};
    return {.text = *value ? "1" : "0", .kind = TokenKind::number, .spaced = true};
  }

  /// Answers `defined` and `__has_include`, whose operands must not be expanded.
  std::vector<MacroToken> with_answers(Reading& reading, std::span<const MacroToken> tokens) {
    std::vector<MacroToken> asked;
    for (std::size_t i = 0; i < tokens.size();) {
      const bool has_parentheses = i + 2 < tokens.size() && tokens[i + 1].is("(");
      const std::size_t end = has_parentheses ? skip_group(tokens, i + 1) : i + 2;
      if (tokens[i].is("defined") && i + 1 < tokens.size()) {
        asked.push_back(literal(is_defined(reading, tokens[has_parentheses ? i + 2 : i + 1].text)));
        i = end;
      } else if (tokens[i].is("__has_include") && has_parentheses) {
        asked.push_back(literal(exists(target_at(reading, tokens[i + 2].text.data()))));
        i = end;
      } else {
        if (tokens[i].is_word()) out_.tested.push_back(tokens[i].text);
        asked.push_back(tokens[i++]);
      }
    }
    return asked;
  }

  std::optional<bool> evaluate(Reading& reading, std::span<const MacroToken> tokens) {
    std::vector<MacroToken> expanded;
    storage_->conditions.expand(with_answers(reading, tokens), expanded);
    for (std::size_t i = 0; i < expanded.size(); ++i) {
      MacroToken& token = expanded[i];
      if (token.is("defined")) return std::nullopt;
      if (i + 1 < expanded.size() && expanded[i + 1].is("(") && token.is_word() && !is_operator_word(token)) {
        if (token.text.starts_with("__has_") && !token.is("__has_cpp_attribute")) doubt(reading, token.text);
        i = skip_group(expanded, i + 1) - 1;
      } else if (token.is_word() && !token.painted && !is_operator_word(token) &&
                 is_defined(reading, token.text) == false) {
        token = literal(false);
      }
    }
    return evaluate_condition(expanded);
  }

  static bool is_operator_word(const MacroToken& token) {
    return token.is("and") || token.is("or") || token.is("not") || token.is("true") || token.is("false");
  }

  [[nodiscard]] std::optional<bool> exists(const IncludeTarget* target) const {
    if (target == nullptr) return std::nullopt;
    return target->file || host_.role(target->header.name) != HeaderRole::missing;
  }

  /// What the first `#include` or `__has_include` from `place` on names, with the macros as they are now.
  const IncludeTarget* target_at(const Reading& reading, const char* place) {
    const std::vector<Include>& includes = tree_.files[reading.file].includes;
    const auto found =
        std::ranges::lower_bound(includes, place, {}, [](const Include& each) { return each.operand.data(); });
    if (found == includes.end() || found->line != reading.site().line || found->targets.empty()) return nullptr;
    if (!found->is_computed) return found->targets.data();
    std::vector<MacroToken> expanded;
    storage_->conditions.expand(macro_tokens(lex(found->operand)), expanded);
    const auto target = std::ranges::find(found->targets, parse_header_name(spelling(expanded)).value_or(HeaderName()),
                                          &IncludeTarget::header);
    return target == found->targets.end() ? nullptr : &*target;
  }

  void include(Reading& reading, std::size_t depth) {
    const IncludeTarget* target = target_at(reading, reading.site().text.data());
    if (target == nullptr) return;
    if (target->file) {
      read(*target->file, depth + 1);
      return;
    }
    const std::string& name = target->header.name;
    if (!included_.insert(name).second) return;
    const HeaderRole role = host_.role(name);
    out_.includes.push_back(
        {.name = name, .role = role, .directive = reading.site(), .is_angled = target->header.is_angled});
    storage_->macros.add_environment(host_.macros_of(name));
    has_toolkit_header_ =
        has_toolkit_header_ || role == HeaderRole::toolkit || name.starts_with("cu") || name.starts_with("thrust/");
  }

  const SourceTree& tree_;
  const HostEnvironment& host_;
  std::vector<std::unique_ptr<LexedFile>> files_;
  std::shared_ptr<Storage> storage_ = std::make_shared<Storage>();
  std::vector<MacroToken> pending_;
  std::unordered_set<const char*> skipped_;
  std::unordered_set<std::string_view> included_;
  std::size_t steps_ = 0;
  bool has_toolkit_header_ = false;
  Preprocessed out_;
};

}  // namespace

Preprocessed preprocess(const SourceTree& tree, const HostEnvironment& host, std::span<const std::string> defines) {
  return Preprocessor(tree, host).run(defines);
}

}  // namespace cukload::detail
