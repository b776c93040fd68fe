#pragma once

// The texts in stand_ins/, indexed by the names that they declare. docs/architecture.md describes their format.

#include "source/text_patterns.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cukload::detail {

/// Where the entries of a section go.
enum class Placement : std::uint8_t {
  builtin,   ///< Nowhere, since NVRTC has them built in.
  global,    ///< In the prelude, if the source names them.
  std,       ///< As `global`, but inside `namespace std`.
  renamed,   ///< As `global`, but respelled, as they are in the user's files too.
  header,    ///< In the listed headers, whole.
  implicit,  ///< Nowhere: the listed headers are empty.
  part,      ///< In the listed headers, if the file names them.
  adapter,   ///< In place of a header of the toolkit, which they include.
  shortcut,  ///< In place of a header of the toolkit, for a file that has no use for libcu++.
};

struct StandInSection {
  Placement placement = Placement::global;
  std::vector<std::string_view> headers{};
  bool is_predefined = false;  ///< nvcc provides these entries without an include.
  std::size_t first_entry = 0;
  std::size_t end_entry = 0;

  [[nodiscard]] bool lists(std::string_view header) const;
};

struct StandInEntry {
  enum class Form : std::uint8_t { macro, type, text };

  std::size_t section = 0;
  Form form = Form::text;
  std::vector<std::string_view> names{};
  std::string_view text{};
};

struct StandInCatalogue {
  std::vector<StandInSection> sections{};
  std::vector<StandInEntry> entries{};  ///< Each entry comes after the entries that it uses.
  std::unordered_multimap<std::string_view, std::size_t> entries_by_name{};
  std::unordered_map<std::string_view, std::string> new_spellings{};
};

[[nodiscard]] const StandInCatalogue& catalogue();

/// Whether a section with this placement lists the header.
[[nodiscard]] bool is_listed_in(Placement placement, std::string_view header);

/// Whether the headers that nvcc includes by itself may define a macro that the catalogue doesn't give.
[[nodiscard]] bool is_implicit_macro(std::string_view name);

}  // namespace cukload::detail
