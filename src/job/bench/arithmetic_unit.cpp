#include "job/bench/arithmetic_unit.hpp"

#include <cukload/error.hpp>
#include <cukload/listing.hpp>

#include "support/text.hpp"

#include <algorithm>
#include <optional>

namespace cukload::job {
namespace {

using detail::Architecture;
using detail::contains;

std::string_view mnemonic_of(const SassInstruction& instruction) {
  return std::string_view(instruction.opcode).substr(0, instruction.opcode.find('.'));
}

/// The letter before MMA, or before a warpgroup's GMMA, names the inputs' type.
std::optional<ArithmeticUnit> tensor_unit(const SassInstruction& instruction, const Architecture& gpu) {
  std::string_view name = mnemonic_of(instruction);
  if (!name.ends_with("MMA")) return std::nullopt;
  if (name.starts_with("UTC")) name.remove_prefix(3);
  const std::string& opcode = instruction.opcode;
  const double lanes = gpu.tensor_fp16_lanes * (contains(opcode, ".SP") ? 2.0 : 1.0);
  switch (name.front()) {
    case 'D': return ArithmeticUnit{"FP64 tensor", static_cast<double>(gpu.tensor_fp64_lanes)};
    case 'Q': return ArithmeticUnit{"FP8 tensor", 2 * lanes};
    case 'O': return ArithmeticUnit{"FP4 tensor", 4 * lanes};
    case 'I':
      return contains(opcode, ".S4") || contains(opcode, ".U4") ? ArithmeticUnit{"INT4 tensor"}
                                                                : ArithmeticUnit{"INT8 tensor", 2 * lanes};
    case 'H':
      if (contains(opcode, "TF32")) return ArithmeticUnit{"TF32 tensor", lanes / 2};
      return ArithmeticUnit{contains(opcode, "BF16") ? "BF16 tensor" : "FP16 tensor", lanes};
    default: return ArithmeticUnit{"tensor"};
  }
}

/// The assembler also uses the half instructions to convert a number, and to make a constant.
std::ptrdiff_t count_arithmetic(const SassListing& code, char precision) {
  return std::ranges::count_if(code.instructions, [&](const SassInstruction& instruction) {
    const std::string_view name = mnemonic_of(instruction);
    const std::string_view operation = name.substr(1, 3);
    return name.starts_with(precision) && (operation == "FMA" || operation == "ADD" || operation == "MUL") &&
           !contains(instruction.opcode, "2.F32") && !contains(instruction.operands, "-RZ, RZ");
  });
}

}  // namespace

ArithmeticUnit arithmetic_unit(const Job& job, const Architecture& gpu) {
  SassListing code;
  try {
    for (const Launch& launch : job.launches) {
      std::ranges::move(disassemble(launch.image, {.kernels = {launch.kernel->symbol}}).at(0).instructions,
                        std::back_inserter(code.instructions));
    }
  } catch (const Error&) {
    return {};
  }
  std::optional<ArithmeticUnit> fastest;
  for (const SassInstruction& instruction : code.instructions) {
    const std::optional<ArithmeticUnit> unit = tensor_unit(instruction, gpu);
    if (unit && (!fastest || unit->lanes > fastest->lanes)) fastest = unit;
  }
  if (fastest) return *fastest;

  const std::ptrdiff_t singles = count_arithmetic(code, 'F');
  const std::ptrdiff_t doubles = count_arithmetic(code, 'D');
  const std::ptrdiff_t halves = count_arithmetic(code, 'H');
  if (halves > std::max(singles, doubles)) return {"FP16", static_cast<double>(gpu.fp16_lanes)};
  const auto holds_doubles = [](const PlannedBuffer& buffer) { return buffer.data.type() == Scalar::f64; };
  const bool is_double = singles != doubles ? doubles > singles : std::ranges::any_of(job.buffers, holds_doubles);
  return is_double ? ArithmeticUnit{"FP64", static_cast<double>(gpu.fp64_lanes)}
                   : ArithmeticUnit{"FP32", static_cast<double>(gpu.fp32_lanes)};
}

}  // namespace cukload::job
