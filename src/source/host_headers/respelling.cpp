#include "source/host_headers/respelling.hpp"

#include "source/host_headers/catalogue.hpp"

#include <algorithm>
#include <map>

namespace cukload::detail {

std::optional<std::string_view> respelled_name(std::string_view word) {
  const auto& spellings = catalogue().new_spellings;
  const auto place = spellings.find(word);
  if (place == spellings.end()) return std::nullopt;
  return place->second;
}

std::string_view respelled_macro(std::string_view word) {
  return word.starts_with("__") ? respelled_name(word).value_or(word) : word;
}

std::string with_original_names(std::string diagnostic) {
  static const auto originals = [] {
    std::map<std::string_view, std::string_view> reversed;
    for (const auto& [original, spelling] : catalogue().new_spellings) reversed.emplace(spelling, original);
    return reversed;
  }();
  for_each_word(diagnostic, [&](std::string_view word) {
    const auto place = originals.find(word);
    if (place != originals.end())
      std::ranges::copy(place->second, diagnostic.begin() + (word.data() - diagnostic.data()));
  });
  return diagnostic;
}

}  // namespace cukload::detail
