#include <cukload/warm_up.hpp>

#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

namespace cukload {

std::string_view to_string(WarmUpStep step) noexcept {
  switch (step) {
    case WarmUpStep::code: return "code";
    case WarmUpStep::printf_buffer: return "printf_buffer";
    case WarmUpStep::heap: return "heap";
    case WarmUpStep::stack: return "stack";
    case WarmUpStep::queue: return "queue";
  }
  return "unknown";
}

bool WarmUp::has(WarmUpStep step) const noexcept {
  return std::ranges::find(steps, step, &WarmUpCost::step) != steps.end();
}

double WarmUp::ms() const noexcept {
  double total = 0;
  for (const WarmUpCost& cost : steps) total += cost.ms;
  return total;
}

std::size_t WarmUp::reserved_bytes() const noexcept {
  std::size_t total = 0;
  for (const WarmUpCost& cost : steps) total += cost.reserved_bytes;
  return total;
}

std::string to_string(const WarmUp& warm_up) {
  if (warm_up.steps.empty()) return "  already warm\n";
  std::string text;
  for (const WarmUpCost& cost : warm_up.steps) {
    text += fmt::format("  {:<13}{:>9.3f} ms", to_string(cost.step), cost.ms);
    if (cost.limit_bytes != 0) {
      text +=
          fmt::format("  {}{}", detail::byte_size(cost.limit_bytes), cost.step == WarmUpStep::stack ? " a thread" : "");
    }
    if (cost.reserved_bytes != 0) text += fmt::format("  ({} reserved)", detail::byte_size(cost.reserved_bytes));
    text += '\n';
  }
  return text;
}

std::ostream& operator<<(std::ostream& out, const WarmUp& warm_up) { return out << to_string(warm_up); }

}  // namespace cukload
