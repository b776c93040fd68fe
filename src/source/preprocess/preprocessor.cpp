#include "source/host_headers/catalogue.hpp"
#include "source/host_headers/real_headers.hpp"
#include "source/host_headers/respelling.hpp"
#include "source/preprocess/conditions.hpp"
#include "source/preprocess/include_lookup.hpp"
#include "source/preprocess/lexed_file.hpp"
#include "source/preprocess/macro_table.hpp"
#include "source/preprocess/preprocessed.hpp"
#include "support/fail.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <deque>
#include <unordered_set>

namespace cukload::detail {
namespace {

/// Directives that both compilers treat alike, besides those that are followed here.
constexpr std::string_view plain_directives = "error warning line pragma endif else elif";

/// Macros that both compilers have, with the same text.
constexpr std::string_view shared_macros =
    "__LINE__ __FILE__ __DATE__ __TIME__ __CUDA_ARCH__ __CUDACC__ __CUDACC_VER_M* __cplusplus CUDART_VERSION";

/// What the result's tokens refer to, besides the tree.
struct PreprocessorStorage {
  explicit PreprocessorStorage(const HostEnvironment& host) : conditions(macros, host, included) {}

  MacroTable macros;
  std::vector<std::string> included;
  MacroExpander code{[this](std::string_view name) { return macros.own(name); }};
  Conditions conditions;
  std::deque<std::string> command_line;
};

std::string line_ends_in(std::string_view text) {
  return std::string(static_cast<std::size_t>(std::ranges::count(text, '\n')), '\n');  // NOLINT(*-braced-init-list)
}

std::string definition_of(const Macro& macro) {
  std::vector<std::string> parameters(macro.parameters.begin(), macro.parameters.end());
  if (macro.is_variadic) parameters.back() = parameters.back() == "__VA_ARGS__" ? "..." : parameters.back() + "...";
  std::vector<MacroToken> body = macro.body;
  for (MacroToken& token : body) token.text = respelled_macro(token.text);
  return fmt::format("#define {}{} {}\n", macro.name,
                     macro.takes_arguments ? "(" + join(parameters, ",") + ")" : std::string(), spelling(body));
}

class Preprocessor {
public:
  Preprocessor(const SourceTree& tree, const HostEnvironment& host)
      : tree_(tree), host_(host), files_(tree.files.size()), storage_(std::make_shared<PreprocessorStorage>(host)) {}

  Preprocessed run(std::span<const std::string> defines, HeaderSummaries* summaries) && {
    if (summaries != nullptr && HeaderSummariser::pays_for(tree_))
      summariser_.emplace(tree_, *summaries, pack(defines).append(host_.predefined()));
    storage_->macros.add_environment(host_.predefined());
    for (const std::string& define : defines) {
      const std::vector<Token> words =
          lex_directive(Lexer(storage_->command_line.emplace_back(define_directive(define))).next());
      storage_->macros.apply(words);
      note_definition(words);
    }
    is_assert_off_ = storage_->macros.own("NDEBUG") != nullptr;
    for (const std::size_t file : tree_.pre_included) read(file, 0);
    read(0, 0);
    flush();
    out_.tested = storage_->conditions.take_tested();
    if (summariser_) out_.summaries = summariser_->summaries();
    out_.storage = storage_;
    return std::move(out_);
  }

private:
  struct Conditional {
    bool is_decided = false;  ///< A branch that is certainly taken has been met.
    std::optional<std::size_t> uncertain_index{};
  };

  /// One pass through one file.
  struct FilePass {
    std::uint32_t file;
    LexedFile& lexed;
    std::size_t at = 0;
    std::vector<Conditional> open{};

    [[nodiscard]] SourceRange site() const {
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

  /// Reads a header of the user's, or takes its summary if it comes before any code.
  void read_header(std::size_t file, std::size_t depth) {
    constexpr std::size_t deepest_summary = 3;
    if (once_files_.contains(tree_.files[file].path)) return;
    if (!summariser_ || depth > deepest_summary || !pending_.empty() || !out_.tokens.empty()) {
      read(file, depth);
      return;
    }

    const HeaderSummariser::HeaderStart start = summariser_->begin(file);
    if (const HeaderSummary* summary = summariser_->reuse(start)) {
      for (const PreprocessorChange& change : summary->changes) repeat(change);
      return;
    }
    const std::size_t tested_before = storage_->conditions.tested().size();
    read(file, depth);
    flush();
    const bool tests_for_nvrtc =
        std::ranges::count(storage_->conditions.tested().subspan(tested_before), "__CUDACC_RTC__") > 0;
    if (summariser_ && summariser_->summarise(start, out_.tokens, tests_for_nvrtc)) out_.tokens.clear();
  }

  void repeat(const PreprocessorChange& change) {
    storage_->macros.apply(change.macro_directive);
    if (!change.once_file.empty()) once_files_.insert(change.once_file);
    if (!change.outside_header.empty()) add_outside_include({.name = change.outside_header}, {});
  }

  void change_macro(std::span<const Token> words) {
    storage_->macros.apply(words);
    if (summariser_) summariser_->note({.macro_directive = {words.begin(), words.end()}});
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
    for (FilePass pass{.file = static_cast<std::uint32_t>(file), .lexed = *lexed}; pass.at < lexed->tokens.size();
         ++pass.at) {
      if (++steps_ > max_source_tokens) {
        fail(ErrorCode::limit_exceeded, "{} and what it includes pass the limit of {} tokens",
             tree_.files.front().label, grouped(max_source_tokens));
      }
      const Token& token = lexed->tokens[pass.at];
      if (token.kind == TokenKind::directive) {
        follow_directive(pass, depth);
        continue;
      }
      const bool spaced = out_.sites.empty() || std::to_address(out_.sites.back().text.end()) != token.text.data();
      pending_.push_back({.text = token.text,
                          .site = static_cast<std::uint32_t>(out_.sites.size()),
                          .kind = token.kind,
                          .spaced = spaced});
      out_.sites.push_back(pass.site());
    }
  }

  /// Expands the code so far, before the macros change.
  void flush() {
    const std::size_t first = out_.tokens.size();
    std::vector<std::uint32_t> call_parts;
    storage_->code.expand(pending_, out_.tokens, &call_parts);
    for (const std::uint32_t site : call_parts) out_.sites[site].is_call_part = true;
    pending_.clear();
    for (const MacroToken& word : storage_->code.take_spelled_words()) note_spelled(word);
    if (assert_uncertainty_.empty() && host_.settings().host_flags.empty()) return;
    for (const MacroToken& token : std::span(out_.tokens).subspan(first)) {
      if (token.is("assert") && !assert_uncertainty_.empty())
        out_.uncertain_code.push_back({.reason = assert_uncertainty_, .site = token.site});
      if (std::optional<std::string> reason = host_.why_changed_by_flag(token.text))
        out_.uncertain_code.push_back({.reason = std::move(*reason), .site = token.site});
    }
  }

  /// Checks an operand of `#` or `##`. A stand-in macro has the same value as the host's macro, but not always the same
  /// text.
  void note_spelled(const MacroToken& word) {
    if (word.is("##") && host_.settings().is_strict) {
      out_.uncertain_code.push_back(
          {.reason = "with -std, nvcc keeps this comma before ##__VA_ARGS__, and NVRTC doesn't", .site = word.site});
    }
    // A respelled name must not get into a string or another name.
    if (!word.scanned && respelled_macro(word.text) != word.text) out_.calls_to_write_out.insert(word.site);
    if (!word.scanned) return;
    const bool is_shared = matches_list(shared_macros, word.text) && !host_.why_changed_by_flag(word.text);
    if (!is_shared && !may_be_outside_macro(word.text)) return;
    out_.uncertain_code.push_back(
        {.reason = fmt::format("# or ## uses the text of {}, which may be another under nvcc", word.text),
         .site = word.site,
         .only_if_written_out = is_shared});
  }

  bool may_be_outside_macro(std::string_view name) {
    if (storage_->macros.own(name) != nullptr || storage_->macros.is_undefined(name)) return false;
    return storage_->macros.any(name) != nullptr || (name.starts_with("__") && respelled_name(name)) ||
           host_.may_define(name, storage_->included) || host_.why_changed_by_flag(name);
  }

  void add_difference(const SourceRange& place, std::string what) {
    out_.differences.push_back({place, std::move(what)});
  }

  /// Records an edit to a directive. A file that is included twice must need the same edit both times.
  void edit_directive(const SourceRange& directive, const Edit& edit) {
    const auto [known, is_new] = out_.directive_edits.try_emplace(directive.text.data(), edit);
    if (!is_new && known->second.replacement != edit.replacement)
      add_difference(directive, "this directive needs another edit each time that its file is included");
  }

  void follow_directive(FilePass& pass, std::size_t depth) {
    const LexedFile::Directive& directive = pass.lexed.directives.at(pass.at);
    const std::string_view name = directive.name();
    const bool is_pragma = name == "pragma" && directive.words.size() > 1;
    if (opens_conditional(name)) pass.open.emplace_back();
    if (opens_conditional(name) || (continues_conditional(name) && !pass.open.empty())) {
      if (!enters_branch(pass, directive)) skip_to(pass, directive.next_branch);
    } else if (name == "endif" && !pass.open.empty()) {
      close_conditional(pass);
    } else if (name == "include" || name == "include_next") {
      include(pass, depth);
    } else if (name == "define" || name == "undef") {
      flush();
      change_macro(directive.words);
    } else if (is_pragma && (directive.words[1].is("push_macro") || directive.words[1].is("pop_macro"))) {
      push_or_pop(pass.site(), directive.words);
    } else if (is_pragma && directive.words[1].is("once")) {
      once_files_.insert(tree_.files[pass.file].path);
      if (summariser_) summariser_->note({.once_file = tree_.files[pass.file].path});
    } else if (is_pragma) {
      out_.pragmas.push_back({.range = pass.site(), .next_site = out_.sites.size()});
    } else if (!name.empty() && !is_digit(name.front()) && !matches_list(plain_directives, name)) {
      add_difference(pass.site(), fmt::format("NVRTC may not treat #{} as nvcc does", name));
    }
  }

  /// NVRTC has neither pragma, so the definition is written out again.
  void push_or_pop(const SourceRange& directive, std::span<const Token> words) {
    flush();
    const std::string_view name = words.size() > 3 && words[3].text.size() > 2
                                      ? words[3].text.substr(1, words[3].text.size() - 2)
                                      : std::string_view();
    if (name.empty() || (words[1].is("push_macro") && may_be_outside_macro(name))) {
      add_difference(directive,
                     fmt::format("NVRTC has no {}, and the definition of {} isn't known", words[1].text, name));
      return;
    }
    change_macro(words);
    const Macro* restored = storage_->macros.own(name);
    std::string text;
    if (words[1].is("pop_macro") && (restored != nullptr || !may_be_outside_macro(name))) {
      text = fmt::format("#undef {}\n{}#line {}", name, restored != nullptr ? definition_of(*restored) : "",
                         directive.line + 1);
    }
    edit_directive(directive, Edit{directive.text, text + line_ends_in(directive.text)});
  }

  void skip_to(FilePass& pass, std::size_t branch) {
    SourceRange site = pass.site();
    site.text = {site.text.begin(), pass.lexed.tokens[branch - 1].text.end()};
    if (skipped_.insert(site.text.data()).second)
      out_.skipped.push_back({.range = site, .next_site = out_.sites.size()});
    pass.at = branch - 1;
  }

  Decision decide(const FilePass& pass, const LexedFile::Directive& directive) {
    const std::string_view name = directive.name();
    const std::span rest = std::span(directive.words).subspan(1);
    if (name == "else") return {.holds = true};
    if (!name.ends_with("def") || rest.empty()) {
      return storage_->conditions.decide(macro_tokens(rest),
                                         [this](const char* place) { return includes_.exists(place); });
    }
    const std::string_view macro = rest.front().text;
    // Assume that no outside header defines an include guard, since checking would mean reading every earlier header.
    const bool is_guard = pass.at == 0 && pass.lexed.begins_with_guard(macro) && !is_implicit_macro(macro);
    Decision decision = is_guard ? Decision{.holds = storage_->macros.any(macro) != nullptr}
                                 : storage_->conditions.decide_defined(macro);
    if (decision.holds && name.ends_with("ndef")) decision.holds = !*decision.holds;
    return decision;
  }

  bool enters_branch(FilePass& pass, const LexedFile::Directive& directive) {
    Conditional& conditional = pass.open.back();
    Decision decision = conditional.is_decided ? Decision{.holds = false} : decide(pass, directive);
    if (directive.name() != "else") force_outcome(pass.site(), directive, decision, conditional.is_decided);
    if (!decision.uncertainty.empty() && !conditional.uncertain_index) {
      conditional.uncertain_index = out_.uncertain_conditionals.size();
      out_.uncertain_conditionals.push_back({.reason = std::move(decision.uncertainty),
                                             .conditional = pass.site(),
                                             .first_site = out_.sites.size(),
                                             .end_site = out_.sites.size()});
    }
    conditional.is_decided = conditional.is_decided || decision.holds.value_or(false);
    return decision.holds.value_or(true);
  }

  /// Makes NVRTC take the branch that nvcc takes.
  void force_outcome(const SourceRange& site, const LexedFile::Directive& directive, const Decision& decision,
                     bool is_skipped) {
    const std::string_view name = directive.name();
    if (name.starts_with("elif") && name != "elif") {
      if (host_.settings().is_strict || host_compiler_version() < 12)
        add_difference(site, fmt::format("nvcc's host compiler may not know #{}", name));
      if (!decision.nvrtc_may_disagree && directive.words.size() > 1) {
        const std::string test =
            fmt::format("#elif {}defined {}", name == "elifndef" ? "!" : "", respelled_macro(directive.words[1].text));
        out_.directive_edits.try_emplace(site.text.data(), Edit{site.text, test + line_ends_in(site.text)});
      }
    }
    if (is_skipped || !decision.holds) return;
    Outcomes& outcomes = outcomes_[site.text.data()];
    (*decision.holds ? outcomes.was_true : outcomes.was_false) = true;
    outcomes.is_forced = outcomes.is_forced || decision.nvrtc_may_disagree;
    if (!outcomes.is_forced) return;
    if (outcomes.was_true && outcomes.was_false)
      add_difference(site, "this conditional needs another answer each time that its file is included");
    const std::string answer = fmt::format("#{} {:d}", opens_conditional(name) ? "if" : "elif", *decision.holds);
    out_.directive_edits.insert_or_assign(site.text.data(), Edit{site.text, answer + line_ends_in(site.text)});
  }

  void close_conditional(FilePass& pass) {
    if (const std::optional<std::size_t> index = pass.open.back().uncertain_index) {
      UncertainConditional& uncertain = out_.uncertain_conditionals[*index];
      uncertain.conditional.text = {uncertain.conditional.text.begin(), pass.site().text.end()};
      uncertain.end_site = out_.sites.size();
    }
    pass.open.pop_back();
  }

  void include(FilePass& pass, std::size_t depth) {
    const SourceRange site = pass.site();
    const IncludeTarget* target = includes_.included_by(site);
    if (target == nullptr) {
      add_difference(site, "which header this names isn't known");
    } else if (target->file) {
      read_header(*target->file, depth + 1);
    } else {
      flush();
      const bool is_new = add_outside_include(target->header, site);
      if (summariser_) summariser_->note({.outside_header = target->header.name});
      follow_assert(target->header.name, site, is_new);
    }
  }

  bool add_outside_include(const HeaderName& header, const SourceRange& directive) {
    if (!included_.insert(header.name).second) return false;
    // Finding the role reads the header, and plain NVRTC leaves none out.
    const bool is_bare = host_.settings().mode == HostEnvironment::Mode::bare_nvrtc;
    out_.includes.push_back({.name = header.name,
                             .role = is_bare ? HeaderRole::toolkit : host_.role(header.name),
                             .directive = directive,
                             .is_angled = header.is_angled});
    storage_->included.push_back(header.name);
    storage_->macros.add_environment(host_.macros_of(header.name));
    return true;
  }

  /// `assert` follows NDEBUG as it was when <assert.h> was last included, which another header may do too.
  void follow_assert(const std::string& header, const SourceRange& directive, bool is_new) {
    const bool wants_off = storage_->macros.own("NDEBUG") != nullptr;
    const bool is_direct = header == "assert.h" || header == "cassert";
    if (!is_direct && (!is_new || wants_off == is_assert_off_)) return;
    if (!is_direct && !host_.reincludes_assert(storage_->included)) {
      if (host_.may_define("assert", std::span(storage_->included).last(1)))
        assert_uncertainty_ =
            fmt::format("under nvcc, {} may include <assert.h> again after NDEBUG has changed", header);
      return;
    }
    is_assert_off_ = wants_off;
    assert_uncertainty_.clear();
    if (is_direct) return;
    add_outside_include({.name = "assert.h", .is_angled = true}, directive);
    edit_directive(directive,
                   Edit{directive.text.substr(0, 1), fmt::format("#include <assert.h>\n#line {}\n#", directive.line)});
  }

  struct Outcomes {
    bool was_true = false;
    bool was_false = false;
    bool is_forced = false;
  };

  const SourceTree& tree_;
  const HostEnvironment& host_;
  std::vector<std::unique_ptr<LexedFile>> files_;
  std::shared_ptr<PreprocessorStorage> storage_;
  IncludeLookup includes_{tree_, host_, storage_->conditions};
  std::optional<HeaderSummariser> summariser_;
  std::unordered_set<std::string> once_files_;
  std::vector<MacroToken> pending_;
  std::unordered_set<const char*> skipped_;
  std::unordered_set<std::string> included_;
  std::unordered_map<const char*, Outcomes> outcomes_;
  std::size_t steps_ = 0;
  bool is_assert_off_ = false;
  std::string assert_uncertainty_;  // Why `assert` may be on or off; empty if that is known.
  Preprocessed out_;
};

}  // namespace

Preprocessed preprocess(const SourceTree& tree, const HostEnvironment& host, std::span<const std::string> defines,
                        HeaderSummaries* summaries) {
  return Preprocessor(tree, host).run(defines, summaries);
}

}  // namespace cukload::detail
