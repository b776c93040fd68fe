#include "attach/hook.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace cukload::attach {
namespace {

struct HookSlot {
  std::atomic<MachineWord> real = 0;
  std::atomic<CallHandler> handler = nullptr;
};

constexpr std::size_t hook_count = 160;
constinit std::array<HookSlot, hook_count> hook_slots;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

template <std::size_t Index, class... Words>
int wrapper(Words... words) {
  const HookSlot& slot = std::get<Index>(hook_slots);
  return slot.handler.load()({.real = std::bit_cast<AnyFunction>(slot.real.load()),
                              .arguments = {words...},
                              .caller = __builtin_return_address(0)});
}

constexpr auto wrappers = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return std::array<AnyFunction, hook_count>{static_cast<AnyFunction>(&wrapper<Index>)...};
}(std::make_index_sequence<hook_count>());

}  // namespace

MachineWord wrapped(MachineWord real, CallHandler handler) noexcept {
  real = unwrapped(real);
  for (std::size_t i = 0; i < hook_count; ++i) {
    HookSlot& slot = hook_slots.at(i);
    MachineWord known = 0;
    if (!slot.real.compare_exchange_strong(known, real) && known != real) continue;
    slot.handler = handler;
    return std::bit_cast<MachineWord>(wrappers.at(i));
  }
  return real;
}

MachineWord unwrapped(MachineWord address) noexcept {
  const auto index =
      static_cast<std::size_t>(std::ranges::find(wrappers, std::bit_cast<AnyFunction>(address)) - wrappers.begin());
  return index < hook_count ? hook_slots.at(index).real.load() : address;
}

}  // namespace cukload::attach
