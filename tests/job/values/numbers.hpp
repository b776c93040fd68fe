#pragma once

#include "job/values/array.hpp"
#include "support/text.hpp"

#include <string>
#include <vector>

namespace cukload::test {

/// Every number, with spaces between.
inline std::string numbers_of(const job::Array& array) {
  std::vector<std::string> numbers;
  numbers.reserve(array.count());
  for (std::size_t index = 0; index < array.count(); ++index) numbers.push_back(detail::to_string(array.at(index)));
  return detail::join(numbers, " ");
}

}  // namespace cukload::test
