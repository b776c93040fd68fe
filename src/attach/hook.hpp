#pragma once

// Standing between a program and a function of the driver's or a compiler's.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace cukload::attach {

using MachineWord = std::uintptr_t;

/// Every hooked function takes only integers and pointers, and at most this many. On x86-64 and AArch64, each has a
/// register or stack slot of its own, and spare ones do no harm. One wrapper therefore fits every version of each.
using CallArguments = std::array<MachineWord, 11>;
using AnyFunction = int (*)(MachineWord, MachineWord, MachineWord, MachineWord, MachineWord, MachineWord, MachineWord,
                            MachineWord, MachineWord, MachineWord, MachineWord);

/// A call of the program's, on its way to the real function.
struct HookedCall {
  AnyFunction real;
  CallArguments arguments;
  void* caller;

  [[nodiscard]] int forward() const { return std::apply(real, arguments); }

  template <class T>
  [[nodiscard]] T as(std::size_t index) const {
    if constexpr (std::is_pointer_v<T>) {
      return std::bit_cast<T>(arguments.at(index));
    } else {
      return static_cast<T>(arguments.at(index));
    }
  }

  /// The handle that the call has stored through its first argument.
  [[nodiscard]] MachineWord result() const { return *as<const MachineWord*>(0); }
};

using CallHandler = int (*)(const HookedCall& call);

/// The handler for a function with this name, whatever its version. Null if it needs none.
[[nodiscard]] CallHandler handler_for(std::string_view name) noexcept;

/// A function that passes calls of `real` to `handler`.
[[nodiscard]] MachineWord wrapped(MachineWord real, CallHandler handler) noexcept;
/// The reverse. Any other address is returned as it is.
[[nodiscard]] MachineWord unwrapped(MachineWord address) noexcept;

}  // namespace cukload::attach
