#include "image/formats/ptx_floats.hpp"

#include "image/arguments/scalar.hpp"
#include "image/arguments/scalar_types.hpp"
#include "image/names/cxx_type.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <vector>

namespace cukload::detail {
namespace {

/// Any use other than as a single float.
constexpr std::string_view other_use = "other";

struct PtxInstruction {
  std::string_view opcode{};
  std::string_view use{};                     ///< The C++ type of the sources. Empty if only bits are moved.
  std::vector<std::string_view> results{};    ///< The names in its first operand, unless that operand is an address.
  std::vector<std::string_view> sources{};    ///< The names in the other operands.
  std::vector<std::string_view> addresses{};  ///< The names in brackets.
};

/// The last type among an instruction's modifiers is that of its sources.
void read_modifier(std::string_view modifier, PtxInstruction& instruction) {
  if (const ScalarType* type = find_scalar_type(&ScalarType::ptx, modifier == ".f32x2" ? ".f32" : modifier)) {
    instruction.use = type->cxx;
  } else if (modifier.ends_with("x2") ||
             (modifier.size() > 2 && is_digit(modifier[2]) && contains("su", modifier.substr(1, 1)))) {
    instruction.use = other_use;
  }
}

void read_operands(PtxLexer& lexer, PtxInstruction& instruction) {
  auto* names = &instruction.results;
  bool is_in_address = false;
  for (int depth = 0; lexer.peek().kind != PtxToken::Kind::end && (depth > 0 || lexer.peek().text != "}");) {
    const PtxToken token = lexer.take();
    if (token.text == ";") break;
    depth += int{token.text == "{"} - int{token.text == "}"};
    is_in_address = token.text == "[" || (is_in_address && token.text != "]");
    if (token.text == "," && depth == 0) names = &instruction.sources;
    if (token.kind == PtxToken::Kind::name) (is_in_address ? instruction.addresses : *names).push_back(token.text);
  }
}

/// Reads through a semicolon. A brace that opens or closes a scope is an instruction of its own.
PtxInstruction read_instruction(PtxLexer& lexer) {
  PtxInstruction instruction;
  const PtxToken first = lexer.take();
  if (first.kind == PtxToken::Kind::name && lexer.accept(":")) return instruction;
  instruction.opcode = first.text;
  // A declaration or a `.loc` may end without a semicolon, so it is passed over a token at a time.
  if (first.text == "@") lexer.accept("!");
  if (first.text == "@" && lexer.peek().kind == PtxToken::Kind::name) lexer.take();
  const bool has_modifier =
      lexer.peek().kind == PtxToken::Kind::directive && lexer.peek().text.data() == std::to_address(first.text.end());
  if (first.kind != PtxToken::Kind::name || !has_modifier) return instruction;
  while (lexer.peek().kind == PtxToken::Kind::directive) {
    read_modifier(lexer.take().text, instruction);
    // As in `ld.param::entry.f32`.
    while (lexer.accept(":")) {
      if (lexer.peek().kind == PtxToken::Kind::name) lexer.take();
    }
  }
  read_operands(lexer, instruction);
  // nvcc loads any bits as unsigned.
  if (instruction.opcode == "ld" && instruction.use == other_use) instruction.use = {};
  // The registers of an mma hold packed numbers, whose type isn't the instruction's last modifier.
  if (contains(instruction.opcode, "mma")) instruction.use = other_use;
  return instruction;
}

/// Follows parameters from their loads, through copies, to their uses.
class ParameterUseTracker {
public:
  explicit ParameterUseTracker(std::span<const std::string_view> names) : uses_(names.size()) {
    for (std::size_t index = 0; index < names.size(); ++index) params_.emplace(names[index], index);
  }

  void follow(const PtxInstruction& instruction) {
    std::vector<std::size_t> read;
    for (const std::string_view name : instruction.addresses) {
      if (const auto param = params_.find(name); param != params_.end()) read.push_back(param->second);
      if (const auto held = registers_.find(name); held != registers_.end()) uses_[held->second].insert(other_use);
    }
    for (const std::string_view name : instruction.sources) {
      if (const auto held = registers_.find(name); held != registers_.end()) read.push_back(held->second);
    }
    for (const std::size_t param : read) {
      if (!instruction.use.empty()) uses_[param].insert(instruction.use);
    }
    const bool copies = instruction.opcode == "ld" || instruction.opcode == "mov" || instruction.opcode == "selp";
    for (const std::string_view name : instruction.results) {
      registers_.erase(name);
      if (copies && !read.empty()) registers_.emplace(name, read.front());
    }
  }

  /// The type that all uses of the parameter agree on. Empty if they differ, or if there is no use.
  [[nodiscard]] std::string_view only_use(std::size_t param) const {
    return uses_[param].size() == 1 ? *uses_[param].begin() : std::string_view();
  }

private:
  std::unordered_map<std::string_view, std::size_t> params_;
  std::unordered_map<std::string_view, std::size_t> registers_;
  std::vector<std::set<std::string_view>> uses_;
};

bool is_untyped(const Parameter& param) { return param.type.kind == TypeKind::unknown; }

}  // namespace

void find_floats(PtxLexer body, std::span<const std::string_view> names, std::span<Parameter> params) {
  std::vector<std::size_t> open;
  for (std::size_t index = 0; index < std::min(names.size(), params.size()); ++index) {
    if (!names[index].empty() && is_untyped(params[index])) open.push_back(index);
  }
  if (open.empty()) return;

  ParameterUseTracker tracker(names);
  for (int depth = 1; depth > 0 && body.peek().kind != PtxToken::Kind::end;) {
    const PtxInstruction instruction = read_instruction(body);
    depth += int{instruction.opcode == "{"} - int{instruction.opcode == "}"};
    tracker.follow(instruction);
  }
  for (const std::size_t index : open) {
    const std::string_view use = tracker.only_use(index);
    if (use.empty() || use == other_use) continue;
    if (Type type = describe_type(use); size_of(type.scalar) == params[index].size)
      params[index].type = std::move(type);
  }
}

void adopt_floats(KernelInfo& kernel, const KernelInfo& typed) {
  if (!std::ranges::equal(kernel.params, typed.params, {}, &Parameter::size, &Parameter::size)) return;
  for (std::size_t index = 0; index < kernel.params.size(); ++index) {
    const Type& type = typed.params[index].type;
    if (is_untyped(kernel.params[index]) && type.kind == TypeKind::scalar && is_floating(type.scalar))
      kernel.params[index].type = type;
  }
}

}  // namespace cukload::detail
