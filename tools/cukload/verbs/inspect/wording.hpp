#pragma once

// Phrases that several of inspect's views share.

#include <cukload/listing.hpp>
#include <cukload/occupancy.hpp>

#include <span>
#include <string>
#include <string_view>

namespace cukload::cli {

/// A long name with its middle left out.
[[nodiscard]] std::string shortened(std::string_view name);

/// "k.cu:12", relative to the current folder if it is inside that.
[[nodiscard]] std::string place_text(const SourceLine& place);
/// The first few, joined by commas.
[[nodiscard]] std::string places_text(std::span<const SourceLine> places);

/// "32 of 64 warps (50%)".
[[nodiscard]] std::string warps_text(const Occupancy& occupancy);

/// "load global 128-bit", "tensor core".
[[nodiscard]] std::string mix_label(const MixEntry& entry);

/// An enumerator's spelling as words.
[[nodiscard]] std::string as_words(std::string_view spelling);

}  // namespace cukload::cli
