#include "inspect/advice_code.hpp"

#include "inspect/opcode.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>

namespace cukload::detail {
namespace {

/// The argument from which the toolkit's float trigonometry takes its slow path.
constexpr std::string_view huge_angle = "105615";

template <class Test>
Instructions instructions_where(const Instructions& code, Test test) {
  Instructions found;
  std::ranges::copy_if(code, std::back_inserter(found), [&](const SassInstruction* each) { return test(*each); });
  return found;
}

template <class Test>
bool has_instruction(const Instructions& code, Test test) {
  return std::ranges::any_of(code, [&](const SassInstruction* each) { return test(*each); });
}

bool is_double(const SassInstruction& instruction) { return classify(instruction.opcode).is_double; }

bool is_double_arithmetic(const SassInstruction& instruction) {
  const OpcodeClass opcode = classify(instruction.opcode);
  return opcode.is_double && opcode.group == OpcodeGroup::floating;
}

/// The label that a branch jumps to: "x" for the operand "`(x)".
std::string_view branch_target(const SassInstruction& instruction) {
  const std::string_view operands = instruction.operands;
  const std::size_t open = operands.find("`(");
  if (mnemonic(instruction.opcode) != "BRA" || open == std::string_view::npos) return {};
  return operands.substr(open + 2, operands.find(')', open) - open - 2);
}

/// Marks the instructions in the slow paths of float trigonometry. Such a path ends by scaling a 64-bit integer with
/// three double-precision instructions, and is the innermost stretch around those instructions that a branch skips.
std::vector<bool> in_slow_paths(const std::vector<SassInstruction>& all) {
  std::vector<bool> inside(all.size());
  if (std::ranges::none_of(all, [](const SassInstruction& each) { return contains(each.operands, huge_angle); })) {
    return inside;
  }
  std::map<std::string_view, std::size_t> labels;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (!all[index].label.empty()) labels.emplace(all[index].label, index);
  }
  std::vector<std::pair<std::size_t, std::size_t>> skips;
  for (std::size_t index = 0; index < all.size(); ++index) {
    std::erase_if(skips, [&](const auto& skip) { return skip.second <= index; });
    if (const auto target = labels.find(branch_target(all[index])); target != labels.end()) {
      skips.emplace_back(index, target->second);
    }
    if (all[index].opcode != "I2F.F64.S64" || skips.empty()) continue;
    const auto first = static_cast<std::ptrdiff_t>(skips.back().first);
    const auto last = static_cast<std::ptrdiff_t>(skips.back().second);
    if (std::count_if(all.begin() + first, all.begin() + last, is_double) == 3) {
      std::fill(inside.begin() + first, inside.begin() + last, true);
    }
  }
  return inside;
}

/// The distinct source lines of `code`, in order. Code inlined from another file, such as a toolkit header, gets the
/// line of its call.
std::vector<SourceLine> lines_of(const Instructions& code) {
  std::set<std::pair<std::string, int>> places;
  for (const SassInstruction* each : code) {
    const SourceLine& place = each->source.file == each->call_site.file ? each->source : each->call_site;
    if (place.line > 0) places.emplace(place.file, place.line);
  }
  std::vector<SourceLine> lines;
  lines.reserve(places.size());
  for (const auto& [file, line] : places) lines.push_back({.file = file, .line = line});
  return lines;
}

std::string example(const SassInstruction& instruction) {
  return fmt::format("`{} {}` at {:#06x}", instruction.opcode, instruction.operands, instruction.address);
}

/// Spills, saved registers and printf's arguments all lie at fixed offsets from the stack pointer, R1.
bool has_computed_address(const SassInstruction& instruction) {
  constexpr std::array fixed{"[R1]", "[R1+0x", "[R1+-0x"};
  return std::ranges::none_of(fixed, [&](const char* form) { return contains(instruction.operands, form); });
}

/// A literal is an immediate, or comes from a constant bank or a uniform register.
bool takes_literal(const SassInstruction& instruction) {
  return std::ranges::any_of(split(instruction.operands, ','), [](std::string_view operand) {
    const std::size_t start = operand.find_first_not_of(" +-|");
    if (start == std::string_view::npos) return false;
    operand.remove_prefix(start);
    return is_digit(operand.front()) || operand.starts_with("c[") || operand.starts_with("UR");
  });
}

bool may_move_double(const SassInstruction& instruction) {
  const OpcodeClass opcode = classify(instruction.opcode);
  if (opcode.group == OpcodeGroup::atomic) return has_modifier(instruction.opcode, "F64");
  return opcode.bits >= 64 && !contains(instruction.operands, "c[0x") && mnemonic(instruction.opcode) != "LDL" &&
         mnemonic(instruction.opcode) != "STL";
}

/// Where a parameter's type isn't known, any 64 bits that are loaded or stored may be a double.
bool may_hold_doubles(const KernelInfo& kernel, const Instructions& code) {
  const auto has = [&](Scalar scalar) {
    return std::ranges::any_of(kernel.params, [&](const Parameter& param) { return param.type.scalar == scalar; });
  };
  const bool untyped = kernel.params.empty() || has(Scalar::none);
  return has(Scalar::f64) || (untyped && has_instruction(code, may_move_double));
}

}  // namespace

Instructions user_instructions(const SassListing& sass) {
  const std::vector<bool> slow = in_slow_paths(sass.instructions);
  Instructions code;
  bool in_toolkit = false;
  for (std::size_t index = 0; index < slow.size(); ++index) {
    const SassInstruction& instruction = sass.instructions[index];
    if (instruction.label.starts_with('$')) {
      in_toolkit = contains(instruction.label, "$__internal_") || contains(instruction.label, "$__cuda_");
    }
    if (!in_toolkit && !slow[index]) code.push_back(&instruction);
  }
  return code;
}

std::optional<Advice> spill_advice(const KernelInfo& kernel, const SassListing& sass) {
  Instructions marked;
  for (const SassInstruction& each : sass.instructions) {
    if (each.is_spill) marked.push_back(&each);
  }
  std::vector<std::string> evidence;
  if (kernel.spills && *kernel.spills != Spills{}) {
    evidence.push_back(fmt::format("{} stored and {} loaded by each thread",
                                   counted(kernel.spills->store_bytes, "byte"), grouped(kernel.spills->load_bytes)));
  }
  if (!marked.empty()) {
    evidence.push_back(counted(marked.size(), "spill instruction") + ", such as " + example(*marked.front()));
  }
  if (evidence.empty()) return std::nullopt;

  constexpr int most_registers = 255;
  const int registers = kernel.registers.value_or(most_registers);
  const std::string_view cap = kernel.max_threads > 0 ? "__launch_bounds__" : "any cap such as -maxrregcount";
  return Advice{.kind = AdviceKind::spills,
                .message = fmt::format("Values that don't fit in {} registers spill to local memory. Keep fewer alive "
                                       "at once{}.",
                                       registers, registers < most_registers ? fmt::format(", or loosen {}", cap) : ""),
                .evidence = join(evidence, "; "),
                .lines = lines_of(marked)};
}

std::optional<Advice> local_array_advice(const KernelInfo& kernel, const Instructions& code) {
  const Instructions local = instructions_where(code, [](const SassInstruction& each) {
    return !each.is_spill && (mnemonic(each.opcode) == "LDL" || mnemonic(each.opcode) == "STL");
  });
  const Instructions computed = instructions_where(local, has_computed_address);
  // Local memory that is stored but never loaded isn't an array: it passes values to a callee, such as printf.
  const bool is_read =
      has_instruction(local, [](const SassInstruction& each) { return mnemonic(each.opcode) == "LDL"; });
  if (computed.empty() || !is_read) return std::nullopt;
  return Advice{.kind = AdviceKind::local_array,
                .message =
                    "An array is indexed at run time, so it lives in local memory and not in registers. Index "
                    "it with constants, as in a fully unrolled loop, or move it to shared memory.",
                .evidence = fmt::format("{} with a computed local address, such as {}; {} of stack",
                                        counted(computed.size(), "instruction"), example(*computed.front()),
                                        counted(kernel.local_bytes, "byte")),
                .lines = lines_of(computed)};
}

std::optional<Advice> double_precision_advice(const KernelInfo& kernel, const Instructions& code) {
  // An accidental double starts as a float, is combined with a literal, and ends as a float or in a comparison. A sum
  // that is deliberately kept in double uses no literal, and printf's argument is never narrowed again.
  const Instructions arithmetic = instructions_where(code, is_double_arithmetic);
  const Instructions with_literal = instructions_where(arithmetic, takes_literal);
  const bool widens =
      has_instruction(code, [](const SassInstruction& each) { return each.opcode.starts_with("F2F.F64.F32"); });
  const bool narrows = has_instruction(code, [](const SassInstruction& each) {
    return each.opcode.starts_with("F2F.F32.F64") || mnemonic(each.opcode) == "DSETP";
  });
  if (with_literal.empty() || !widens || !narrows || may_hold_doubles(kernel, code)) return std::nullopt;
  return Advice{.kind = AdviceKind::double_precision,
                .message =
                    "Floats are widened to double precision for arithmetic, which most GPUs do far more slowly. "
                    "If float is enough, write 0.5f for 0.5 and sinf for sin.",
                .evidence = fmt::format("{}, such as {}", counted(arithmetic.size(), "double-precision instruction"),
                                        example(*with_literal.front())),
                .lines = lines_of(with_literal)};
}

}  // namespace cukload::detail
