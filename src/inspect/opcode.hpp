#pragma once

// What sort of work a SASS opcode does, from Turing to Blackwell.

#include <cstdint>
#include <string_view>

namespace cukload::detail {

/// In the order of an instruction mix.
enum class OpcodeGroup : std::uint8_t {
  load,
  store,
  atomic,
  async_copy,
  tma,
  texture,
  floating,
  special_function,
  tensor_core,
  integer,
  conversion,
  move,
  warp,
  barrier,
  branch,
  other,
};

enum class AccessSpace : std::uint8_t { none, global, shared, local, constant, generic, tensor };

struct OpcodeClass {
  OpcodeGroup group = OpcodeGroup::other;
  AccessSpace space = AccessSpace::none;  ///< The memory that a load, store or atomic accesses.
  int bits = 0;                           ///< What a load, a store or an asynchronous copy moves for each thread.
  std::string_view detail{};              ///< "f64", "shuffle" and the like. Static text, which may be empty.
  bool is_double = false;                 ///< The opcode computes in, or converts to or from, double.
};

/// Classifies an opcode with its modifiers, such as "LDG.E.128". An unknown opcode is `other`.
[[nodiscard]] OpcodeClass classify(std::string_view opcode);

/// "LDG" for "LDG.E.128".
[[nodiscard]] constexpr std::string_view mnemonic(std::string_view opcode) noexcept {
  return opcode.substr(0, opcode.find('.'));
}

[[nodiscard]] bool has_modifier(std::string_view opcode, std::string_view modifier) noexcept;

/// The names that `MixEntry` uses.
[[nodiscard]] std::string_view to_string(OpcodeGroup group) noexcept;
[[nodiscard]] std::string_view to_string(AccessSpace space) noexcept;

}  // namespace cukload::detail
