#pragma once

// Which argument belongs to which parameter.

#include "plan/value.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::cli {

/// `[NAME=]REST` in its parts. The name is empty if there is none.
struct NamedText {
  std::string_view name{};
  std::string_view rest{};
};

[[nodiscard]] NamedText split_name(std::string_view text) noexcept;

[[nodiscard]] std::vector<Target> targets_of(const KernelInfo& kernel);

/// Whether it could be a struct with no fields, such as a functor.
[[nodiscard]] bool may_be_empty(const Target& target) noexcept;

/// The `[TYPE:]VALUE` of each parameter that has one, pointing into `arguments`.
/// An argument with no name goes to the first parameter that those before it have left open.
[[nodiscard]] std::vector<std::optional<std::string_view>> match_arguments(const KernelInfo& kernel,
                                                                           std::span<const std::string> arguments);

}  // namespace cukload::cli
