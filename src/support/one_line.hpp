#pragma once

#include <string>
#include <string_view>

namespace cukload::detail {

/// A name with each line end written as `\x0a`, so that no part of it can pass for a line of its own.
[[nodiscard]] inline std::string one_line(std::string_view name) {
  std::string line;
  for (const char c : name) line += c == '\n' ? "\\x0a" : std::string_view(&c, 1);
  return line;
}

}  // namespace cukload::detail
