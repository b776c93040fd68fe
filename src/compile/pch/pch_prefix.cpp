#include "compile/pch/pch_prefix.hpp"

#include "source/lexer.hpp"
#include "support/hash.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <vector>

namespace cukload::detail {
namespace {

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

}  // namespace

std::string_view leading_includes(std::string_view code) {
  Lexer lexer(code);
  std::size_t end = 0;
  int depth = 0;
  bool has_new_include = false;
  for (Token token = lexer.next(); token.kind == TokenKind::directive || token.kind == TokenKind::comment;
       token = lexer.next()) {
    if (token.kind == TokenKind::comment) continue;
    const std::vector<Token> words = lex_directive(token);
    if (words.empty()) continue;
    const Token& name = words.front();
    // NVRTC precompiles nothing past these.
    if (name.is("line") || !name.is_word() || contains(token.text, "hdrstop") || contains(token.text, "no_pch")) break;
    if (name.text.starts_with("if")) ++depth;
    if (name.is("endif")) --depth;
    if (name.is("include")) has_new_include = true;
    if (depth == 0 && has_new_include) {
      end = static_cast<std::size_t>(token.text.data() - code.data()) + token.text.size();
      has_new_include = false;
    }
  }
  return code.substr(0, end);
}

std::optional<std::string> prefix_digest(const NvrtcJob& job) {
  if (!job.is_self_contained) return std::nullopt;
  const std::string_view prefix = leading_includes(job.code);
  if (prefix.empty() || varies_between_compiles(prefix) || std::ranges::any_of(job.options, rules_out_pch) ||
      std::ranges::any_of(job.options, varies_between_compiles) ||
      std::ranges::any_of(job.headers, varies_between_compiles, &NvrtcHeader::code)) {
    return std::nullopt;
  }
  std::string facts = pack(std::string(prefix));
  pack_into(facts, job.headers);
  pack_into(facts, job.options);
  pack_into(facts, job.toolkit_digest);
  // Sources whose prefix has only includes can share a header. A macro or pragma records its file's name, which appears
  // in warnings.
  if (contains(prefix, "define") || contains(prefix, "pragma")) pack_into(facts, job.name);
  return sha256(facts);
}

}  // namespace cukload::detail
