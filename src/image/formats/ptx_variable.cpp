#include "image/formats/ptx_variable.hpp"

#include "image/arguments/scalar_types.hpp"
#include "image/names/cxx_type.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <bit>
#include <optional>

namespace cukload::detail {
namespace {

/// Far past any GPU's memory, and small enough that sums of sizes don't wrap.
constexpr std::uint64_t largest_variable = std::uint64_t{1} << 40U;

/// The type that a directive such as `.u32` names, as a variable with no name; nothing for any other directive.
std::optional<PtxVariable> fundamental(std::string_view directive) {
  if (const ScalarType* type = find_scalar_type(&ScalarType::ptx, directive)) {
    return PtxVariable{.type = describe_type(type->cxx), .size = type->size};
  }
  if (directive == ".f16x2") return PtxVariable{.type = describe_type("__half2"), .size = 4};
  if (directive == ".bf16x2") return PtxVariable{.type = describe_type("__nv_bfloat162"), .size = 4};
  if (directive == ".pred") return PtxVariable{.size = 1};
  if (directive == ".texref" || directive == ".samplerref" || directive == ".surfref") {
    return PtxVariable{.size = 8, .is_named_memory = false};
  }
  const char family = directive[1];
  const std::uint64_t bits = parse_integer_literal(directive.substr(2)).value_or(0);
  if (bits < 8 || bits > 128 || !std::has_single_bit(bits)) return std::nullopt;
  if (family == 'u' || family == 's') return PtxVariable{.type = {.kind = TypeKind::integer}, .size = bits / 8};
  if (family == 'b') return PtxVariable{.size = bits / 8, .is_bare_bits = true};
  return std::nullopt;
}

/// The type of an array or vector of `element`. nvcc writes every struct as an array of bytes, which tells nothing.
Type sequence_of(const PtxVariable& element) {
  if (element.type.kind == TypeKind::unknown || element.size == 1) return {};
  return {.kind = TypeKind::aggregate, .scalar = element.type.scalar, .element_size = element.size};
}

std::size_t read_alignment(PtxLexer& lexer) {
  const std::uint64_t alignment = parse_integer_literal(lexer.peek().text).value_or(0);
  if (!std::has_single_bit(alignment) || alignment > largest_variable) lexer.fail_expecting("a power of two");
  lexer.take();
  return alignment;
}

/// Reads the parenthesis after `.attribute`, and says whether it holds `.managed`.
bool read_attribute_list(PtxLexer& lexer) {
  bool managed = false;
  lexer.expect("(");
  while (!lexer.accept(")")) {
    managed = managed || lexer.peek().text == ".managed";
    lexer.skip_item();
  }
  return managed;
}

/// Reads the directives between a state space and a name.
PtxVariable read_element(PtxLexer& lexer) {
  std::optional<PtxVariable> element;
  std::size_t alignment = 1;
  std::size_t lanes = 1;
  bool pointer = false;
  bool managed = false;
  while (lexer.peek().kind == PtxToken::Kind::directive) {
    const std::string_view directive = lexer.take().text;
    if (directive == ".align") {
      // After `.ptr`, `.align` gives the alignment of the memory pointed to.
      if (const std::size_t bytes = read_alignment(lexer); !pointer) alignment = bytes;
    } else if (directive == ".ptr") {
      pointer = true;
    } else if (directive == ".attribute") {
      managed = read_attribute_list(lexer);
    } else if (directive == ".v2" || directive == ".v4" || directive == ".v8") {
      lanes = static_cast<std::size_t>(directive[2] - '0');
    } else if (auto type = fundamental(directive)) {
      element = std::move(type);
    }
  }
  if (!element) lexer.fail_expecting("a type such as .u32");

  element->size *= lanes;
  if (lanes > 1) element->type = sequence_of(*element);
  // A pointer to shared memory may have 32 bits, and then can't hold an address from the host.
  if (pointer && element->size == 8) element->type = {.kind = TypeKind::pointer};
  element->alignment = std::max(alignment, element->size);
  element->managed = managed;
  return *element;
}

/// Skips an initialiser, and returns the number of items in its outermost braces.
std::uint64_t skip_initialiser(PtxLexer& lexer) {
  if (!lexer.accept("{")) {
    while (lexer.peek().text != "," && lexer.peek().text != ";") lexer.skip_item();
    return 1;
  }
  std::uint64_t items = lexer.peek().text == "}" ? 0 : 1;
  while (!lexer.accept("}")) {
    if (lexer.peek().text == ",") ++items;
    lexer.skip_item();
  }
  return items;
}

/// Reads a name with its dimensions and initialiser.
PtxVariable read_declarator(PtxLexer& lexer, const PtxVariable& element) {
  PtxVariable variable = element;
  variable.name = lexer.expect(PtxToken::Kind::name, "a name");
  const auto repeat = [&](std::uint64_t count) {
    if (count != 0 && variable.size > largest_variable / count) lexer.fail_expecting("an array of at most 1 TiB");
    variable.size *= count;
  };
  if (lexer.accept("<")) {
    repeat(lexer.expect_integer("a count of variables"));
    lexer.expect(">");
    variable.is_named_memory = false;
  }
  bool open_ended = false;
  while (lexer.accept("[")) {
    variable.type = sequence_of(element);
    if (lexer.peek().text == "]") {
      open_ended = true;
    } else {
      repeat(lexer.expect_integer("an array's length"));
    }
    lexer.expect("]");
    variable.is_bare_bits = variable.is_bare_bits && variable.size == 2;  // As nvcc writes a `__half`.
  }
  const std::uint64_t items = lexer.accept("=") ? skip_initialiser(lexer) : 0;
  if (open_ended) repeat(items);
  return variable;
}

}  // namespace

PtxVariable read_ptx_parameter(PtxLexer& lexer) {
  const PtxVariable element = read_element(lexer);
  return read_declarator(lexer, element);
}

std::vector<PtxVariable> read_ptx_variables(PtxLexer& lexer) {
  const PtxVariable element = read_element(lexer);
  std::vector<PtxVariable> variables{read_declarator(lexer, element)};
  while (lexer.accept(",")) variables.push_back(read_declarator(lexer, element));
  lexer.expect(";");
  return variables;
}

}  // namespace cukload::detail
