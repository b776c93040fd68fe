#pragma once

#include <cukload/export.hpp>
#include <cukload/timing.hpp>

#include <concepts>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cukload {

/// A macro's value: an integer, or any text such as "float".
struct TuningValue {
  TuningValue(std::integral auto number) : text(std::to_string(number)) {}
  TuningValue(std::string value) : text(std::move(value)) {}
  TuningValue(const char* value) : text(value) {}

  std::string text;
};

/// A name to vary: `{"TILE", {8, 16, 32}}`.
struct TuningParameter {
  std::string name{};
  std::vector<TuningValue> values{};
};

/// One value for each parameter.
struct CUKLOAD_API Variant {
  std::vector<std::pair<std::string, std::string>> values{};  ///< Names and values, in the parameters' order.

  /// Throws `not_found`, or `bad_argument` if the value isn't an `int`.
  [[nodiscard]] int operator[](std::string_view name) const;
  /// Throws `not_found`.
  [[nodiscard]] const std::string& text(std::string_view name) const;
  /// "TILE=16 UNROLL=4".
  [[nodiscard]] std::string label() const;
};

/// New values are only ever appended.
enum class VariantStatus { ok, wrong, faulted, timed_out, compile_failed, cannot_launch };

/// The enumerator's own spelling.
[[nodiscard]] CUKLOAD_API std::string_view to_string(VariantStatus status) noexcept;

/// What became of a variant. Fields are only ever appended.
struct VariantResult {
  Variant variant{};
  VariantStatus status = VariantStatus::ok;
  std::string reason{};   ///< Set unless the status is `ok`.
  Distribution us{};      ///< Set if the status is `ok`.
  bool retimed = false;   ///< Whether `us` is from timing the leaders again.
  int max_registers = 0;  ///< The variant's own cap; 0 keeps the problem's cap.
};

}  // namespace cukload
