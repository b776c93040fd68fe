#include "job/check/tolerances.hpp"

#include "support/fail.hpp"

#include <algorithm>

namespace cukload::job {

ToleranceRule default_tolerance(Scalar type) noexcept {
  // The narrow types are summed in f32 and rounded once, so they get two steps of their own spacing, and fp8 one.
  // `atol` is a narrow type's smallest step, and a wide one's smallest number that no mode flushes to zero.
  const auto rule = [](double rtol, double share, double atol) {
    return ToleranceRule{.rtol = rtol, .atol = atol, .share = share, .is_default = true};
  };
  switch (type) {
    case Scalar::f64: return rule(1e-9, 1e-9, 0x1p-1022);
    case Scalar::f32: return rule(1e-4, 1e-4, 0x1p-126);
    case Scalar::f16: return rule(2e-3, 2e-3, 0x1p-24);
    case Scalar::bf16: return rule(1.6e-2, 1.6e-2, 0x1p-126);
    case Scalar::f8e4m3: return rule(0.125, 1.6e-2, 0x1p-9);
    case Scalar::f8e5m2: return rule(0.25, 1.6e-2, 0x1p-16);
    default: return rule(0, 0, 0);
  }
}

void Tolerances::Setting::add(std::string_view option, std::span<const ToleranceSpec> tolerances,
                              const Resolve& resolve) {
  if (std::ranges::count(tolerances, "", &ToleranceSpec::name) != 0) by_name.clear();
  for (const ToleranceSpec& tolerance : tolerances) {
    if (tolerance.name.empty()) {
      for_all = tolerance.value;
      continue;
    }
    try {
      by_name[resolve(tolerance.name)] = tolerance.value;
    } catch (const Error& error) {
      detail::fail(ErrorCode::bad_option, "can't use {} '{}': {}", option, tolerance.text, error.what());
    }
  }
}

std::optional<double> Tolerances::Setting::of(std::string_view name) const {
  const auto found = by_name.find(name);
  return found != by_name.end() ? found->second : for_all;
}

void Tolerances::add(const CheckSpec& checks, const Resolve& resolve) {
  rtol_.add("--rtol", checks.rtols, resolve);
  atol_.add("--atol", checks.atols, resolve);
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

}  // namespace cukload::job
