#pragma once

#include <cukload/error.hpp>

#include <fmt/core.h>

#include <utility>

namespace cukload::detail {

/// Throws an `Error`. A message says what was tried, the cause with its numbers, and what to do.
template <class... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(code, fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace cukload::detail
