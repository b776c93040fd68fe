#include "source/outline.hpp"

#include "source/keywords.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <optional>
#include <set>

namespace cukload::detail {
namespace {

constexpr auto device_words =
    std::to_array<std::string_view>({"__device__", "__global__", "__constant__", "__managed__", "__shared__"});
constexpr auto inline_words = std::to_array<std::string_view>(
    {"inline", "__inline__", "__inline", "__forceinline__", "__forceinline", "constexpr", "consteval"});
constexpr auto trailing_words = std::to_array<std::string_view>({"const", "volatile", "override", "final", "try"});

bool looks_like_macro(std::string_view word) {
  return word.size() > 2 && std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
}

bool may_stand_in_head(const MacroToken& token) {
  constexpr auto marks = std::to_array<std::string_view>(
      {"*", "&", "&&", "::", ":", ",", "~", "(", "[", "=", "->", "...", "\"C\"", "\"C++\""});
  return token.is_word() || among(token, marks);
}

void check_nesting(std::size_t depth) {
  if (depth > max_nesting) {
    fail(ErrorCode::limit_exceeded, "namespaces and classes are nested deeper than the limit of {}", max_nesting);
  }
}

std::vector<Entity> read_members(TokenSpan tokens, TokenRange body, std::size_t depth);

/// Reads one declaration. `tokens` end where its scope does.
class EntityReader {
public:
  EntityReader(TokenSpan tokens, std::size_t begin, std::size_t depth, bool is_member)
      : tokens_(tokens), at_(begin), depth_(depth), is_member_(is_member) {
    entity_.tokens.begin = begin;
  }

  Entity read() && {
    read_template_headers();
    head_ = at_;
    while (at_ < tokens_.size() && !is("}") && step()) {
    }
    entity_.tokens.end = std::max(at_, entity_.tokens.begin + 1);
    const MacroToken& last = tokens_[entity_.tokens.end - 1];
    // Angle brackets may have been misread, and a macro call needs no semicolon.
    entity_.is_malformed =
        (has_stray_token_ && !has(entity_.tokens.of(tokens_), "<")) || !(last.is(";") || last.is("}") || last.is(")"));
    classify();
    return std::move(entity_);
  }

private:
  [[nodiscard]] bool is(std::string_view text, std::size_t ahead = 0) const {
    return at_ + ahead < tokens_.size() && tokens_[at_ + ahead].is(text);
  }

  void read_template_headers() {
    if (is("extern") && is("template", 1)) ++at_;
    entity_.is_instantiation = is("template") && !is("<", 1);
    while (is("template") && is("<", 1)) {
      const std::size_t end = skip_angles(tokens_, at_ + 1);
      entity_.is_template = true;
      entity_.template_parameters = {at_ + 2, std::max(end - 1, at_ + 2)};
      at_ = end;
    }
  }

  /// False once the declaration has ended.
  bool step() {
    const MacroToken& token = tokens_[at_];
    if (token.is(";")) {
      ++at_;
      return false;
    }
    if (token.is("{")) return read_braces();
    has_stray_token_ = has_stray_token_ || (!in_initialiser_ && !in_trailer_ && !may_stand_in_head(token));
    if (token.is(":") && is_function_ && !in_initialiser_) return read_constructor_body();
    if (token.is("(") && !in_initialiser_) note_parentheses();
    // Without a class key, a colon begins a bit-field's width.
    if (token.is("=") || (token.is(":") && !class_key_)) in_initialiser_ = true;
    if (token.is("->") || token.is("requires")) in_trailer_ = is_function_;
    if (token.is_word() && !in_initialiser_) {
      if (token.is("operator")) return read_operator();
      note_word(token);
      if (is("<", 1)) {
        at_ = skip_angles(tokens_, at_ + 1);
        return true;
      }
    }
    at_ = opens(token) ? skip_group(tokens_, at_) : at_ + 1;
    return true;
  }

  void note_word(const MacroToken& word) {
    // A toolkit's macros aren't expanded, so one such as _CCCL_HOST_DEVICE is known only by its name.
    const bool is_macro = looks_like_macro(word.text);
    const bool names_device = is_macro && !is("(", 1) && !is("=", 1) && !is(";", 1) && word.text.starts_with('_') &&
                              contains(word.text, "DEVICE");
    entity_.on_device = entity_.on_device || among(word, device_words) || names_device;
    entity_.on_host = entity_.on_host || word.is("__host__");
    entity_.is_kernel = entity_.is_kernel || word.is("__global__");
    entity_.is_inline = entity_.is_inline || among(word, inline_words);
    entity_.is_constant = entity_.is_constant || word.is("constexpr") || word.is("consteval");
    if ((word.is("__attribute__") || word.is("__attribute")) && is("(", 1))
      note_attribute(tokens_.subspan(at_, skip_group(tokens_, at_ + 1) - at_));
    if (among(word, attributes) || among(word, trailing_words) || in_trailer_) return;
    if (among(word, class_keys) && !class_key_) class_key_ = at_;
    // A word after the parentheses shows that they belonged to a macro call in front of the real declaration.
    const bool is_trailing_macro = is_macro && (is("{", 1) || is(";", 1));
    if (!is_trailing_macro) is_function_ = false;
    if (!is_function_) last_word_ = at_;
  }

  void note_attribute(TokenSpan attribute) {
    entity_.is_kernel = entity_.is_kernel || has(attribute, "global");
    entity_.on_device =
        entity_.on_device || entity_.is_kernel || has(attribute, "device") || has(attribute, "constant");
  }

  /// `constexpr int b(a);` declares no function, unless `a` is a type.
  [[nodiscard]] bool is_initialised_constant() const {
    const TokenSpan inside = entity_.parameters.of(tokens_);
    if (is_member_ || entity_.is_template || entity_.on_device || !entity_.is_constant || !entity_.body.empty() ||
        inside.empty())
      return false;
    const auto declares = [](const MacroToken& a, const MacroToken& b) {
      return a.is_word() && (b.is_word() || b.is("&"));
    };
    return std::ranges::adjacent_find(inside, declares) == inside.end() &&
           std::ranges::none_of(inside, [](const MacroToken& token) { return among(token, type_keywords); });
  }

  void note_parentheses() {
    if (at_ == head_ || in_trailer_ || is_function_ || wraps_name(tokens_, at_) || !last_word_) return;
    const MacroToken& before = tokens_[at_ - 1];
    const bool follows_name = *last_word_ == at_ - 1 || before.is(">");
    const bool is_class_attribute = class_key_ && *class_key_ + 2 == at_;
    if (!follows_name || among(before, type_keywords) || is_class_attribute) return;
    if (at_ + 1 < tokens_.size() &&
        (tokens_[at_ + 1].kind == TokenKind::number || tokens_[at_ + 1].kind == TokenKind::literal))
      return;
    begin_function(*last_word_);
  }

  void begin_function(std::size_t name) {
    is_function_ = true;
    entity_.name_at = name;
    entity_.parameters = {at_ + 1, std::max(skip_group(tokens_, at_) - 1, at_ + 1)};
  }

  bool read_operator() {
    const std::size_t name = at_++;
    if (is("(") && is(")", 1)) at_ += 2;
    while (at_ < tokens_.size() && !is("(") && !is(";")) ++at_;
    if (!is("(")) return true;
    begin_function(name);
    at_ = skip_group(tokens_, at_);
    return true;
  }

  bool read_constructor_body() {
    const std::size_t colon = at_;
    // A brace after a name opens that member's initialiser. Any other opens the body.
    const auto opens_body = [this] { return is("{") && !tokens_[at_ - 1].is_word() && !tokens_[at_ - 1].is(">"); };
    while (at_ < tokens_.size() && !is(";") && !opens_body()) {
      at_ = opens(tokens_[at_]) ? skip_group(tokens_, at_) : at_ + 1;
    }
    if (!is("{")) return true;
    read_function_body();
    entity_.body.begin = colon;
    return false;
  }

  void read_function_body() {
    entity_.body.begin = at_;
    at_ = skip_group(tokens_, at_);
    while (is("catch") && is("(", 1)) at_ = skip_group(tokens_, skip_group(tokens_, at_ + 1));
    entity_.body.end = at_;
  }

  bool read_braces() {
    if (is_function_ && !in_initialiser_) {
      read_function_body();
      return false;
    }
    const TokenRange braces{at_, skip_group(tokens_, at_)};
    at_ = braces.end;
    if (class_key_ && !in_initialiser_ && entity_.body.empty()) {
      entity_.body = braces;
      return true;
    }
    // Braces that no semicolon follows belong to a macro that isn't known.
    return in_initialiser_ || is(";") || is(",");
  }

  void add_declarators(TokenRange range, bool type_seen) {
    if (!range.empty() && tokens_[range.end - 1].is(";")) --range.end;
    for (const TokenSpan part : split_declarators(range.of(tokens_))) {
      const MacroToken* name = declared_name(part, type_seen);
      if (name != nullptr) entity_.names.push_back(name->text);
      if (name != nullptr && !type_seen) {
        // Only a const after the last star makes the variable itself const.
        for (const MacroToken* token = name; token != part.data() && !token->is("*"); --token) {
          entity_.is_constant = entity_.is_constant || (token - 1)->is("const");
        }
      }
      type_seen = true;
    }
  }

  /// The word that the class key introduces, if there is one.
  [[nodiscard]] const MacroToken* class_name(std::size_t key, std::size_t end) const {
    const MacroToken* name = nullptr;
    for (std::size_t i = key; i < end && !tokens_[i].is(":") && !tokens_[i].is("<");) {
      const MacroToken& token = tokens_[i];
      if (token.is_word() && !among(token, class_keys) && !among(token, attributes) && !token.is("final"))
        name = &token;
      i = opens(token) ? skip_group(tokens_, i) : i + 1;
    }
    return name;
  }

  void classify_class(std::size_t key) {
    const TokenRange body = entity_.body;
    const MacroToken* name = class_name(key, body.begin);
    const bool is_enum = tokens_[key].is("enum");
    if (name != nullptr) entity_.names.push_back(name->text);
    if (is_enum) {
      for (const TokenSpan part :
           split_declarators(tokens_.subspan(body.begin + 1, std::max<std::size_t>(body.end - body.begin, 2) - 2))) {
        if (!part.empty()) entity_.names.push_back(part.front().text);
      }
    } else {
      entity_.members = read_members(tokens_, body, depth_ + 1);
    }
    const std::size_t type_names = entity_.names.size();
    add_declarators({body.end, entity_.tokens.end}, true);
    const TokenSpan head = tokens_.subspan(head_, key - head_);
    entity_.is_constant = entity_.is_constant || has(head, "const");
    const bool has_variables = entity_.names.size() > type_names && !has(head, "typedef");
    entity_.kind =
        has_variables && (entity_.on_device || type_names == 0) ? Entity::Kind::variable : Entity::Kind::type;
    if (entity_.kind == Entity::Kind::variable && !is_enum)
      std::ranges::rotate(entity_.names, entity_.names.begin() + static_cast<std::ptrdiff_t>(type_names));
  }

  void classify_alias(TokenSpan all) {
    const auto equals = std::ranges::find(all, "=", &MacroToken::text);
    entity_.kind = all.size() > 1 && all[1].is("namespace") ? Entity::Kind::directive : Entity::Kind::type;
    const auto name = std::find_if(std::make_reverse_iterator(equals), all.rend(),
                                   [](const MacroToken& token) { return token.is_word(); });
    entity_.names.push_back(name->text);
  }

  [[nodiscard]] bool is_called(std::size_t at) const { return at + 1 < tokens_.size() && tokens_[at + 1].is("("); }

  void classify() {
    if (head_ >= entity_.tokens.end) return;
    const TokenSpan all = tokens_.subspan(head_, entity_.tokens.end - head_);
    const MacroToken& first = all.front();
    if (first.is("static_assert") || first.is("_Static_assert")) {
      entity_.kind = Entity::Kind::assertion;
    } else if (first.is("using") || first.is("namespace") || first.is("concept")) {
      classify_alias(all);
    } else if (is_function_ && !is_initialised_constant()) {
      entity_.kind = first.is("typedef") ? Entity::Kind::type : Entity::Kind::function;
      entity_.names.push_back(tokens_[entity_.name_at].text);
      // In `typedef Result (Name)(int)`, what seems the parameter is the name.
      if (first.is("typedef") && entity_.parameters.end == entity_.parameters.begin + 1 &&
          is_called(entity_.parameters.end))
        entity_.names.front() = tokens_[entity_.parameters.begin].text;
      entity_.is_inline = entity_.is_inline || entity_.is_template || (is_member_ && !entity_.body.empty());
    } else if (class_key_ && !entity_.body.empty()) {
      classify_class(*class_key_);
    } else {
      classify_plain(all);
    }
  }

  /// For a typedef whose declarator can't be parsed: treats every word as a declared name, so that any use keeps the
  /// typedef.
  void add_every_name(TokenSpan all) {
    for (const MacroToken& token : all) {
      if (token.is_word() && !among(token, type_keywords) && !among(token, qualifiers))
        entity_.names.push_back(token.text);
    }
  }

  void classify_plain(TokenSpan all) {
    add_declarators({head_, entity_.tokens.end}, false);
    entity_.kind =
        has(all.first(std::min<std::size_t>(all.size(), 3)), "typedef") ? Entity::Kind::type : Entity::Kind::variable;
    if (entity_.names.empty() && entity_.kind == Entity::Kind::type) add_every_name(all);
    if (!entity_.names.empty()) return;
    const MacroToken* name = class_key_ ? class_name(*class_key_, entity_.tokens.end) : nullptr;
    entity_.kind = name != nullptr ? Entity::Kind::type : Entity::Kind::other;
    if (name != nullptr) entity_.names.push_back(name->text);
  }

  TokenSpan tokens_;
  std::size_t at_;
  std::size_t depth_;
  bool is_member_;
  Entity entity_;
  std::size_t head_ = 0;  // Where the declaration begins, after any template headers.
  std::optional<std::size_t> class_key_;
  std::optional<std::size_t> last_word_;
  bool is_function_ = false;
  bool in_initialiser_ = false;
  bool in_trailer_ = false;
  bool has_stray_token_ = false;
};

/// How many tokens at `at` belong to no declaration: a stray semicolon, `public:` or a `_Pragma`.
std::size_t filler_length(TokenSpan tokens, std::size_t at) {
  const MacroToken& token = tokens[at];
  const bool has_next = at + 1 < tokens.size();
  if (token.is("_Pragma") && has_next) return skip_group(tokens, at + 1) - at;
  if ((token.is("public") || token.is("private") || token.is("protected")) && has_next) return 2;
  return token.is(";") ? 1 : 0;
}

std::vector<Entity> read_members(TokenSpan tokens, TokenRange body, std::size_t depth) {
  check_nesting(depth);
  std::vector<Entity> members;
  tokens = tokens.first(std::max(body.end - 1, body.begin + 1));
  for (std::size_t at = body.begin + 1; at < tokens.size();) {
    const std::size_t filler = filler_length(tokens, at);
    at = filler > 0 ? at + filler : members.emplace_back(EntityReader(tokens, at, depth, true).read()).tokens.end;
  }
  return members;
}

/// If a namespace or an `extern "C"` block opens at `at`, adds its names to `scope` and gives the index after its
/// brace.
std::optional<std::size_t> open_scope(TokenSpan tokens, std::size_t at, Scope& scope) {
  if (tokens[at].is("extern") && at + 2 < tokens.size() && tokens[at + 2].is("{") &&
      tokens[at + 1].kind == TokenKind::literal)
    return at + 3;
  if (tokens[at].is("inline") && at + 1 < tokens.size()) ++at;
  if (!tokens[at].is("namespace")) return std::nullopt;
  Scope names;
  for (++at; at < tokens.size() && !tokens[at].is("{"); at = opens(tokens[at]) ? skip_group(tokens, at) : at + 1) {
    if (tokens[at].is("=") || tokens[at].is(";")) return std::nullopt;
    if (tokens[at].is_word() && !tokens[at].is("inline") && !among(tokens[at], attributes))
      names.emplace_back(tokens[at].text);
  }
  if (names.empty()) names.emplace_back();
  scope.insert(scope.end(), names.begin(), names.end());
  return at + 1;
}

/// A specialisation or instantiation of a kernel is a kernel.
void spread_kernel_marks(TokenSpan tokens, std::vector<Entity>& entities) {
  std::set<std::string_view> kernels;
  std::set<std::pair<Scope, std::string_view>> others;
  for (Entity& entity : entities) {
    if (entity.kind != Entity::Kind::function || !(entity.is_template || entity.is_instantiation)) continue;
    const std::string_view name = entity.names.front();
    if (!entity.template_parameters.empty()) {
      if (entity.is_kernel) kernels.insert(name);
      if (!entity.is_kernel) others.emplace(entity.scope, name);
      continue;
    }
    const bool is_member =
        entity.name_at > 1 && tokens[entity.name_at - 1].is("::") && tokens[entity.name_at - 2].is(">");
    if (entity.on_device || entity.on_host || is_member || !kernels.contains(name)) continue;
    entity.inherits_kernel_mark = !others.contains({entity.scope, name});
    entity.may_be_kernel = !entity.inherits_kernel_mark;
    entity.is_kernel = entity.on_device = entity.inherits_kernel_mark;
  }
}

void place_on_device(std::span<Entity> entities, bool are_members) {
  for (Entity& entity : entities) {
    const bool is_variable = entity.kind == Entity::Kind::variable && !entity.is_constant && !are_members;
    if ((entity.kind == Entity::Kind::function || is_variable) && !entity.on_host) entity.on_device = true;
    place_on_device(entity.members, true);
  }
}

}  // namespace

std::vector<Entity> outline(TokenSpan tokens, bool is_device_by_default) {
  std::vector<Entity> entities;
  Scope scope;
  std::vector<std::size_t> outer_sizes;
  for (std::size_t at = 0; at < tokens.size();) {
    const std::size_t outer_size = scope.size();
    if (const std::size_t filler = filler_length(tokens, at)) {
      at += filler;
    } else if (tokens[at].is("}")) {
      if (!outer_sizes.empty()) {
        scope.resize(outer_sizes.back());
        outer_sizes.pop_back();
      }
      ++at;
    } else if (const auto inside = open_scope(tokens, at, scope)) {
      outer_sizes.push_back(outer_size);
      check_nesting(std::max(scope.size(), outer_sizes.size()));
      at = *inside;
    } else {
      Entity& entity = entities.emplace_back(EntityReader(tokens, at, 0, false).read());
      entity.scope = scope;
      at = entity.tokens.end;
    }
  }
  spread_kernel_marks(tokens, entities);
  if (is_device_by_default) place_on_device(entities, false);
  return entities;
}

}  // namespace cukload::detail
