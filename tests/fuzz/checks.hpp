#pragma once

#include <cukload/error.hpp>

#include <stdexcept>
#include <string>
#include <string_view>

namespace cukload::fuzz {

[[nodiscard]] bool check_image(std::string_view input);
[[nodiscard]] bool check_container(std::string_view input);
[[nodiscard]] bool check_source(std::string_view input);
[[nodiscard]] bool check_npy(std::string_view input);
/// Its first byte picks a kernel. Then come lines of what is typed, the file's defaults, and a global's value.
[[nodiscard]] bool check_arguments(std::string_view input);
[[nodiscard]] bool check_cache_entry(std::string_view input);
[[nodiscard]] bool check_npz(std::string_view input);
[[nodiscard]] bool check_safetensors(std::string_view input);
[[nodiscard]] bool check_tuning_file(std::string_view input);
[[nodiscard]] bool check_saved_benchmark(std::string_view input);
/// A capture's file, and also its description alone, since no mutation would get past the checksums.
[[nodiscard]] bool check_capture(std::string_view input);

/// Throws what no parser would, so that it is a finding.
inline void require(bool holds, std::string_view invariant) {
  if (!holds) throw std::logic_error("it isn't so that " + std::string(invariant));
}

/// False if `action` throws an `Error`.
template <class Action>
bool succeeds(const Action& action) {
  try {
    static_cast<void>(action());
    return true;
  } catch (const Error& error) {
    require(*error.what() != '\0', "an error has a message");
    return false;
  }
}

}  // namespace cukload::fuzz
