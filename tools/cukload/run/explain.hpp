#pragma once

// What the verbs that launch say about a build, and about a failure.

#include "run/prepare.hpp"

#include <exception>

namespace cukload::cli {

/// Tells on standard error where the code came from, and the compiler's warnings.
void explain_build(const Build& build, const Options& options);

/// The error, with what the user can do about it.
[[nodiscard]] std::exception_ptr explained(const Error& error, const Options& options);

}  // namespace cukload::cli
