#pragma once

// Parses the output of `nvdisasm --print-code --print-line-info-inline`.

#include <cukload/listing.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cukload::detail {

/// A section's instructions, and the index of the instruction that follows each label. An instruction may have several
/// labels.
struct LabelledCode {
  std::vector<SassInstruction> instructions{};
  std::unordered_map<std::string, std::size_t> labels{};
};

/// The code of each section, by the section's name. Control codes and waits are left empty.
[[nodiscard]] std::unordered_map<std::string, LabelledCode> read_sass_text(std::string_view text);

/// The labels that operands name: a branch's or a call's target, or every target of an indirect branch.
[[nodiscard]] std::vector<std::string_view> named_labels(std::string_view operands);

/// Whether nvdisasm generated the label. Every other label is a function's symbol.
[[nodiscard]] constexpr bool is_local_label(std::string_view label) noexcept { return label.starts_with('.'); }

}  // namespace cukload::detail
