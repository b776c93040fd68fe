#pragma once

#include <cukload/costs.hpp>
#include <cukload/device_info.hpp>
#include <cukload/error.hpp>
#include <cukload/origin.hpp>
#include <cukload/signature.hpp>

#include "image/arguments/scalar.hpp"

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cukload::cli {

/// A JSON value to build and print. nlohmann/json does the work, and is compiled in one file only.
class Json {
public:
  Json();  ///< null
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  /// Infinities and NaN become the strings "inf", "-inf" and "nan".
  Json(detail::Number number);
  template <class T>
    requires std::is_arithmetic_v<T>
  Json(T value) : Json(number_of(value)) {}

  Json(const Dim3& extents);
  Json(const Costs& costs);
  Json(const DeviceInfo& device);
  Json(const KernelInfo& kernel);
  Json(const GlobalInfo& global);
  Json(const Parameter& param);
  Json(const Error& error);

  template <class T>
  Json(const std::vector<T>& items) : Json(array()) {
    for (const T& item : items) push(item);
  }
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

  Json(Json&& other) noexcept;
  Json& operator=(Json&& other) noexcept;
  Json(const Json& other);
  Json& operator=(const Json&) = delete;
  ~Json();

  [[nodiscard]] static Json array();
  /// An array with what `convert` makes of each item.
  template <class Items, class Convert>
  [[nodiscard]] static Json array_of(const Items& items, const Convert& convert) {
    Json json = array();
    for (const auto& item : items) json.push(convert(item));
    return json;
  }
  /// The reverse of `compact`.
  [[nodiscard]] static Json parse(std::string_view text);
  /// The object that a verb prints, holding only "format" so far.
  [[nodiscard]] static Json document();

  Json& set(std::string_view key, Json value);
  /// Sets "compiler", "cache", "notes" and, if there is one, "cache_reason".
  Json& set_origin(const Origin& origin);
  Json& push(Json value);

  /// The value on one line, in ASCII.
  [[nodiscard]] std::string compact() const;

  /// For an object too large to hold: prints its keys so far, and opens an array. Those keys can't be set again.
  void begin_array(std::string_view key);
  /// Prints the next item of that array.
  void print_item(const Json& item, bool on_one_line);

  /// Writes the value, or what is left of it, and a line end to standard output.
  void print() const;

private:
  template <class T>
  static detail::Number number_of(T value) {
    if constexpr (std::is_same_v<T, bool>) return {.type = Scalar::boolean, .bits = value ? 1U : 0U};
    if constexpr (std::is_floating_point_v<T>) return detail::Number::of(static_cast<double>(value));
    return detail::Number::of(static_cast<std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>(value));
  }

  enum class Printed : std::uint8_t { nothing, bracket, item };

  /// The text that closes the open array, if there is one, and goes on with the keys that haven't been printed.
  [[nodiscard]] std::string unprinted_keys() const;

  std::unique_ptr<nlohmann::ordered_json> value_;
  Printed last_printed_ = Printed::nothing;
};

}  // namespace cukload::cli
