#pragma once

#include "values/compare.hpp"

#include <span>
#include <string>

namespace cukload::cli {

/// One buffer or global, compared with what it should hold.
struct Check {
  std::string name{};
  std::string reference{};  ///< What it was compared with: a value as it was typed, or a kernel's name.
  Comparison comparison{};
};

/// Throws `check_failed`, naming each check that wasn't met.
void require_passed(std::span<const Check> checks);

}  // namespace cukload::cli
