#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::test {

/// A JSON value, without the parser's slow header. Asking for what isn't there throws, quoting the whole text.
class Json {
public:
  /// Throws unless `text` is exactly one value, in valid UTF-8.
  explicit Json(const std::string& text);

  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] Json operator[](std::string_view key) const;
  [[nodiscard]] Json at(std::size_t index) const;
  [[nodiscard]] std::vector<Json> items() const;
  /// The item of an array whose `name` is that.
  [[nodiscard]] Json named(std::string_view name) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;
  /// The value as compact JSON: "[0,2.5]", "true", "null". A whole number has no ".0".
  [[nodiscard]] std::string dump() const;

private:
  [[nodiscard]] Json part(const nlohmann::json& value) const;
  void require(bool holds, std::string_view what) const;

  std::shared_ptr<const nlohmann::json> root_;
  const nlohmann::json* value_;
};

}  // namespace cukload::test
