#include "image/names/cxx_type.hpp"

#include "image/arguments/scalar.hpp"
#include "image/arguments/scalar_types.hpp"
#include "image/names/cxx_text.hpp"
#include "support/split.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

namespace cukload::detail {
namespace {

/// A C++ type that is one or more numbers of a scalar type.
struct NumericType {
  std::string_view name;
  Scalar scalar;
  std::size_t components = 1;
};

/// The types that `scalar_types` doesn't name: those that share a representation with its rows, and packed vectors.
constexpr auto other_numeric_types = std::to_array<NumericType>({
    {"char", std::is_signed_v<char> ? Scalar::i8 : Scalar::u8},  // Device code follows the host, as for wchar_t.
    {"long long", Scalar::i64},
    {"unsigned long long", Scalar::u64},
    {"wchar_t", std::is_signed_v<wchar_t> ? Scalar::i32 : Scalar::u32},
    {"char8_t", Scalar::u8},
    {"char16_t", Scalar::u16},
    {"char32_t", Scalar::u32},
    {"std::byte", Scalar::u8},
    {"c10::Half", Scalar::f16},
    {"c10::BFloat16", Scalar::bf16},
    {"c10::Float8_e4m3fn", Scalar::f8e4m3},
    {"c10::Float8_e5m2", Scalar::f8e5m2},
    {"dim3", Scalar::u32, 3},
    {"__half2", Scalar::f16, 2},
    {"__nv_bfloat162", Scalar::bf16, 2},
    {"__nv_fp8x2_e4m3", Scalar::f8e4m3, 2},
    {"__nv_fp8x4_e4m3", Scalar::f8e4m3, 4},
    {"__nv_fp8x2_e5m2", Scalar::f8e5m2, 2},
    {"__nv_fp8x4_e5m2", Scalar::f8e5m2, 4},
});

Type vector_of(Scalar scalar, std::size_t components) {
  return {.kind = TypeKind::aggregate, .scalar = scalar, .element_size = components * size_of(scalar)};
}

bool remove_suffix(std::string_view& text, std::string_view suffix) noexcept {
  if (!text.ends_with(suffix)) return false;
  text = trim(text.substr(0, text.size() - suffix.size()));
  return true;
}

bool remove_prefix(std::string_view& text, std::string_view prefix) noexcept {
  if (!text.starts_with(prefix)) return false;
  text = trim(text.substr(prefix.size()));
  return true;
}

/// Describes a type that has no qualifiers, pointers or dimensions.
Type describe_base(std::string_view name) {
  if (const ScalarType* type = find_scalar_type(&ScalarType::cxx, name)) {
    return {.kind = TypeKind::scalar, .scalar = type->scalar};
  }
  for (const NumericType& numeric : other_numeric_types) {
    if (numeric.name != name) continue;
    if (numeric.components == 1) return {.kind = TypeKind::scalar, .scalar = numeric.scalar};
    return vector_of(numeric.scalar, numeric.components);
  }

  // CUDA 13 names the alignment of its 32-byte vectors: `double4_16a`.
  std::string_view vector = name;
  if (!remove_suffix(vector, "_16a")) remove_suffix(vector, "_32a");
  if (!vector.empty() && vector.back() >= '1' && vector.back() <= '4') {
    const auto components = static_cast<std::size_t>(vector.back() - '0');
    vector.remove_suffix(1);
    if (vector.ends_with("longlong")) vector.remove_suffix(4);  // `longlong2` holds the same numbers as `long2`.
    if (const ScalarType* type = find_scalar_type(&ScalarType::vector_stem, vector)) {
      return vector_of(type->scalar, components);
    }
  }

  // A member of a template, such as `enable_if<true, int>::type`, may be a typedef of anything.
  const std::vector<std::string_view> scopes = split_outside_brackets(name, "::");
  const bool dependent = name.starts_with("decltype") ||
                         std::any_of(scopes.begin(), scopes.end() - 1, [](auto scope) { return scope.ends_with('>'); });
  const bool unsupported = name.empty() || name == "void" || name == "long double" || name.ends_with("__int128") ||
                           name == "__float128" || name.starts_with("_Float");
  return {.kind = dependent || unsupported ? TypeKind::unknown : TypeKind::aggregate};
}

/// A type's text in the three parts that the demangler writes: "float", " const", "* const*".
struct TypeSpelling {
  std::string_view base{};
  bool is_const = false;
  bool is_volatile = false;
  std::string declarator{};
};

/// Where the first `*`, `&`, `[` or `(` outside the base type stands.
std::size_t declarator_start(std::string_view type) {
  std::size_t start = type.size();
  for (const std::string_view mark : {"*", "&", "[", " ("}) {
    const std::vector<std::string_view> parts = split_outside_brackets(type, mark);
    const bool is_operand = mark == " (" && parts.front() == "decltype";
    if (!is_operand) start = std::min(start, parts.front().size());
  }
  return start;
}

TypeSpelling take_apart(std::string_view type) {
  const std::size_t start = declarator_start(type);
  TypeSpelling spelling{.base = type.substr(0, start), .declarator = std::string(trim(type.substr(start)))};
  while (true) {
    if (remove_suffix(spelling.base, " const") || remove_prefix(spelling.base, "const ")) {
      spelling.is_const = true;
    } else if (remove_suffix(spelling.base, " volatile") || remove_prefix(spelling.base, "volatile ")) {
      spelling.is_volatile = true;
    } else {
      break;
    }
  }
  for (const std::string_view word : {" __restrict__", " __restrict", " restrict"}) {
    std::string& text = spelling.declarator;
    for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at)) text.erase(at, word.size());
  }
  return spelling;
}

/// The number of elements in "[4][2]"; 0 if an extent is missing or the count is too large.
std::size_t element_count(std::string_view dimensions) {
  std::size_t count = 1;
  for (const std::string_view part : split(dimensions, '[')) {
    std::string_view length = trim(part);
    if (!remove_suffix(length, "]")) continue;
    const std::uint64_t extent = parse_integer_literal(length).value_or(0);
    if (extent == 0 || count > UINT32_MAX / extent) return 0;
    count *= extent;
  }
  return count;
}

Type apply_declarator(const Type& base, bool is_const, std::string_view declarator) {
  const std::size_t size = base.kind == TypeKind::scalar ? size_of(base.scalar) : base.element_size;
  const auto drop_qualifiers = [&] {
    remove_suffix(declarator, " volatile");
    return remove_suffix(declarator, " const");
  };
  drop_qualifiers();

  if (declarator.empty()) return base;
  if (declarator.starts_with('[')) return {.kind = TypeKind::aggregate, .scalar = base.scalar, .element_size = size};
  if (remove_suffix(declarator, "&&") || remove_suffix(declarator, "&") || remove_suffix(declarator, "*")) {
    if (declarator.empty()) {
      return {.kind = TypeKind::pointer, .scalar = base.scalar, .element_size = size, .read_only = is_const};
    }
    return {.kind = TypeKind::pointer, .element_size = sizeof(void*), .read_only = drop_qualifiers()};
  }
  if (remove_prefix(declarator, "(*) [") || remove_prefix(declarator, "(&) [")) {
    return {.kind = TypeKind::pointer,
            .scalar = base.scalar,
            .element_size = size * element_count(declarator),
            .read_only = is_const};
  }
  if (declarator.starts_with('*') && declarator.ends_with(']') && !contains(declarator, "(")) {
    return {.kind = TypeKind::aggregate, .element_size = sizeof(void*)};
  }
  // What is left is a pointer to a function, or an array of them, or a pointer to a member function.
  const std::string_view inner = declarator.substr(std::min(declarator.find('('), declarator.size()));
  if (!inner.starts_with("(*") && !inner.starts_with("(&")) return {};
  if (!contains(inner.substr(0, inner.find(')')), "[")) return {.kind = TypeKind::pointer};
  return {.kind = TypeKind::aggregate, .element_size = sizeof(void*)};
}

}  // namespace

Type describe_type(std::string_view demangled) {
  const std::string text = without_hidden_scopes(trim(demangled));
  const auto [base, is_const, is_volatile, declarator] = take_apart(text);
  // `int Span::*` is an offset, not an address.
  Type type = base.ends_with("::") ? Type() : apply_declarator(describe_base(base), is_const, declarator);
  type.name.append(is_const ? "const " : "").append(is_volatile ? "volatile " : "").append(base);
  type.name.append(declarator.starts_with('(') ? " " : "").append(declarator);
  return type;
}

}  // namespace cukload::detail
