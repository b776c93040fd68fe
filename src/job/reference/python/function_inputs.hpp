#pragma once

#include "job/job.hpp"

#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace cukload::job {

/// Numbers that a job starts with. They belong to the job.
struct InputArray {
  Scalar type = Scalar::none;
  Shape shape{};
  std::span<const std::byte> bytes{};
};

/// A null pointer, a number, a macro's text or an array.
using FunctionInput = std::variant<std::nullptr_t, detail::Number, std::string, InputArray>;

/// What `name` stands for before the first launch: a buffer, a parameter, a global that was set, or a macro.
[[nodiscard]] std::optional<FunctionInput> find_input(const Job& job, std::string_view name);

/// The names that `find_input` knows.
[[nodiscard]] std::vector<std::string> input_names(const Job& job);

}  // namespace cukload::job
