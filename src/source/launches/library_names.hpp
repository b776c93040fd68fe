#pragma once

// What skeletons know of the libraries that host code uses, and their own small library.

#include <span>
#include <string_view>

namespace cukload::detail::launches {

/// Whether a name that the file doesn't declare belongs to a host library. `space` is its outermost qualifier.
[[nodiscard]] bool is_host_only(std::string_view space, std::string_view name) noexcept;

/// What takes the place of a host container, a smart pointer or one of their functions; empty if nothing does.
[[nodiscard]] std::string_view substitute_for(std::string_view space, std::string_view name) noexcept;

struct Helper {
  std::string_view name{};
  std::string_view code{};  ///< One line.
};

/// Each comes after those that it uses.
[[nodiscard]] std::span<const Helper> helpers() noexcept;

}  // namespace cukload::detail::launches
