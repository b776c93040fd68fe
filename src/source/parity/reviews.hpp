#pragma once

// Each review checks one kind of construct in the kept code. It accepts the constructs that are known to mean the same
// under both compilers, edits those that can be made to mean the same, and records all others as differences.

#include "source/parity/kept_code.hpp"

#include <span>

namespace cukload::detail {

void review_attributes(KeptCode& code);
void review_pragmas(KeptCode& code);
void review_builtins(KeptCode& code, std::span<const Entity> entities, const HostEnvironment& host);
/// Respells the calls of `pow`, `isnan` and the like, whose overloads differ under NVRTC.
void review_maths_names(KeptCode& code, std::span<const Entity> entities);

/// Respells the same calls in the code that cukload generated from the user's host code.
[[nodiscard]] std::string with_maths_names(std::string code);
/// Finds templates that ask whether one of the host's library functions can be called, since NVRTC sees none.
void review_detections(KeptCode& code, std::span<const Entity> entities);

/// Whether a pragma acts on all that follows, and not on the next statement or declaration alone.
[[nodiscard]] bool is_persistent_pragma(std::string_view text);

}  // namespace cukload::detail
