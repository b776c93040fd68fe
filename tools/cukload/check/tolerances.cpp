#include "check/tolerances.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"
#include "values/number.hpp"

#include <algorithm>
#include <cmath>

namespace cukload::cli {

void Tolerances::Setting::add(std::string_view option, std::string_view text, const Resolve& resolve) {
  const std::size_t equals = text.find('=');
  const bool named = equals != std::string_view::npos;
  const auto number = parse_number(named ? text.substr(equals + 1) : text);
  const double value = number && number->type != Scalar::boolean ? detail::to_double(*number) : -1;
  if (equals == 0 || !std::isfinite(value) || value < 0) {
    detail::fail(ErrorCode::bad_option,
                 "can't use {0} '{1}': a tolerance is a finite number that isn't negative; write {0} 1e-3, or {0} "
                 "NAME=1e-3 for one buffer",
                 option, text);
  }
  if (!named) {
    for_all = value;
    return;
  }
  try {
    by_name[resolve(text.substr(0, equals))] = value;
  } catch (const Error& error) {
    detail::fail(ErrorCode::bad_option, "can't use {} '{}': {}", option, text, error.what());
  }
}

std::optional<double> Tolerances::Setting::of(std::string_view name) const {
  const auto found = by_name.find(name);
  return found != by_name.end() ? found->second : for_all;
}

void Tolerances::add(std::span<const std::string> rtols, std::span<const std::string> atols, const Resolve& resolve) {
  const auto add_all = [&](Setting& setting, std::string_view option, std::span<const std::string> texts) {
    if (std::ranges::any_of(texts, [](const std::string& text) { return !detail::contains(text, "="); })) setting = {};
    for (const std::string& text : texts) setting.add(option, text, resolve);
  };
  add_all(rtol_, "--rtol", rtols);
  add_all(atol_, "--atol", atols);
}

ToleranceRule Tolerances::of(std::string_view name, Scalar type, Scalar other) const {
  const ToleranceRule first = default_tolerance(type);
  const ToleranceRule second = default_tolerance(other);
  const std::optional<double> rtol = rtol_.of(name);
  const std::optional<double> atol = atol_.of(name);
  return {.rtol = rtol.value_or(std::max(first.rtol, second.rtol)),
          .atol = atol.value_or(std::max(first.atol, second.atol)),
          .share = atol ? 0 : std::min(std::max(first.share, second.share), rtol.value_or(1)),
          .is_default = !rtol && !atol};
}

}  // namespace cukload::cli
