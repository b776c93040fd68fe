#pragma once

#include "image/arguments/scalar.hpp"
#include "job/values/array.hpp"

#include <cstdint>
#include <string>
#include <variant>

namespace cukload::job {

/// A new buffer that starts as a copy of these numbers, converted to the parameter's type.
struct HostArray {
  const Array* data = nullptr;      ///< Must stay alive until the job is planned.
  std::string origin = "an array";  ///< The array's description in reports.
  std::string name{};               ///< Its name in messages; by default the parameter's.
  bool all_zero = false;
  bool is_assumed_output = false;
};

/// An address inside a buffer that the job has under that name.
struct BufferAddress {
  std::string name{};
  std::uint64_t elements = 0;
};

/// A string is in the language of docs/arguments.md, such as "rand:n*2" or "{x=@a,n=4}". Only the planner can read it,
/// because its meaning depends on the parameter's type and on the other arguments.
using ArgumentValue = std::variant<std::string, detail::Number, HostArray, BufferAddress>;

/// The value of a parameter, a global or a buffer.
struct ArgumentSpec {
  std::string name{};  ///< If empty, the value goes to the first parameter that has none.
  ArgumentValue value{};
  std::string field{};  ///< "size.x", if the value is for that part of a struct.
};

/// The value as reports show it.
[[nodiscard]] std::string text_of(const ArgumentValue& value);
/// "n=4", "p.size.x=4", or "4" for an argument with no name.
[[nodiscard]] std::string text_of(const ArgumentSpec& argument);

}  // namespace cukload::job
