#include "source/host_headers/stand_in_text.hpp"

#include "source/host_headers/catalogue.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace cukload::detail {
namespace {

/// An entry's text for one of its names.
std::string text_of(const StandInEntry& entry, std::string_view name) {
  const StandInCatalogue& all = catalogue();
  const auto spelling = all.new_spellings.find(name);
  const std::string_view renamed = spelling == all.new_spellings.end() ? name : spelling->second;
  std::string text = std::string{entry.text} + '\n';
  if (entry.form == StandInEntry::Form::macro) {
    if (all.sections[entry.section].placement == Placement::renamed) return replaced(std::move(text), name, renamed);
    // As under nvcc, this definition overrides a -D of the same name.
    return std::string{"#undef "}.append(name).append("\n").append(text);
  }
  text = replaced(std::move(text), "@renamed@", renamed);
  text = replaced(std::move(text), "@stem@", name.substr(0, name.size() - 2));
  return replaced(std::move(text), "$", name);
}

class Prelude {
public:
  explicit Prelude(const PreludeRequest& request) : request_(&request), names_std_(request.words->contains("std")) {
    for (const std::string_view word : *request.words) want(word);
    while (!unread_.empty()) {
      const std::string_view text = unread_.back();
      unread_.pop_back();
      for_each_word(text, [this](std::string_view word) { want(word); });
    }
  }

  [[nodiscard]] std::string text() const {
    const StandInCatalogue& all = catalogue();
    std::string text;
    bool is_in_std = false;
    for (const auto& [key, piece] : pieces_) {
      const bool belongs_in_std = all.sections[all.entries[key.first].section].placement == Placement::std;
      if (belongs_in_std != is_in_std) text += belongs_in_std ? "namespace std {\n" : "}\n";
      is_in_std = belongs_in_std;
      text += piece;
    }
    if (is_in_std) text += "}\n";
    return text;
  }

private:
  void want(std::string_view word) {
    const auto [first, last] = catalogue().entries_by_name.equal_range(word);
    for (auto at = first; at != last; ++at) {
      const auto& [name, index] = *at;
      const StandInEntry& entry = catalogue().entries[index];
      const bool is_pattern = contains(entry.text, "$") || contains(entry.text, "@renamed@");
      const std::pair key{index, is_pattern ? name : std::string_view{}};
      if (pieces_.contains(key) || !is_visible(entry, name)) continue;
      unread_.emplace_back(pieces_[key] = text_of(entry, name));
    }
  }

  [[nodiscard]] bool is_visible(const StandInEntry& entry, std::string_view name) const {
    const StandInSection& section = catalogue().sections[entry.section];
    if (request_->own_types->contains(name) && name.ends_with("_t")) return false;
    const bool is_included = std::ranges::any_of(request_->included, [&](const auto& h) { return section.lists(h); });
    switch (section.placement) {
      case Placement::std:
        return names_std_ &&
               (section.is_predefined || is_included || (request_->has_other_header && section.lists("other")));
      case Placement::global:
      case Placement::renamed:
        return section.is_predefined || (request_->has_toolkit_header && section.lists("toolkit"));
      case Placement::header:
        if (section.is_predefined) return true;
        if (entry.form == StandInEntry::Form::type) return is_included || request_->has_other_header;
        return !is_included && request_->has_other_header && request_->may_define(name);
      default: return false;
    }
  }

  const PreludeRequest* request_;
  bool names_std_;
  std::map<std::pair<std::size_t, std::string_view>, std::string> pieces_;
  std::vector<std::string_view> unread_;
};

bool is_named(const StandInEntry& entry, const WordSet& words) {
  return std::ranges::any_of(entry.names, [&](std::string_view pattern) {
    if (!pattern.ends_with('*')) return words.contains(pattern);
    return std::ranges::any_of(words, [&](std::string_view word) { return matches_pattern(pattern, word); });
  });
}

}  // namespace

std::string prelude_text(const PreludeRequest& request) { return Prelude{request}.text(); }

std::string header_text(std::string_view header, const WordSet& words) {
  const StandInCatalogue& all = catalogue();
  std::string text = "\n";
  for (const StandInSection& section : all.sections) {
    if (section.placement < Placement::header || section.first_entry == section.end_entry) continue;
    if (!section.lists(header)) continue;
    // The copies under cukload/ have no guard, since the adapters include them to undo libcu++'s definitions.
    const bool is_guarded =
        all.entries[section.first_entry].form != StandInEntry::Form::text && !header.starts_with("cukload/");
    const std::string guard = "__cukload_section_" + std::to_string(section.first_entry);
    if (is_guarded) text.append("#ifndef ").append(guard).append("\n#define ").append(guard).append("\n");
    for (std::size_t i = section.first_entry; i < section.end_entry; ++i) {
      const StandInEntry& entry = all.entries[i];
      if (section.placement != Placement::part || is_named(entry, words)) text += text_of(entry, entry.names.front());
    }
    if (is_guarded) text += "#endif\n";
  }
  return text;
}

}  // namespace cukload::detail
