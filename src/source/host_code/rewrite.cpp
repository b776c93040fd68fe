#include "source/host_code/rewrite.hpp"

#include "source/keywords.hpp"
#include "support/text.hpp"

#include <deque>
#include <map>

namespace cukload::detail {
namespace {

using Kind = Entity::Kind;

/// A pragma that acts on all that follows, and not on the next statement or declaration alone.
bool is_lasting_pragma(std::string_view text) {
  return contains(text, "pack") || contains(text, "diag") || contains(text, "_macro") || contains(text, "visibility");
}

std::string blanked(std::string_view text) {
  std::string spaces(text);
  std::ranges::replace_if(spaces, [](char c) { return c != '\n'; }, ' ');
  return spaces;
}

struct Change {
  std::optional<std::string> replacement{};  ///< Nothing if the text stays.
  bool is_blank = false;
};

/// The changes to one file's tokens, by where each begins. Hashing them would miss the cache for each in a long file.
class FileChanges {
public:
  explicit FileChanges(std::string_view text) : text_(text), numbers_(text.size()) {}

  [[nodiscard]] Change* find(std::string_view token) {
    const std::uint32_t number = number_of(token);
    return number == 0 ? nullptr : &changes_[number - 1];
  }

  /// A file that is included twice has two sites for one token, and what either keeps is kept.
  void add(std::string_view token, Change change) {
    if (Change* known = find(token); known == nullptr) {
      changes_.push_back(std::move(change));
      number_of(token) = static_cast<std::uint32_t>(changes_.size());
    } else if (known->is_blank && !change.is_blank) {
      *known = std::move(change);
    }
  }

private:
  std::uint32_t& number_of(std::string_view token) {
    return numbers_[static_cast<std::size_t>(token.data() - text_.data())];
  }

  std::string_view text_;
  std::vector<std::uint32_t> numbers_;  // For each byte, from 1; 0 for none.
  std::deque<Change> changes_;
};

class Rewriter {
public:
  Rewriter(const SourceTree& tree, const Preprocessed& text, const HostEnvironment& host)
      : tree_(tree), text_(text), host_(host), kept_(text.tokens.size(), true) {
    changes_.reserve(tree.files.size());
    for (const SourceFile& file : tree.files) changes_.emplace_back(file.text);
  }

  Rewrite run(const Selection& selection) && {
    for (const Item& item : selection.items()) {
      if (item.parent == nullptr || item.parent->keep != Keep::nothing) apply(item);
    }
    // nvcc still takes this keyword in C++17, and NVRTC doesn't.
    for (std::size_t i = 0; i < kept_.size(); ++i) kept_[i] = kept_[i] && !text_.tokens[i].is("register");
    keep_lasting_pragmas();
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
  void drop(TokenRange range) {
    std::fill(kept_.begin() + static_cast<std::ptrdiff_t>(range.begin),
              kept_.begin() + static_cast<std::ptrdiff_t>(range.end), false);
  }

  void apply(const Item& item) {
    const Entity& entity = *item.entity;
    const std::span tokens = entity.tokens.of(text_.tokens);
    if (item.keep == Keep::nothing) {
      drop(entity.tokens);
      if (!item.placeholder.empty()) inserted_[entity.tokens.begin] = item.placeholder;
      return;
    }
    if (item.keep == Keep::declaration && !entity.body.empty()) {
      drop(entity.body);
      inserted_[entity.body.begin] = ";";
    }
    // `struct S { ... } host_variable;` keeps only the struct.
    if (entity.kind == Kind::type && !entity.body.empty() && !entity.is_constant && !has(tokens.first(1), "typedef") &&
        tokens.back().is(";")) {
      const bool is_typedef = has(TokenRange{entity.tokens.begin, entity.body.begin}.of(text_.tokens), "typedef");
      const std::span tail =
          TokenRange{entity.body.end, std::max(entity.body.end, entity.tokens.end - 1)}.of(text_.tokens);
      if (item.parent == nullptr && !is_typedef && !tail.empty() && tokens.front().is("static"))
        kept_[entity.tokens.begin] = false;
      if (item.parent == nullptr && !is_typedef && !has(tail, "__attribute__") && !has(tail, "__align__"))
        drop({entity.body.end, entity.body.end + tail.size()});
    }
    if (item.is_folded) inserted_[entity.tokens.begin] = "constexpr ";
    annotate(item);
  }

  /// NVRTC refuses anything that is for the host alone.
  void annotate(const Item& item) {
    const Entity& entity = *item.entity;
    const std::span tokens = entity.tokens.of(text_.tokens);
    const bool is_defaulted = tokens.size() > 2 && tokens[tokens.size() - 2].is("default") && !has(tokens, "virtual") &&
                              !has(tokens, "override");
    const bool is_stored = item.parent == nullptr && entity.kind == Kind::variable && !entity.is_constant;
    if (entity.on_device || (!is_stored && (entity.kind != Kind::function || is_defaulted))) return;
    std::size_t at = entity.is_template ? entity.template_parameters.end + 1 : entity.tokens.begin;
    if (entity.is_instantiation) at = entity.tokens.begin + (tokens.front().is("extern") ? 2 : 1);
    while (at + 1 < entity.tokens.end && text_.tokens[at].is("[")) at = skip_group(text_.tokens, at);
    if (at + 2 < entity.tokens.end && text_.tokens[at].is("extern") && text_.tokens[at + 1].kind == TokenKind::literal)
      at += 2;
    if (at < entity.tokens.end && !text_.tokens[at].is("requires"))
      inserted_[at] = is_stored || entity.on_host ? "__device__ " : "__host__ __device__ ";
  }

  void keep_lasting_pragmas() {
    const std::vector<MacroToken>& tokens = text_.tokens;
    for (std::size_t i = 0; i + 3 < tokens.size(); ++i) {
      if (!tokens[i].is("_Pragma")) continue;
      const bool is_kept =
          is_lasting_pragma(tokens[i + 2].text) || (kept_[i] && (i + 4 == tokens.size() || kept_[i + 4]));
      for (std::size_t part = i; part < i + 4; ++part) kept_[part] = is_kept;
    }
  }

  void change(const Site& site, std::optional<std::string> replacement, bool is_blank = false) {
    changes_[site.file].add(site.text, {.replacement = std::move(replacement), .is_blank = is_blank});
  }

  /// What a macro call gives, where only a part of that is kept or something goes into it.
  [[nodiscard]] std::string written_out(TokenRange range) const {
    std::string text;
    for (std::size_t i = range.begin; i < range.end; ++i) {
      const MacroToken& token = text_.tokens[i];
      // Only tokens that touched where they were written may touch here: `- -a` is not `--a`.
      if (i > range.begin && std::to_address(text_.tokens[i - 1].text.end()) != token.text.data()) text += ' ';
      if (const auto insertion = inserted_.find(i); insertion != inserted_.end()) text += insertion->second;
      if (kept_[i]) text += token.is_word() ? host_.renamed(token.text).value_or(token.text) : token.text;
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

  /// Notes the words among the kept tokens, and counts those tokens.
  std::size_t note_kept(TokenRange range) {
    std::size_t kept = 0;
    for (std::size_t i = range.begin; i < range.end; ++i) {
      if (!kept_[i]) continue;
      ++kept;
      if (text_.tokens[i].is_word()) out_.words.insert(text_.tokens[i].text);
    }
    return kept;
  }

  /// `sites` are one token or one macro call, and `given` what they expand to.
  void edit_call(std::span<const Site> sites, std::size_t first_site, TokenRange given) {
    const std::size_t kept = note_kept(given);
    // A macro that gives nothing goes with the token after it.
    const bool is_whole =
        given.empty() ? given.end == kept_.size() || kept_[given.end] : kept == given.end - given.begin;
    const auto insertion = inserted_.lower_bound(given.begin);
    const auto inserts = std::distance(insertion, inserted_.lower_bound(given.end));
    const bool is_prefixed = is_whole && inserts == 1 && insertion->first == given.begin;
    const bool stays = is_whole && (inserts == 0 || is_prefixed);
    for (std::size_t i = 0; i < sites.size(); ++i) {
      const Site& site = sites[i];
      out_.kept_sites[first_site + i] = is_whole || kept > 0;
      if (stays) {
        out_.words.insert(site.text);
        change(site, i == 0 && is_prefixed
                         ? std::optional(insertion->second + std::string(host_.renamed(site.text).value_or(site.text)))
                         : std::nullopt);
      } else if (i == 0 && (kept > 0 || inserts > 0)) {
        change(site, written_out(given));
        for (const Site& part : sites) out_.words.insert(part.text);
        if (given.end - given.begin > 1 && !out_.written_out) out_.written_out = site;
      } else {
        change(site, blanked(site.text), kept == 0);
      }
    }
  }

  void drop_orphaned_pragmas() {
    for (const Aside& pragma : text_.pragmas) {
      const bool is_orphaned = pragma.next_site < text_.sites.size() && !out_.kept_sites[pragma.next_site];
      if (is_orphaned && !is_lasting_pragma(pragma.text.text)) {
        change(pragma.text, blanked(pragma.text.text), true);
      } else {
        for (const Token& token : lex(pragma.text.text.substr(1))) out_.words.insert(token.text);
      }
    }
  }

  /// NVRTC may take a branch that seemed skipped, and host code there would stop it.
  void drop_skipped_host_code(const Selection& selection) {
    std::vector<bool> is_inside_kept(text_.sites.size() + 1, false);
    for (const Item& item : selection.items()) {
      if (item.parent != nullptr || item.keep == Keep::nothing) continue;
      const std::span tokens = item.entity->tokens.of(text_.tokens);
      for (std::size_t site = tokens.front().site + 1; site <= tokens.back().site; ++site) is_inside_kept[site] = true;
    }
    for (const Aside& branch : text_.skipped) {
      const std::string_view text = branch.text.text;
      const auto holds = [&](std::string_view word) { return contains(text, word); };
      constexpr auto device_marks =
          std::to_array<std::string_view>({"__device__", "__global__", "__constant__", "constexpr"});
      if (is_inside_kept[branch.next_site] || std::ranges::any_of(device_marks, holds)) continue;
      for (const Token& token : lex(text)) {
        if (token.kind != TokenKind::directive)
          change({.text = token.text, .file = branch.text.file}, blanked(token.text), true);
      }
    }
  }

  /// The compiler may take another definition of a macro than the preprocessor here did.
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

  void rename(const Token& token, std::vector<Edit>& edits) const {
    if (const auto name = token.is_word() ? host_.renamed(token.text) : std::nullopt)
      edits.push_back({token.text, std::string(*name)});
  }

  void finish(std::size_t file) {
    std::vector<Edit>& edits = out_.edits.emplace_back();
    Lexer lexer(tree_.files[file].text);
    for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
      Change* const change = changes_[file].find(token.text);
      if (change != nullptr && change->replacement) {
        edits.push_back({token.text, std::move(change->replacement).value_or("")});
      } else if (token.kind != TokenKind::directive) {
        rename(token, edits);
        // In `extern "C"__global__`, nvcc sees a macro where NVRTC sees a literal's suffix.
        if (token.is("\"C\"") && *std::to_address(token.text.end()) == '_') edits.push_back({token.text, "\"C\" "});
      } else {
        for (const Token& word : lex_directive(token)) rename(word, edits);
      }
    }
  }

  const SourceTree& tree_;
  const Preprocessed& text_;
  const HostEnvironment& host_;
  std::vector<bool> kept_;                       // For each token.
  std::map<std::size_t, std::string> inserted_;  // Before a token.
  std::vector<FileChanges> changes_;
  Rewrite out_;
};

}  // namespace

Rewrite rewrite(const SourceTree& tree, const Preprocessed& text, const Selection& selection,
                const HostEnvironment& host) {
  return Rewriter(tree, text, host).run(selection);
}

}  // namespace cukload::detail
