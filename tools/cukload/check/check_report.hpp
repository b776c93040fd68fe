#pragma once

// Checks as text and as JSON.

#include "check/check.hpp"
#include "output/json.hpp"

#include <cstddef>
#include <span>
#include <string>

namespace cukload::cli {

/// "[35]", or "[1, 3] (index 35)" in an array of several extents.
[[nodiscard]] std::string place_text(std::size_t index, std::span<const std::size_t> coordinates);

/// The verdict, and under it the worst mismatch. Each line is indented and ended.
[[nodiscard]] std::string check_text(const Check& check);
[[nodiscard]] Json check_json(const Check& check);

/// Prints them under a heading, and warns of each that zeros would have passed. With no checks it prints nothing.
void print_checks(std::span<const Check> checks);
[[nodiscard]] Json checks_json(std::span<const Check> checks);

}  // namespace cukload::cli
