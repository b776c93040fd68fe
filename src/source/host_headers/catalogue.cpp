#include "source/host_headers/catalogue.hpp"

#include "stand_ins.h"

#include <algorithm>
#include <array>
#include <utility>

namespace cukload::detail {
namespace {

#ifdef __aarch64__
constexpr std::string_view machine = "aarch64";
#else
constexpr std::string_view machine = "x86_64";
#endif

constexpr std::array<std::string_view, 9> placement_names{"builtin",  "global", "std",     "renamed", "header",
                                                          "implicit", "part",   "adapter", "shortcut"};

void append_fields(std::vector<std::string_view>& fields, std::string_view text) {
  for (const std::string_view field : split(text, ' ')) {
    if (!field.empty()) fields.push_back(field);
  }
}

class CatalogueReader {
public:
  void read(std::string_view text) {
    for (const std::string_view line : split(text, '\n')) {
      if (line.starts_with("//@@ ")) {
        read_section_line(line.substr(5));
      } else if (line.starts_with("//@ ")) {
        if (!is_open_ || !result_.entries.back().text.empty()) add(StandInEntry::Form::text, {});
        is_open_ = true;
        append_fields(result_.entries.back().names, line.substr(4));
      } else if (is_open_ && !line.empty()) {
        std::string_view& body = result_.entries.back().text;
        body = body.empty() ? line : std::string_view{body.begin(), line.end()};
      } else {
        is_open_ = false;
        read_lone_line(line);
      }
    }
  }

  StandInCatalogue finish() && {
    result_.entries_by_name.reserve(2 * result_.entries.size());
    for (std::size_t i = 0; i < result_.entries.size(); ++i) {
      const StandInEntry& entry = result_.entries[i];
      const Placement placement = result_.sections[entry.section].placement;
      for (const std::string_view name : entry.names) {
        result_.entries_by_name.emplace(name, i);
        if (placement == Placement::renamed) result_.new_spellings.emplace(name, respelled(name));
      }
    }
    return std::move(result_);
  }

private:
  // The new spelling has the same length, so that the columns in diagnostics stay right.
  static std::string respelled(std::string_view name) {
    std::string spelling{name};
    if (name.starts_with("__")) {
      spelling[1] = 'Q';
    } else {
      spelling.back() = static_cast<char>(spelling.back() - 'a' + 'A');
    }
    return spelling;
  }

  void read_section_line(std::string_view line) {
    is_open_ = false;
    if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      const auto position = std::ranges::find(placement_names, line.substr(0, colon)) - placement_names.begin();
      result_.sections.push_back({.placement = static_cast<Placement>(position),
                                  .first_entry = result_.entries.size(),
                                  .end_entry = result_.entries.size()});
      line.remove_prefix(colon + 1);
    }
    StandInSection& section = result_.sections.back();
    append_fields(section.headers, line);
    section.is_predefined = section.lists("nvcc") || section.lists(machine);
    if (!section.is_predefined && (section.lists("x86_64") || section.lists("aarch64"))) section.headers.clear();
  }

  void read_lone_line(std::string_view line) {
    if (line.starts_with("#define ")) {
      const std::string_view rest = line.substr(8);
      add(StandInEntry::Form::macro, line).names = {rest.substr(0, rest.find_first_of(" ("))};
    } else if (line.starts_with("typedef ")) {
      const std::size_t start = line.rfind(' ') + 1;
      add(StandInEntry::Form::type, line).names = {line.substr(start, line.size() - 1 - start)};
    }
  }

  StandInEntry& add(StandInEntry::Form form, std::string_view text) {
    ++result_.sections.back().end_entry;
    return result_.entries.emplace_back(
        StandInEntry{.section = result_.sections.size() - 1, .form = form, .text = text});
  }

  StandInCatalogue result_;
  bool is_open_ = false;
};

}  // namespace

bool StandInSection::lists(std::string_view header) const { return matches_any(headers, header); }

const StandInCatalogue& catalogue() {
  static const StandInCatalogue whole = [] {
    CatalogueReader reader;
    for (const std::string_view text : embedded::stand_ins) reader.read(text);
    return std::move(reader).finish();
  }();
  return whole;
}

bool is_listed_in(Placement placement, std::string_view header) {
  return std::ranges::any_of(catalogue().sections, [&](const StandInSection& section) {
    return section.placement == placement && section.lists(header);
  });
}

bool is_implicit_macro(std::string_view name) {
  static const std::vector<std::string_view> patterns = [] {
    std::vector<std::string_view> fields;
    for (const std::string_view line : split(embedded::implicit_macros, '\n')) append_fields(fields, line);
    return fields;
  }();
  if (machine == "aarch64" && (name.starts_with("__ARM_") || name.starts_with("__AARCH64"))) return true;
  return matches_any(patterns, name);
}

}  // namespace cukload::detail
