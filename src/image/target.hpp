#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cukload::detail {

/// An architecture that code is built for, or that a GPU has.
struct Target {
  enum class Variant : char {
    plain = '\0',
    family = 'f',    ///< Runs within one family of GPUs.
    specific = 'a',  ///< Runs on this one architecture.
  };

  int number = 0;  ///< 90 for sm_90.
  Variant variant = Variant::plain;
  bool is_ptx = false;  ///< True for "compute_90", and false for "sm_90".

  friend bool operator==(const Target&, const Target&) = default;
};

/// Reads "sm_90", "sm_90a", "sm_100f" or "compute_90".
[[nodiscard]] std::optional<Target> try_parse_target(std::string_view text) noexcept;
/// Like `try_parse_target`, but throws `bad_option` for anything else.
[[nodiscard]] Target parse_target(std::string_view text);
[[nodiscard]] std::string to_string(const Target& target);

[[nodiscard]] bool is_tegra(int number) noexcept;

/// Whether code for `code` runs on a GPU whose architecture is `gpu`, such as 90.
[[nodiscard]] bool runs_on(const Target& code, int gpu) noexcept;

}  // namespace cukload::detail
