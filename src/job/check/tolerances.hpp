#pragma once

#include "job/check/compare.hpp"
#include "job/spec/check_spec.hpp"

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cukload::job {

/// Exact for integers. For a floating type it allows for sums that are taken in another order.
[[nodiscard]] ToleranceRule default_tolerance(Scalar type) noexcept;

/// What `--rtol` and `--atol` say, over the defaults for each type.
class Tolerances {
public:
  /// Maps any name or alias of a buffer or global to the name that checks use. Throws for an unknown name.
  using Resolve = std::function<std::string(std::string_view)>;

  /// A tolerance with a name wins over one for every buffer, and a later call overrides an earlier one. Throws
  /// `bad_option` for an unknown name.
  void add(const CheckSpec& checks, const Resolve& resolve);

  /// Where the reference has another type, the less precise of the two limits how close they can be.
  [[nodiscard]] ToleranceRule of(std::string_view name, Scalar type, Scalar other = Scalar::none) const;

private:
  struct Setting {
    std::optional<double> for_all{};
    std::map<std::string, double, std::less<>> by_name{};

    void add(std::string_view option, std::span<const ToleranceSpec> tolerances, const Resolve& resolve);
    [[nodiscard]] std::optional<double> of(std::string_view name) const;
  };

  Setting rtol_;
  Setting atol_;
};

}  // namespace cukload::job
