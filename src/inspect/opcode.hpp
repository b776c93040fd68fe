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
  AccessSpace space = AccessSpace::none;  ///< Of a load, a store or an atomic.
  int bits = 0;                           ///< What a load, a store or an asynchronous copy moves for each thread.
  std::string_view detail{};              ///< "f64", "shuffle" and the like. It is static text, and may be empty.
  bool is_double = false;                 ///< It computes in double precision, or converts to or from it.
};

/// Takes an opcode with its modifiers: "LDG.E.128". One that isn't known is `other`.
[[nodiscard]] OpcodeClass classify(std::string_view opcode);

/// "LDG" of "LDG.E.128".
[[nodiscard]] constexpr std::string_view mnemonic(std::string_view opcode) noexcept {
  return opcode.substr(0, opcode.find('.'));
}

[[nodiscard]] bool has_modifier(std::string_view opcode, std::string_view modifier) noexcept;

/// As `MixEntry` spells them.
[[nodiscard]] std::string_view to_string(OpcodeGroup group) noexcept;
[[nodiscard]] std::string_view to_string(AccessSpace space) noexcept;

}  // namespace cukload::detail
