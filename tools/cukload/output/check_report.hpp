#pragma once

// Checks as text and as JSON.

#include "job/check/check.hpp"
#include "output/json.hpp"

#include <span>
#include <string>

namespace cukload::cli {

/// The verdict, and under it the worst mismatch. Each line is indented and ended.
[[nodiscard]] std::string check_text(const job::Check& check);

/// Prints them under a heading, and warns of each that zeros would have passed. With no checks it prints nothing.
void print_checks(std::span<const job::Check> checks);
[[nodiscard]] Json checks_json(std::span<const job::Check> checks);

}  // namespace cukload::cli
