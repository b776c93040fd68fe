#include "source/host_headers/feature_tests.hpp"
#include "source/keywords.hpp"
#include "source/parity/reviews.hpp"
#include "source/text_patterns.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <optional>

namespace cukload::detail {
namespace {

/// Both compilers honour these, or they change no type and no result.
constexpr std::string_view harmless_attributes =
    "always_inline noinline flatten hot cold const pure nothrow nonnull noreturn malloc format unused used "
    "maybe_unused nodiscard warn_unused_result deprecated fallthrough likely unlikely carries_dependency visibility "
    "may_alias mode device global host shared constant managed grid_constant launch_bounds cluster_dims maxnreg "
    "device_builtin nv_pure nv_inline_hint";

/// No built-in type needs a larger alignment, apart from the 32-byte vector types and tensor maps.
constexpr std::uint64_t largest_built_in_alignment = 16;

/// `__attribute__((...))`, `__align__(...)`, `alignas(...)` or `[[...]]`.
struct Specifier {
  struct Attribute {
    std::string_view scope{};
    std::string_view name{};
    TokenSpan arguments{};  ///< Inside its parentheses.
  };

  TokenRange tokens{};
  std::vector<Attribute> attributes{};
  bool is_standard = false;
};

Specifier::Attribute read_attribute(TokenSpan part) {
  Specifier::Attribute attribute;
  if (part.size() > 2 && part[1].is("::")) {
    attribute.scope = attribute_name(part.front().text);
    part = part.subspan(2);
  }
  attribute.name = attribute_name(part.front().text);
  if (part.size() > 2 && part[1].is("(")) attribute.arguments = part.subspan(2, part.size() - 3);
  return attribute;
}

std::optional<Specifier> specifier_at(const KeptCode& code, std::size_t at) {
  const bool is_bracketed = code.is(at, "[") && code.is(at + 1, "[");
  if (!is_bracketed && !code.is(at + 1, "(")) return std::nullopt;
  const bool is_listed = is_bracketed || matches_list("__attribute__ __attribute", code.tokens[at].text);
  if (!is_listed && !matches_list("__align__ __builtin_align__ alignas", code.tokens[at].text)) return std::nullopt;

  Specifier found{.tokens = {at, skip_group(code.tokens, is_bracketed ? at : at + 1)},
                  .is_standard = is_bracketed || code.is(at, "alignas")};
  const TokenSpan all = found.tokens.of(code.tokens);
  const std::size_t opening = is_listed && !is_bracketed ? 3 : 2;
  const std::size_t closing = is_listed ? 2 : 1;
  const TokenSpan inside =
      all.size() > opening + closing ? all.subspan(opening, all.size() - opening - closing) : TokenSpan();
  if (!is_listed)
    found.attributes.push_back({.name = code.is(at, "alignas") ? "alignas" : "aligned", .arguments = inside});
  for (const TokenSpan part : is_listed ? split_declarators(inside) : std::vector<TokenSpan>()) {
    if (!part.empty()) found.attributes.push_back(read_attribute(part));
  }
  return found;
}

std::optional<std::uint64_t> literal_alignment(const Specifier::Attribute& attribute) {
  if (attribute.arguments.empty()) return largest_built_in_alignment;
  return attribute.arguments.size() == 1 ? parse_integer_literal(attribute.arguments.front().text) : std::nullopt;
}

/// Whether the word names a type that has no constructor, or is part of such a type's name.
bool is_plain_type(const MacroToken& word) {
  constexpr std::string_view plain =
      "int* uint* size_t ptrdiff_t std char* uchar* short* ushort* long* ulong* float* double*";
  return among(word, type_keywords) || among(word, qualifiers) || matches_list(plain, word.text);
}

class AttributeReview {
public:
  explicit AttributeReview(KeptCode& code) : code_(code) {}

  void run() {
    survey();
    for (std::size_t at = 0; at < code_.tokens.size();) at = code_.kept[at] ? step(at) : at + 1;
  }

private:
  /// The contents of a pair of brackets.
  struct Group {
    std::optional<std::size_t> class_key{};  ///< Set if the group is the body of a class or enum.
    std::size_t statement = 0;               ///< Where the group's current declaration began.
    bool is_packed = false;
    int alignments = 0;  ///< How many alignment attributes the class itself has.
    std::optional<std::size_t> class_type_field{};
  };

  void survey() {
    const auto packs = [](std::string_view pragma) { return contains(pragma, "pack"); };
    for (const TokenlessRange& pragma : code_.text.pragmas)
      has_pragma_pack_ = has_pragma_pack_ || packs(pragma.range.text);
    for (std::size_t at = 0; at < code_.tokens.size(); ++at) {
      if (!code_.kept[at]) continue;
      const MacroToken& token = code_.tokens[at];
      if (token.is("_Pragma") && at + 2 < code_.tokens.size() && packs(code_.tokens[at + 2].text))
        has_pragma_pack_ = true;
      if (token.text.ends_with("_32a") || token.is("CUtensorMap")) largest_alignment_ = UINT64_MAX;
      for (const auto& attribute : specifier_at(code_, at).value_or(Specifier()).attributes) {
        if (attribute.name.starts_with("align"))
          largest_alignment_ = std::max(largest_alignment_, literal_alignment(attribute).value_or(UINT64_MAX));
      }
    }
  }

  std::size_t step(std::size_t at) {
    if (const std::optional<Specifier> specifier = specifier_at(code_, at)) {
      review(*specifier);
      return specifier->tokens.end;
    }
    const MacroToken& token = code_.tokens[at];
    closed_.reset();
    if (token.is("__declspec")) code_.add_difference(at, "NVRTC may not treat __declspec as nvcc does");
    if (among(token, class_keys)) {
      const bool is_scoped_enum = code_.is(at - 1, "enum");
      head_ = Group{.class_key = is_scoped_enum ? at - 1 : at};
      head_end_ = at + 1;
    } else if (opens(token)) {
      open(at);
    } else if (closes(token)) {
      close(at);
    } else if (token.is("<") && head_) {
      return skip_angles(code_.tokens, at);
    } else {
      note_plain(at);
    }
    return at + 1;
  }

  void open(std::size_t at) {
    Group group = code_.is(at, "{") ? head_.value_or(Group()) : Group();
    group.statement = at + 1;
    groups_.push_back(group);
    head_.reset();
  }

  void close(std::size_t at) {
    head_.reset();
    if (groups_.size() == 1) return;
    const Group group = groups_.back();
    groups_.pop_back();
    if (group.class_key) {
      closed_ = group;
      check_packing(group);
    } else if (code_.is(at, "}")) {
      groups_.back().statement = at + 1;
    }
  }

  void note_plain(std::size_t at) {
    const MacroToken& token = code_.tokens[at];
    Group& group = groups_.back();
    const bool ends_label =
        token.is(":") && at > 0 && matches_list("public private protected", code_.tokens[at - 1].text);
    if (token.is(":") && !ends_label && !head_ && is_in_field() && !code_.is(at - 1, ")") && has_pragma_pack_)
      code_.add_difference(at, "under #pragma pack, NVRTC lays bit-fields out otherwise than nvcc");
    if (token.is(";") && is_in_field()) note_field({group.statement, at});
    if (token.is(";") || ends_label) group.statement = at + 1;
    if (token.is(";") || token.is("=") || token.is(">")) head_.reset();
  }

  [[nodiscard]] bool is_in_field() const {
    const Group& group = groups_.back();
    return group.class_key && !code_.is(*group.class_key, "enum") && group.statement < code_.tokens.size() &&
           !matches_list("typedef using static friend template static_assert", code_.tokens[group.statement].text);
  }

  void note_field(TokenRange range) {
    while (const std::optional<Specifier> leading = specifier_at(code_, range.begin)) range.begin = leading->tokens.end;
    if (range.begin >= range.end) return;
    const TokenSpan field = range.of(code_.tokens);
    const auto type = std::ranges::find_if(field, [](const MacroToken& token) { return !among(token, qualifiers); });
    const bool is_plain = type == field.end() || !type->is_word() || is_plain_type(*type) || has(field, "*");
    if (!is_plain && !has(field, "__device__")) groups_.back().class_type_field = range.begin;
  }

  /// g++ leaves a member unpacked if its type has a constructor, as `half` does.
  void check_packing(const Group& group) {
    if (group.is_packed && group.class_type_field)
      code_.add_difference(*group.class_type_field,
                           "nvcc may leave this member of a packed class unpacked, and NVRTC doesn't");
  }

  void review(const Specifier& specifier) {
    const std::size_t at = specifier.tokens.begin;
    const bool is_in_head = head_ && at == head_end_;
    const bool is_after_body = closed_ && !specifier.is_standard;
    if (is_in_head) head_end_ = specifier.tokens.end;
    Group* owner = nullptr;
    if (is_in_head) owner = &*head_;
    if (is_after_body) owner = &*closed_;

    std::string text;
    bool is_changed = false;
    for (const Specifier::Attribute& attribute : specifier.attributes) {
      const std::optional<std::string> spelled = reviewed(attribute, specifier, owner);
      is_changed =
          is_changed || (spelled && (is_after_body || *spelled != as_written(attribute) || specifier.is_standard));
      text += spelled.value_or("");
    }
    if (!is_changed) return;
    // nvcc applies an attribute after the closing brace to the class, but NVRTC applies it to the declared variable.
    code_.replace(specifier.tokens, is_after_body ? "" : text);
    if (is_after_body) code_.inserted[owner->class_key.value_or(0) + 1].insert(0, " " + text);
  }

  static std::string as_written(const Specifier::Attribute& attribute) {
    return fmt::format("__attribute__(({}{})) ", attribute.name,
                       attribute.arguments.empty() ? "" : "(" + spelling(attribute.arguments) + ")");
  }

  /// The attribute's spelling for NVRTC. Nothing if the attribute needs no respelling, or can be dropped.
  std::optional<std::string> reviewed(const Specifier::Attribute& attribute, const Specifier& specifier, Group* owner) {
    const std::size_t at = specifier.tokens.begin;
    const bool is_gnu = attribute.scope == (specifier.is_standard ? "gnu" : "");
    const bool is_layout = is_gnu && matches_list("aligned packed mode", attribute.name);
    if (is_layout && specifier.is_standard && closed_) {
      code_.add_difference(at,
                           fmt::format("NVRTC may not treat {} after a closing brace as nvcc does", attribute.name));
    } else if (is_layout && attribute.name == "packed") {
      Group& packed = owner != nullptr ? *owner : groups_.back();
      packed.is_packed = true;
      if (closed_) check_packing(packed);
    } else if (attribute.name == "alignas" || (is_layout && attribute.name == "aligned")) {
      return reviewed_alignment(attribute, specifier, owner);
    } else if (attribute.scope != "clang" && attribute.scope != "msvc" &&
               !matches_list(harmless_attributes, attribute.name)) {
      code_.add_difference(at, fmt::format("NVRTC may not treat the attribute {} as nvcc does", attribute.name));
    }
    const bool is_needed =
        is_layout || (is_gnu && contains(attribute.name, "inline")) || (!specifier.is_standard && owner == nullptr);
    return is_needed ? std::optional(as_written(attribute)) : std::nullopt;
  }

  /// NVRTC lets `aligned` lower the alignment of a class or field, and nvcc doesn't. Respelling the attribute as
  /// `alignas` turns that case into an error.
  std::optional<std::string> reviewed_alignment(const Specifier::Attribute& attribute, const Specifier& specifier,
                                                Group* owner) {
    const std::size_t at = specifier.tokens.begin;
    const bool is_field = owner == nullptr && is_in_field();
    if (is_field && has_pragma_pack_)
      code_.add_difference(at, "under #pragma pack, NVRTC may align this member otherwise than nvcc");
    if (owner != nullptr && ++owner->alignments > 1)
      code_.add_difference(at, "of two alignments, NVRTC may take another than nvcc");
    if (attribute.name == "alignas") return std::nullopt;
    const bool is_large_enough =
        literal_alignment(attribute).value_or(0) >= largest_alignment_ || attribute.arguments.empty();
    if (is_large_enough || (owner == nullptr && !is_field)) return as_written(attribute);
    std::string checked = fmt::format("alignas({}) ", spelling(attribute.arguments));
    if (owner != nullptr || at == groups_.back().statement) return checked;
    // `alignas` can't stand among a type's words.
    code_.inserted[groups_.back().statement].insert(0, checked);
    if (declares_several(groups_.back().statement))
      code_.add_difference(at, "NVRTC may align these members otherwise than nvcc");
    return as_written(attribute);
  }

  [[nodiscard]] bool declares_several(std::size_t start) const {
    const TokenSpan rest = code_.tokens.subspan(start);
    return split_declarators({rest.begin(), std::ranges::find(rest, ";", &MacroToken::text)}).size() > 1;
  }

  KeptCode& code_;
  std::vector<Group> groups_{1};
  std::optional<Group> head_;    // The class whose head is being read, until its body opens.
  std::size_t head_end_ = 0;     // Just past the class key and its attributes.
  std::optional<Group> closed_;  // The class whose body has just closed.
  bool has_pragma_pack_ = false;
  std::uint64_t largest_alignment_ = largest_built_in_alignment;  // No type in the code needs a larger alignment.
};

}  // namespace

void review_attributes(KeptCode& code) { AttributeReview(code).run(); }

}  // namespace cukload::detail
