#pragma once

#include "options/options.hpp"

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

namespace cukload::cli {

enum class OutputFormat : std::uint8_t { cubin, ptx, fatbin, ltoir, embedded_source, embedded_image };

[[nodiscard]] constexpr bool is_embedded(OutputFormat format) noexcept {
  return format == OutputFormat::embedded_source || format == OutputFormat::embedded_image;
}

/// The format's name, which is also the ending of its files.
[[nodiscard]] std::string_view name_of(OutputFormat format);

/// What `compile` is to write.
struct Destinations {
  OutputFormat format = OutputFormat::cubin;
  bool is_object = false;                        ///< The code is left unlinked.
  std::vector<std::filesystem::path> outputs{};  ///< One for each of the options' files.
};

/// Refuses all that can be seen to be wrong before any work, and makes the folder that --out-dir names.
[[nodiscard]] Destinations plan_destinations(const Options& options);

}  // namespace cukload::cli
