#include "source/host_code/rewrite.hpp"

#include "source/host_headers/respelling.hpp"
#include "source/keywords.hpp"
#include "source/parity/reviews.hpp"
#include "support/text.hpp"

#include <deque>
#include <ranges>

namespace cukload::detail {
namespace {

std::string blanked(std::string_view text) {
  std::string spaces(text);
  std::ranges::replace_if(spaces, [](char c) { return c != '\n'; }, ' ');
  return spaces;
}

struct TokenEdit {
  std::optional<std::string> replacement{};  ///< Nothing if the text stays.
  bool is_blank = false;
};

/// The edits to one file's tokens, indexed by byte offset. A hash table would cost a CPU cache miss for each token of a
/// long file.
class TokenEdits {
public:
  explicit TokenEdits(std::string_view text) : text_(text), numbers_(text.size()) {}

  [[nodiscard]] TokenEdit* find(std::string_view token) {
    const std::uint32_t number = number_of(token);
    return number == 0 ? nullptr : &changes_[number - 1];
  }

  /// A token in a file that is included twice gets two edits, and is kept if either edit keeps it. Returns false if
  /// both edits keep the token, with different text.
  bool add(std::string_view token, TokenEdit change) {
    if (TokenEdit* known = find(token); known == nullptr) {
      changes_.push_back(std::move(change));
      number_of(token) = static_cast<std::uint32_t>(changes_.size());
    } else if (known->is_blank && !change.is_blank) {
      *known = std::move(change);
    } else if (!change.is_blank) {
      return known->replacement == change.replacement;
    }
    return true;
  }

private:
  std::uint32_t& number_of(std::string_view token) {
    return numbers_[static_cast<std::size_t>(token.data() - text_.data())];
  }

  std::string_view text_;
  std::vector<std::uint32_t> numbers_;  // For each byte offset, an index into `changes_` plus 1, or 0 for no edit.
  std::deque<TokenEdit> changes_;
};

class Rewriter {
public:
  Rewriter(const SourceTree& tree, const Preprocessed& text, const HostEnvironment& host)
      : tree_(tree), text_(text), host_(host), code_(text) {
    changes_.reserve(tree.files.size());
    for (const SourceFile& file : tree.files) changes_.emplace_back(file.text);
  }

  Rewrite run(std::span<const Entity> entities, const Selection& selection) && {
    for (const SelectionItem& item : selection.items()) {
      if (item.parent == nullptr || item.parent->kept != KeptPart::nothing) apply(item);
    }
    // nvcc still takes this keyword in C++17, and NVRTC doesn't.
    for (std::size_t i = 0; i < code_.kept.size(); ++i)
      code_.kept[i] = code_.kept[i] && !text_.tokens[i].is("register");
    keep_persistent_pragmas();
    review_pragmas(code_);
    review_detections(code_, entities);
    review_builtins(code_, entities, host_);
    review_maths_names(code_, entities);
    review_attributes(code_);
    out_.words = std::move(code_.replaced_words);
    out_.differences = std::move(code_.differences);
    out_.kept_sites.assign(text_.sites.size(), false);
    edit_sites();
    drop_orphaned_pragmas();
    if (selection.has_host_code()) drop_skipped_host_code(selection);
    out_.tested.insert(text_.tested.begin(), text_.tested.end());
    add_macro_words(out_.tested);
    add_macro_words(out_.words);
    for (std::size_t file = 0; file < tree_.files.size(); ++file) finish(file);
    return std::move(out_);
  }

private:
  void apply(const SelectionItem& item) {
    const Entity& entity = *item.entity;
    const std::span tokens = entity.tokens.of(text_.tokens);
    if (item.kept == KeptPart::nothing) {
      code_.drop(entity.tokens);
      if (!item.placeholder.empty()) code_.inserted[entity.tokens.begin] = item.placeholder;
      return;
    }
    if (item.kept == KeptPart::declaration && !entity.body.empty()) {
      code_.drop(entity.body);
      code_.inserted[entity.body.begin] = ";";
    }
    // `struct S { ... } host_variable;` keeps only the struct.
    if (entity.kind == Entity::Kind::type && !entity.body.empty() && !entity.is_constant && tokens.back().is(";")) {
      const bool is_typedef = has(TokenRange{entity.tokens.begin, entity.body.begin}.of(text_.tokens), "typedef");
      // The attributes after the brace are the class's.
      std::size_t variables = entity.body.end;
      while (code_.is(variables + 1, "(") && among(text_.tokens[variables], attributes))
        variables = skip_group(text_.tokens, variables + 1);
      if (item.parent == nullptr && !is_typedef && variables + 1 < entity.tokens.end) {
        code_.kept[entity.tokens.begin] = !tokens.front().is("static");
        code_.drop({variables, entity.tokens.end - 1});
      }
    }
    if (item.is_folded) code_.inserted[entity.tokens.begin] = "constexpr ";
    annotate(item);
  }

  [[nodiscard]] std::size_t start_of_specifiers(const Entity& entity) const {
    if (entity.is_instantiation) return entity.tokens.begin + (code_.is(entity.tokens.begin, "extern") ? 2 : 1);
    return entity.is_template ? entity.template_parameters.end + 1 : entity.tokens.begin;
  }

  /// Adds `__device__` and the like, since NVRTC refuses any declaration that is only for the host.
  void annotate(const SelectionItem& item) {
    const Entity& entity = *item.entity;
    const std::span tokens = entity.tokens.of(text_.tokens);
    const bool is_defaulted = tokens.size() > 2 && tokens[tokens.size() - 2].is("default") && !has(tokens, "virtual") &&
                              !has(tokens, "override");
    const bool is_stored = item.parent == nullptr && entity.kind == Entity::Kind::variable && !entity.is_constant;
    if (entity.inherits_kernel_mark) code_.inserted[start_of_specifiers(entity)] = "__global__ ";
    if (entity.on_device || (!is_stored && (entity.kind != Entity::Kind::function || is_defaulted))) return;
    std::size_t at = start_of_specifiers(entity);
    while (at + 1 < entity.tokens.end && text_.tokens[at].is("[")) at = skip_group(text_.tokens, at);
    if (at + 2 < entity.tokens.end && text_.tokens[at].is("extern") && text_.tokens[at + 1].kind == TokenKind::literal)
      at += 2;
    if (at < entity.tokens.end && !text_.tokens[at].is("requires"))
      code_.inserted[at] = is_stored || entity.on_host ? "__device__ " : "__host__ __device__ ";
  }

  void keep_persistent_pragmas() {
    const std::vector<MacroToken>& tokens = text_.tokens;
    for (std::size_t i = 0; i + 3 < tokens.size(); ++i) {
      if (!tokens[i].is("_Pragma")) continue;
      const bool is_kept =
          is_persistent_pragma(tokens[i + 2].text) || (code_.kept[i] && (i + 4 == tokens.size() || code_.kept[i + 4]));
      for (std::size_t part = i; part < i + 4; ++part) code_.kept[part] = is_kept;
    }
  }

  void change(const SourceRange& site, std::optional<std::string> replacement, bool is_blank = false) {
    if (!changes_[site.file].add(site.text, {.replacement = std::move(replacement), .is_blank = is_blank}))
      out_.differences.push_back({site, "this line needs another edit each time that its file is included"});
  }

  /// A macro call's expansion as text, for a call that is only partly kept or needs an insertion.
  [[nodiscard]] std::string written_out(TokenRange range) const {
    std::string text;
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const MacroToken& token = text_.tokens[i];
      // Only tokens that touched where they were written may touch here: `- -a` is not `--a`.
      if (i > range.begin && std::to_address(text_.tokens[i - 1].text.end()) != token.text.data()) text += ' ';
      if (const auto insertion = code_.inserted.find(i); insertion != code_.inserted.end()) text += insertion->second;
      if (code_.kept[i]) text += respelled_macro(token.text);
    }
    return text;
  }

  void edit_sites() {
    TokenRange given;
    for (std::size_t site = 0; site < text_.sites.size();) {
      std::size_t site_end = site + 1;
      while (site_end < text_.sites.size() && text_.sites[site_end].is_call_part) ++site_end;
      given.begin = given.end;
      while (given.end < text_.tokens.size() && text_.tokens[given.end].site < site_end) ++given.end;
      edit_call(std::span(text_.sites).subspan(site, site_end - site), site, given);
      site = site_end;
    }
  }

  /// Records the words among the kept tokens, and returns the number of kept tokens.
  std::size_t note_kept(TokenRange range) {
    std::size_t kept = 0;
    for (std::size_t i = range.begin; i < range.end; ++i) {
      if (!code_.kept[i]) continue;
      ++kept;
      if (text_.tokens[i].is_word()) out_.words.insert(text_.tokens[i].text);
    }
    return kept;
  }

  /// `sites` are one token or one macro call, and `given` what they expand to.
  void edit_call(std::span<const SourceRange> sites, std::size_t first_site, TokenRange given) {
    const std::size_t kept = note_kept(given);
    // A macro that expands to nothing is kept if the token after it is kept.
    const bool is_whole =
        given.empty() ? given.end == code_.kept.size() || code_.kept[given.end] : kept == given.end - given.begin;
    const auto insertion = code_.inserted.lower_bound(given.begin);
    const auto inserts = std::distance(insertion, code_.inserted.lower_bound(given.end));
    const bool is_prefixed = is_whole && inserts == 1 && insertion->first == given.begin;
    const bool is_misread =
        std::ranges::any_of(std::views::iota(first_site, first_site + sites.size()),
                            [this](std::size_t site) { return text_.calls_to_write_out.contains(site); });
    const bool stays = is_whole && (inserts == 0 || is_prefixed) && !is_misread;
    for (std::size_t i = 0; i < sites.size(); ++i) {
      const SourceRange& site = sites[i];
      out_.kept_sites[first_site + i] = is_whole || kept > 0 || inserts > 0;
      if (stays) {
        out_.words.insert(site.text);
        change(site, i == 0 && is_prefixed ? std::optional(insertion->second + std::string(respelled_macro(site.text)))
                                           : std::nullopt);
      } else if (i == 0 && (kept > 0 || inserts > 0)) {
        change(site, written_out(given));
        for (const SourceRange& part : sites) out_.words.insert(part.text);
        for (std::size_t part = 0; part < sites.size(); ++part) out_.written_out.insert(first_site + part);
      } else {
        change(site, blanked(site.text), kept == 0);
      }
    }
  }

  void drop_orphaned_pragmas() {
    for (const TokenlessRange& pragma : text_.pragmas) {
      const bool is_orphaned = pragma.next_site < text_.sites.size() && !out_.kept_sites[pragma.next_site];
      if (is_orphaned && !is_persistent_pragma(pragma.range.text)) {
        change(pragma.range, blanked(pragma.range.text), true);
      } else {
        for (const Token& token : lex(pragma.range.text.substr(1))) out_.words.insert(token.text);
      }
    }
  }

  /// Blanks host code in skipped branches, because NVRTC may take a branch that cukload skipped.
  void drop_skipped_host_code(const Selection& selection) {
    std::vector<bool> is_inside_kept(text_.sites.size() + 1, false);
    for (const SelectionItem& item : selection.items()) {
      if (item.parent != nullptr || item.kept == KeptPart::nothing) continue;
      const std::span tokens = item.entity->tokens.of(text_.tokens);
      for (std::size_t site = tokens.front().site + 1; site <= tokens.back().site; ++site) is_inside_kept[site] = true;
    }
    for (const TokenlessRange& branch : text_.skipped) {
      const std::string_view text = branch.range.text;
      const auto holds = [&](std::string_view word) { return contains(text, word); };
      constexpr auto device_marks =
          std::to_array<std::string_view>({"__device__", "__global__", "__constant__", "constexpr"});
      if (is_inside_kept[branch.next_site] || std::ranges::any_of(device_marks, holds)) continue;
      for (const Token& token : lex(text)) {
        if (token.kind != TokenKind::directive)
          change({.text = token.text, .file = branch.range.file}, blanked(token.text), true);
      }
    }
  }

  /// Adds the words from every definition of the macros in `words`, since the compiler may use a different definition
  /// than cukload's preprocessor did.
  void add_macro_words(std::unordered_set<std::string_view>& words) const {
    std::vector<std::string_view> unread(words.begin(), words.end());
    while (!unread.empty()) {
      const auto macro = text_.macro_words.find(unread.back());
      unread.pop_back();
      if (macro == text_.macro_words.end()) continue;
      for (const std::string_view word : macro->second) {
        if (words.insert(word).second) unread.push_back(word);
      }
    }
  }

  static void rename(const Token& token, std::vector<Edit>& edits) {
    if (const std::string_view name = respelled_macro(token.text); name != token.text)
      edits.push_back({token.text, std::string(name)});
  }

  void finish(std::size_t file) {
    std::vector<Edit>& edits = out_.edits.emplace_back();
    Lexer lexer(tree_.files[file].text);
    for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
      TokenEdit* const change = changes_[file].find(token.text);
      const auto directive_edit = token.kind == TokenKind::directive ? text_.directive_edits.find(token.text.data())
                                                                     : text_.directive_edits.end();
      if (directive_edit != text_.directive_edits.end()) {
        edits.push_back(directive_edit->second);
      } else if (change != nullptr && change->replacement) {
        edits.push_back({token.text, std::move(change->replacement).value_or("")});
      } else if (token.kind == TokenKind::comment) {
        // For nvcc, a backslash continues a comment even with blanks after it.
        const bool is_continued = token.text.starts_with("//") && contains(token.text, "\n");
        if (is_continued) edits.push_back({token.text, blanked(token.text)});
      } else if (token.kind != TokenKind::directive) {
        rename(token, edits);
        // In `extern "C"__global__`, nvcc sees a macro where NVRTC sees a literal's suffix.
        if (token.is("\"C\"") && *std::to_address(token.text.end()) == '_') edits.push_back({token.text, "\"C\" "});
      } else {
        for (const Token& word : lex_directive(token)) rename(word, edits);
      }
      if (!edits.empty() && !out_.first_edit)
        out_.first_edit = SourceRange{.file = static_cast<std::uint32_t>(file), .line = token.line};
    }
  }

  const SourceTree& tree_;
  const Preprocessed& text_;
  const HostEnvironment& host_;
  KeptCode code_;
  std::vector<TokenEdits> changes_;
  Rewrite out_;
};

}  // namespace

Rewrite rewrite(const SourceTree& tree, const Preprocessed& text, std::span<const Entity> entities,
                const Selection& selection, const HostEnvironment& host) {
  return Rewriter(tree, text, host).run(entities, selection);
}

}  // namespace cukload::detail
