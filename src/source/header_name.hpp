#pragma once

#include "source/macros.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cukload::detail {

struct HeaderName {
  std::string name{};
  bool is_angled = false;

  friend bool operator==(const HeaderName&, const HeaderName&) = default;
};

/// The `"name"` or `<name>` that some text begins with.
[[nodiscard]] std::optional<HeaderName> parse_header_name(std::string_view text);

/// Every `#define` of each name, whatever conditional it stands in.
using Definitions = std::unordered_map<std::string_view, std::vector<Token>>;

/// Every header that an `#include MACRO` can name, under any combination of the macros' definitions. Nothing if there
/// are too many combinations, or if the name depends on one of the compiler's own macros.
[[nodiscard]] std::optional<std::vector<HeaderName>> possible_headers(std::string_view operand,
                                                                      const Definitions& definitions);

}  // namespace cukload::detail
