#pragma once

// What `nvdisasm --print-code --print-line-info-inline` prints.

#include <cukload/listing.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cukload::detail {

/// Instructions, and for each label the index of the one that it stands before. Several labels may share one.
struct LabelledCode {
  std::vector<SassInstruction> instructions{};
  std::unordered_map<std::string, std::size_t> labels{};
};

/// The code of each section, by the section's name. Control codes and waits are left empty.
[[nodiscard]] std::unordered_map<std::string, LabelledCode> read_sass_text(std::string_view text);

/// The labels that operands name: a branch's or a call's target, or all those of an indirect branch.
[[nodiscard]] std::vector<std::string_view> named_labels(std::string_view operands);

/// Whether nvdisasm made the label up. Any other is a function's symbol.
[[nodiscard]] constexpr bool is_local_label(std::string_view label) noexcept { return label.starts_with('.'); }

}  // namespace cukload::detail
