#pragma once

#include <cukload/error.hpp>

#include "harness/skip.hpp"

#include <doctest/doctest.h>

#include <functional>
#include <initializer_list>
#include <ostream>
#include <string>
#include <string_view>

namespace cukload::test {

/// Checks that `text` holds each of `parts`.
void check_contains(std::string_view text, std::initializer_list<std::string_view> parts);

/// Checks that `action` throws an `Error` with `code`, whose message holds each of `parts`. Returns the message.
std::string check_error(ErrorCode code, std::initializer_list<std::string_view> parts,
                        const std::function<void()>& action);

}  // namespace cukload::test
