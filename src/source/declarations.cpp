#include "source/declarations.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace cukload::detail {
namespace {

using namespace std::string_view_literals;
using Tokens = std::span<const Token>;

constexpr std::array type_keywords{"void"sv, "bool"sv,  "char"sv,   "short"sv,  "int"sv,      "long"sv,
                                   "auto"sv, "float"sv, "double"sv, "signed"sv, "unsigned"sv, "__int128"sv};
constexpr std::array qualifiers{"const"sv,  "volatile"sv, "__restrict__"sv, "__restrict"sv, "__grid_constant__"sv,
                                "struct"sv, "class"sv,    "enum"sv,         "union"sv,      "typename"sv};
constexpr std::array memory_spaces{"__device__"sv, "__constant__"sv, "__managed__"sv};
/// Words whose parentheses aren't a parameter list.
constexpr std::array attributes{"__launch_bounds__"sv, "__cluster_dims__"sv, "__maxnreg__"sv, "__block_size__"sv,
                                "__attribute__"sv,     "__align__"sv,        "alignas"sv,     "decltype"sv,
                                "__declspec"sv,        "noexcept"sv,         "requires"sv};

template <std::size_t Count>
bool among(const Token& token, const std::array<std::string_view, Count>& words) {
  return std::ranges::find(words, token.text) != words.end();
}

bool has(Tokens tokens, std::string_view text) { return std::ranges::find(tokens, text, &Token::text) != tokens.end(); }

bool opens(const Token& token) { return token.is("(") || token.is("[") || token.is("{"); }
bool closes(const Token& token) { return token.is(")") || token.is("]") || token.is("}"); }

/// The index just past the bracket that closes the one at `open`, or the end.
std::size_t skip_group(Tokens tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    if (opens(tokens[i])) ++depth;
    if (closes(tokens[i]) && --depth == 0) return i + 1;
  }
  return tokens.size();
}

/// The parts between commas outside any bracket, each cut off at its `=`.
std::vector<Tokens> split_declarators(Tokens tokens) {
  std::vector<Tokens> parts;
  std::size_t start = 0;
  std::size_t equals = tokens.size();
  int angles = 0;
  for (std::size_t i = 0; i < tokens.size(); i = opens(tokens[i]) ? skip_group(tokens, i) : i + 1) {
    const bool in_initialiser = equals < i;
    if (tokens[i].is("<") && !in_initialiser) ++angles;
    if (tokens[i].is(">") && angles > 0) --angles;
    if (tokens[i].is("=") && angles == 0 && !in_initialiser) equals = i;
    if (tokens[i].is(",") && angles == 0) {
      parts.push_back(tokens.subspan(start, std::min(i, equals) - start));
      start = i + 1;
      equals = tokens.size();
    }
  }
  if (start < tokens.size()) parts.push_back(tokens.subspan(start, equals - start));
  return parts;
}

/// The token that a declarator declares: `x` in `const float* x[4]` and in `int (*x)(int)`; null if none.
const Token* declared_name(Tokens tokens, bool type_seen) {
  const Token* name = nullptr;
  int angles = 0;
  for (std::size_t i = 0; i < tokens.size();) {
    const Token& token = tokens[i];
    const bool wraps_name = token.is("(") && i + 1 < tokens.size() && tokens[i + 1].is("*");
    if (token.is("<")) ++angles;
    if (token.is(">")) --angles;
    if (token.is("::") && angles == 0) {
      name = nullptr;
      type_seen = false;
    } else if (token.is_word() && angles == 0 && !among(token, qualifiers)) {
      const bool is_name = type_seen && !among(token, type_keywords);
      if (!among(token, attributes)) name = is_name ? &token : nullptr;
      type_seen = type_seen || token.is("decltype") || !among(token, attributes);
    }
    i = opens(token) && !wraps_name ? skip_group(tokens, i) : i + 1;
  }
  return name;
}

std::vector<DeclaredParameter> read_parameters(Tokens list) {
  std::vector<DeclaredParameter> params;
  if (list.size() == 1 && list.front().is("void")) return params;
  for (const Tokens part : split_declarators(list)) {
    const Token* name = declared_name(part, false);
    DeclaredParameter& param = params.emplace_back();
    for (const Token& token : part) (&token == name ? param.name : param.type) += token.text;
  }
  return params;
}

void read_body(Tokens body, DeclaredKernel& kernel) {
  for (std::size_t i = 0; i + 2 < body.size(); ++i) {
    if ((body[i].is("threadIdx") || body[i].is("blockIdx")) && body[i + 1].is(".")) {
      const std::size_t axis = "xyz"sv.find(body[i + 2].text);
      if (axis != std::string_view::npos) kernel.dimensions = std::max(kernel.dimensions, static_cast<int>(axis) + 1);
    }
    if (body[i].is("extern") && has(body.subspan(i + 1, 2), "__shared__")) kernel.uses_dynamic_shared = true;
  }
}

/// The index of the word before `open`, looking past a specialisation's `<...>`.
std::size_t name_before(Tokens head, std::size_t open) {
  int angles = 0;
  std::size_t i = open - 1;
  for (; i > 0 && (angles > 0 || head[i].is(">")); --i) {
    if (head[i].is(">")) ++angles;
    if (head[i].is("<")) --angles;
  }
  return i;
}

/// The index of the `(` of the last parameter list in a declaration, or 0. An earlier one is a macro's.
std::size_t parameter_list(Tokens head) {
  std::size_t found = 0;
  for (std::size_t i = 0; i < head.size(); i = opens(head[i]) ? skip_group(head, i) : i + 1) {
    if (i == 0 || !head[i].is("(") || among(head[i - 1], attributes)) continue;
    const bool wraps_name = i + 1 < head.size() && head[i + 1].is("*");
    if (!wraps_name && (head[i - 1].is_word() || head[i - 1].is(">"))) found = i;
  }
  return found;
}

class Finder {
public:
  Finder(Tokens tokens, Declarations& found) : tokens_(tokens), found_(found) {}

  void run() {
    std::size_t start = 0;
    for (std::size_t i = 0; i < tokens_.size();) {
      const Token& token = tokens_[i];
      const Tokens head = tokens_.subspan(start, i - start);
      if (token.is("{") && enter(head)) {
        start = ++i;
      } else if (token.is("{")) {
        const std::size_t end = skip_group(tokens_, i);
        const bool is_function = read_function(head, tokens_.subspan(i, end - i));
        // Anything else with braces, such as an initialiser or a struct, goes on to its semicolon.
        if (is_function || end == tokens_.size() || !continues(tokens_[end])) start = end;
        i = end;
      } else if (token.is("}") || token.is(";")) {
        if (token.is(";")) read_variables(head);
        if (token.is("}")) leave();
        start = ++i;
      } else {
        i = opens(token) ? skip_group(tokens_, i) : i + 1;
      }
    }
  }

private:
  static bool continues(const Token& token) { return token.is(";") || token.is(","); }

  /// Steps into a namespace or an `extern "C"` block, if that is what the brace after `head` opens.
  bool enter(Tokens head) {
    const auto keyword = std::ranges::find(head, "namespace"sv, &Token::text);
    const bool is_linkage = head.size() >= 2 && head[head.size() - 2].is("extern");
    if (keyword == head.end() && !is_linkage) return false;
    outer_sizes_.push_back(scope_.size());
    if (is_linkage) return true;
    for (auto word = std::next(keyword); word != head.end(); ++word) {
      if (word->is_word() && !word->is("inline")) scope_.emplace_back(word->text);
    }
    if (scope_.size() == outer_sizes_.back()) scope_.emplace_back();
    return true;
  }

  void leave() {
    if (outer_sizes_.empty()) return;
    scope_.resize(outer_sizes_.back());
    outer_sizes_.pop_back();
  }

  bool read_function(Tokens head, Tokens body) {
    const std::size_t open = parameter_list(head);
    if (open == 0) return false;
    std::size_t name = name_before(head, open);
    if (!has(head, "__global__") || !head[name].is_word() || scope_.size() > deepest_scope) return true;

    DeclaredKernel kernel{.scope = scope_, .name = std::string(head[name].text), .is_template = has(head, "template")};
    for (; name >= 2 && head[name - 1].is("::") && !among(head[name - 2], type_keywords); name -= 2) {
      kernel.scope.emplace(kernel.scope.begin() + std::ssize(scope_), head[name - 2].text);
    }
    const std::size_t end = std::max(skip_group(head, open), open + 2);
    kernel.params = read_parameters(head.subspan(open + 1, end - open - 2));
    read_body(body, kernel);
    found_.kernels.push_back(std::move(kernel));
    return true;
  }

  void read_variables(Tokens statement) {
    if (has(statement, "template") || has(statement, "typedef") || scope_.size() > deepest_scope) return;
    // What comes before the memory space may be a macro call that needs no semicolon.
    const auto space = std::ranges::find_if(statement, [](const Token& token) { return among(token, memory_spaces); });
    for (const Tokens part : split_declarators({space, statement.end()})) {
      if (parameter_list(part) != 0) return;
      if (const Token* name = declared_name(part, true)) found_.variables.push_back({scope_, std::string(name->text)});
    }
  }

  // Each declaration holds a copy of its scope, so unbounded nesting would take quadratic memory.
  static constexpr std::size_t deepest_scope = 64;

  Tokens tokens_;
  Declarations& found_;
  Scope scope_;
  std::vector<std::size_t> outer_sizes_;
};

}  // namespace

std::string qualified_name(const Scope& scope, std::string_view name) {
  std::string text;
  for (const std::string& part : scope) {
    if (!part.empty()) text.append(part).append("::");
  }
  return text.append(name);
}

bool is_built_in(const DeclaredParameter& param) {
  static constexpr std::array<std::string_view, 14> words{"*",    "const",  "float",        "int",    "unsigned",
                                                          "long", "double", "__restrict__", "size_t", "short",
                                                          "char", "bool",   "void",         "signed"};
  std::string_view rest = param.type;
  while (!rest.empty()) {
    const auto* word = std::ranges::find_if(words, [&](std::string_view each) { return rest.starts_with(each); });
    if (word == words.end()) return false;
    rest.remove_prefix(word->size());
  }
  return true;
}

void find_declarations(std::span<const Token> tokens, Declarations& found) {
  std::vector<Token> code;
  std::ranges::copy_if(tokens, std::back_inserter(code),
                       [](const Token& token) { return token.kind != TokenKind::directive; });
  const auto names_c = [](const Token& token) {
    return token.kind != TokenKind::word && contains(token.text, "\"C\"");
  };
  found.mentions_c_linkage = found.mentions_c_linkage || std::ranges::any_of(tokens, names_c);
  Finder(code, found).run();
}

}  // namespace cukload::detail
