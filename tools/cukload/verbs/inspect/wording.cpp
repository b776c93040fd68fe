#include "verbs/inspect/wording.hpp"

#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace cukload::cli {

std::string shortened(std::string_view name) {
  constexpr std::size_t head = 70;
  constexpr std::size_t tail = 27;
  if (name.size() <= head + tail + 3) return std::string(name);
  const auto character_start = [name](std::size_t at) {
    while (at > 0 && detail::continues_character(name[at])) --at;
    return at;
  };
  return fmt::format("{}...{}", name.substr(0, character_start(head)),
                     name.substr(character_start(name.size() - tail)));
}

std::string place_text(const SourceLine& place) {
  std::error_code error;
  static const std::string here = (std::filesystem::current_path(error) / "").string();
  const std::string_view file = place.file;
  return fmt::format("{}:{}", file.starts_with(here) ? file.substr(here.size()) : file, place.line);
}

std::string places_text(std::span<const SourceLine> places) {
  constexpr std::size_t most_listed = 4;
  std::vector<std::string> texts;
  for (const SourceLine& place : places.first(std::min(places.size(), most_listed))) texts.push_back(place_text(place));
  const std::string rest = places.size() > most_listed ? fmt::format(" and {} more", places.size() - most_listed) : "";
  return detail::join(texts, ", ") + rest;
}

std::string warps_text(const Occupancy& occupancy) {
  return fmt::format("{} of {} warps ({}%)", occupancy.warps, occupancy.max_warps,
                     100 * occupancy.warps / std::max(1, occupancy.max_warps));
}

std::string mix_label(const MixEntry& entry) {
  return as_words(entry.group) + (entry.kind.empty() ? "" : ' ' + entry.kind);
}

std::string as_words(std::string_view spelling) {
  std::string words(spelling);
  std::ranges::replace(words, '_', ' ');
  return words;
}

}  // namespace cukload::cli
