#include "harness/check.hpp"

#include "support/text.hpp"

namespace cukload::test {

void check_contains(std::string_view text, std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    CHECK_MESSAGE(detail::contains(text, part), "no '", part, "' in:\n", text);
  }
}

std::string check_error(ErrorCode code, std::initializer_list<std::string_view> parts,
                        const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    CHECK_MESSAGE(to_string(error.code()) == to_string(code), message);
    check_contains(message, parts);
    return error.what();
  }
  FAIL_CHECK("expected an error with the code ", to_string(code), ", but nothing was thrown");
  return {};
}

}  // namespace cukload::test
