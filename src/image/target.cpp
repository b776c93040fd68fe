#include "image/target.hpp"

#include "image/architectures.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace cukload::detail {

std::optional<Target> try_parse_target(std::string_view text) noexcept {
  Target target{.is_ptx = text.starts_with("compute_")};
  if (!target.is_ptx && !text.starts_with("sm_")) return std::nullopt;
  text.remove_prefix(text.find('_') + 1);
  if (text.ends_with('a') || text.ends_with('f')) {
    target.variant = static_cast<Target::Variant>(text.back());
    text.remove_suffix(1);
  }
  target.number = whole_number<int>(text).value_or(0);
  if (target.number < 10 || target.number > 9999) return std::nullopt;
  return target;
}

Target parse_target(std::string_view text) {
  if (const auto target = try_parse_target(text)) return *target;
  fail(ErrorCode::bad_option, "'{}' is not a GPU architecture; write it as sm_90, sm_90a or compute_90", text);
}

std::string to_string(const Target& target) {
  std::string text = (target.is_ptx ? "compute_" : "sm_") + std::to_string(target.number);
  if (target.variant != Target::Variant::plain) text += static_cast<char>(target.variant);
  return text;
}

bool is_tegra(int number) noexcept {
  const Architecture* const known = find_architecture(number);
  return known != nullptr && known->is_tegra;
}

bool runs_on(const Target& code, int gpu) noexcept {
  if (code.number >= gpu || code.variant == Target::Variant::specific) return code.number == gpu;
  if (code.is_ptx && code.variant == Target::Variant::plain) return true;
  return code.number / 10 == gpu / 10 && !is_tegra(code.number) && !is_tegra(gpu);
}

}  // namespace cukload::detail
