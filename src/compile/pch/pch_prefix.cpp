#include "compile/pch/pch_prefix.hpp"

#include "source/host_headers/header_scan.hpp"
#include "source/lexer.hpp"
#include "source/source_tree.hpp"
#include "source/text_patterns.hpp"
#include "support/hash.hpp"
#include "support/serialise.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

namespace cukload::detail {
namespace {

using Step = PchPrefixes::Step;

constexpr std::string_view prefix_header = "__cukload_prefix.h";
constexpr std::string_view pre_include_option = "--pre-include=";
constexpr std::size_t most_prefixes = 24;
constexpr int deepest_header = 3;

/// Options that ask for precompiled headers themselves, or write a file about each compile.
bool rules_out_pch(std::string_view option) {
  const std::string_view name = option.substr(0, option.find('='));
  const bool is_about_pch = name.ends_with("-pch") || contains(name, "-pch-");
  return is_about_pch || name.ends_with("-time") || name.ends_with("-time-trace");
}

/// Whether text may expand to something else in the next compile.
bool varies_between_compiles(std::string_view code) {
  return contains(code, "__TIME") || contains(code, "__DATE__") || contains(code, "__BASE_FILE__");
}

std::vector<std::string> names_mentioned(std::string_view text) {
  std::vector<std::string> names;
  for (HeaderName& header : mentioned_headers(text)) names.push_back(std::move(header.name));
  return names;
}

std::vector<std::string> includes_of(const NvrtcHeader& header) {
  return header.digest.empty() ? names_mentioned(header.code) : header.includes;
}

/// A directive that comes before any code.
struct LeadingDirective {
  Token token{};
  std::vector<Token> words{};

  [[nodiscard]] bool is(std::string_view name) const { return words.front().is(name); }
  [[nodiscard]] std::string_view operand() const { return words.size() > 1 ? words[1].text : ""; }
};

struct LeadingDirectives {
  std::vector<LeadingDirective> directives{};
  bool is_whole_text = false;
  bool ends_at_stop = false;  ///< The user has marked the end of what may be precompiled.
};

LeadingDirectives leading_directives(std::string_view text) {
  LeadingDirectives found;
  Lexer lexer(text);
  Token token = lexer.next();
  for (; token.kind == TokenKind::directive || token.kind == TokenKind::comment; token = lexer.next()) {
    if (token.kind == TokenKind::comment) continue;
    LeadingDirective directive{.token = token, .words = lex_directive(token)};
    if (directive.words.empty()) continue;
    found.ends_at_stop = directive.is("pragma") && matches_list("*hdrstop* *no_pch*", directive.operand());
    // These act on the rest of their own file, so they can't move.
    const bool is_bound =
        directive.is("line") || !directive.words.front().is_word() || contains(token.text, "system_header");
    if (found.ends_at_stop || is_bound) return found;
    found.directives.push_back(std::move(directive));
  }
  found.is_whole_text = token.kind == TokenKind::end;
  return found;
}

/// How many directives the first one spans: itself, or all up to its `#endif`. 0 if it is no whole statement.
std::size_t statement_length(std::span<const LeadingDirective> directives) {
  int depth = 0;
  for (std::size_t i = 0; i < directives.size(); ++i) {
    const std::string_view name = directives[i].words.front().text;
    if (depth == 0 && (name.starts_with("el") || name == "endif")) return 0;
    depth += int{name.starts_with("if")} - int{name == "endif"};
    if (depth == 0) return i + 1;
  }
  return 0;
}

bool begins_with_guard(std::span<const LeadingDirective> directives) {
  return directives.size() > 1 && directives[0].is("ifndef") && directives[1].is("define") &&
         directives[0].operand() == directives[1].operand() && statement_length(directives) != 3;
}

std::string prefix_text(std::span<const Step> steps, const std::string& source_name) {
  std::string text;
  for (const Step& step : steps) {
    // A macro or a pragma records its place, which appears in warnings. Sources can share any other prefix.
    if (contains(step.moved, "define") || contains(step.moved, "pragma") || contains(step.moved, "__LINE__")) {
      const std::string& name = step.header != nullptr ? step.header->name : source_name;
      text += fmt::format("#line {} \"{}\"\n", step.line, replaced(name, "\\", "\\\\"));
    }
    text.append(step.moved).append("\n");
  }
  return text;
}

/// The text without those of the steps that lie in it. Every line keeps its number.
std::string without_steps(std::string_view text, std::span<const Step> steps) {
  std::string rest;
  const char* copied = text.data();
  const char* const end = text.data() + text.size();
  for (const Step& step : steps) {
    if (std::less<>()(step.text.data(), copied) || !std::less<>()(step.text.data(), end)) continue;
    rest.append(copied, step.text.data()).append(step.left);
    rest.append(static_cast<std::size_t>(std::ranges::count(step.text, '\n')), '\n');
    copied = std::to_address(step.text.end());
  }
  return rest.append(copied, end);
}

}  // namespace

PchPrefixes::PchPrefixes(const NvrtcJob& job) : job_(job) {
  if (!job.is_self_contained || std::ranges::any_of(job.options, rules_out_pch) ||
      std::ranges::any_of(job.options, varies_between_compiles))
    return;
  for (const NvrtcHeader& header : job.headers) by_name_.emplace(header.name, &header);
  for (const std::string& option : job.options) {
    const std::string name = option.starts_with(pre_include_option) ? option.substr(pre_include_option.size()) : "";
    if (is_explicit_path(name)) {
      pre_includes_ += fmt::format("#include \"{}\"\n", name);
    } else {
      options_.push_back(option);
    }
  }

  std::vector<Step> steps;
  add_prefix(steps);
  if (walk(nullptr, pre_includes_, steps, 0)) walk(nullptr, job.code, steps, 1);
  if (prefixes_.size() > most_prefixes) prefixes_.erase(prefixes_.begin() + 1, prefixes_.end() - (most_prefixes - 1));

  const std::string common = pack(options_) + pack(job.toolkit_digest) + pack(job.quiet_folders);
  std::map<const NvrtcHeader*, std::string> digests;
  for (Prefix& prefix : prefixes_) {
    const std::string text = prefix_text(prefix.steps, job.name);
    std::string facts = common + pack(text);
    bool is_usable = !varies_between_compiles(text);
    for (const NvrtcHeader* header : reached_from(text, {})) {
      const auto [known, is_new] = digests.try_emplace(header, header->digest);
      if (is_new && header->digest.empty() && !varies_between_compiles(header->code))
        known->second = sha256(header->code);
      const bool is_changed = std::ranges::count(prefix.steps, header, &Step::header) > 0;
      is_usable = is_usable && !known->second.empty() && !is_changed;
      facts.append(header->name).append(known->second);
    }
    if (is_usable) prefix.digest = sha256(facts);
  }
  std::erase_if(prefixes_, [](const Prefix& prefix) { return prefix.digest.empty(); });
}

bool PchPrefixes::walk(const NvrtcHeader* header, std::string_view text, std::vector<Step>& steps, int depth) {
  const LeadingDirectives leading = leading_directives(text);
  std::span<const LeadingDirective> rest = leading.directives;
  if (header != nullptr && begins_with_guard(rest)) {
    // Precompiling fails if the guard would have skipped the header.
    const Token& test = rest.front().token;
    steps.push_back({.header = header,
                     .text = test.text,
                     .line = test.line,
                     .moved = fmt::format("#ifdef {}\n#error\n#endif", rest.front().operand()),
                     .left = "#if 1"});
    rest = rest.subspan(1);
  }

  for (std::size_t length = statement_length(rest); length > 0;
       rest = rest.subspan(length), length = statement_length(rest)) {
    const LeadingDirective& first = rest.front();
    const std::span statement = rest.first(length);
    const auto is_once = [](const LeadingDirective& each) { return each.is("pragma") && each.operand() == "once"; };
    if (is_once(first)) continue;
    if (std::ranges::any_of(statement, is_once)) break;

    const std::string_view whole(first.token.text.begin(), statement.back().token.text.end());
    const bool has_include =
        std::ranges::any_of(statement, [](const LeadingDirective& each) { return each.is("include"); });
    const NvrtcHeader* own = has_include ? own_header_in(whole) : nullptr;
    if (own != nullptr) add_prefix(steps);
    if (own != nullptr && length == 1 && depth < deepest_header && is_included_once(*own)) {
      std::vector<Step> inner = steps;
      walk(own, own->code, inner, depth + 1);
      if (has_stopped_) return false;
    }
    steps.push_back({.header = header,
                     .text = whole,
                     .line = first.token.line,
                     .moved = std::string(whole),
                     .has_include = has_include});
  }
  add_prefix(steps);
  has_stopped_ = leading.ends_at_stop;
  return rest.empty() && leading.is_whole_text;
}

void PchPrefixes::add_prefix(std::vector<Step> steps) {
  // What follows the last include costs nothing to compile, and may well change.
  while (!steps.empty() && !steps.back().has_include) steps.pop_back();
  const auto ends_alike = [&](const Prefix& other) {
    return other.steps.size() == steps.size() &&
           (steps.empty() || other.steps.back().text.data() == steps.back().text.data());
  };
  if (std::ranges::none_of(prefixes_, ends_alike)) prefixes_.push_back({.steps = std::move(steps)});
}

const NvrtcHeader* PchPrefixes::own_header_in(std::string_view directive) const {
  for (const std::string& name : names_mentioned(directive)) {
    if (const auto found = by_name_.find(name); found != by_name_.end() && is_explicit_path(name)) return found->second;
  }
  return nullptr;
}

bool PchPrefixes::is_included_once(const NvrtcHeader& header) const {
  auto count = std::ranges::count(names_mentioned(pre_includes_ + job_.code), header.name);
  for (const NvrtcHeader& other : job_.headers)
    count += other.digest.empty() ? std::ranges::count(includes_of(other), header.name)
                                  : std::ranges::count(other.includes, header.name);
  return count == 1;
}

std::set<const NvrtcHeader*> PchPrefixes::reached_from(std::string_view text, const ChangedTexts& changed) const {
  std::vector<std::string> unread = names_mentioned(text);
  for (const NvrtcHeader& header : job_.headers) {
    if (!is_explicit_path(header.name)) unread.push_back(header.name);
  }

  std::set<const NvrtcHeader*> reached;
  while (!unread.empty()) {
    const auto found = by_name_.find(unread.back());
    unread.pop_back();
    if (found == by_name_.end() || !reached.insert(found->second).second) continue;
    const auto change = changed.find(found->second);
    std::ranges::move(change != changed.end() ? names_mentioned(change->second) : includes_of(*found->second),
                      std::back_inserter(unread));
  }
  return reached;
}

NvrtcJob PchPrefixes::job_without_texts() const {
  return {.name = job_.name,
          .code = fmt::format("#include \"{}\"\n", prefix_header),
          .options = options_,
          .output = job_.output,
          .quiet_folders = job_.quiet_folders};
}

NvrtcJob PchPrefixes::job_to_make(const Prefix& prefix) const {
  NvrtcJob job = job_without_texts();
  job.headers = job_.headers;
  job.headers.push_back({.name = std::string(prefix_header), .code = prefix_text(prefix.steps, job_.name)});
  return job;
}

NvrtcJob PchPrefixes::job_to_use(const Prefix& prefix, bool sends_all_headers,
                                 std::vector<std::string>& left_out) const {
  NvrtcJob job = job_without_texts();
  job.name_expressions = job_.name_expressions;
  job.code += fmt::format("#pragma nv_hdrstop\n{}#line 1\n{}", without_steps(pre_includes_, prefix.steps),
                          without_steps(job_.code, prefix.steps));

  ChangedTexts changed;
  for (const Step& step : prefix.steps) {
    if (step.header != nullptr && !changed.contains(step.header))
      changed[step.header] = without_steps(step.header->code, prefix.steps);
  }
  const std::set<const NvrtcHeader*> needed = reached_from(job.code, changed);
  for (const NvrtcHeader& header : job_.headers) {
    NvrtcHeader& sent = job.headers.emplace_back(NvrtcHeader{.name = header.name});
    if (changed.contains(&header)) {
      sent.code = changed[&header];
    } else if (sends_all_headers || needed.contains(&header)) {
      sent.code = header.code;
    } else {
      // The header must still exist, for `__has_include`.
      sent.code = "#error\n";
      left_out.push_back(header.name);
    }
  }
  job.headers.push_back({.name = std::string(prefix_header), .code = prefix_text(prefix.steps, job_.name)});
  return job;
}

}  // namespace cukload::detail
