#include "inspect/sass_text.hpp"

#include "inspect/file_name.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <charconv>

namespace cukload::detail {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return word;
}

template <class Number>
bool take_number(std::string_view& text, Number& number, int base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return error == std::errc{};
}

/// Takes `NAME", line N`.
SourceLine take_place(std::string_view& text) {
  constexpr std::string_view separator = "\", line ";
  const std::size_t end = text.find(separator);
  if (end == npos) return {};
  SourceLine place{.file = unescape_file_name(text.substr(0, end))};
  text.remove_prefix(end + separator.size());
  return take_number(text, place.line, 10) && place.line > 0 ? place : SourceLine{};
}

/// Reads one section's lines.
class SectionReader {
public:
  void read(std::string_view line) {
    if (take_prefix(line, "//## File \"")) {
      read_place(line);
    } else if (take_prefix(line, "/*")) {
      read_instruction(line);
    } else if (line.ends_with(':') && !line.starts_with("//")) {
      line.remove_suffix(1);
      code_.labels.emplace(line, code_.instructions.size());
      if (!is_local_label(line)) {
        source_ = call_site_ = {};
        if (!code_.instructions.empty()) function_ = line;
      }
    }
  }

  LabelledCode finish() && {
    std::erase_if(code_.labels, [&](const auto& label) { return label.second == code_.instructions.size(); });
    // Show only the labels that an instruction refers to. nvdisasm also labels whatever the cubin's tables point at.
    for (const SassInstruction& instruction : code_.instructions) {
      for (const std::string_view label : named_labels(instruction.operands)) {
        const auto found = code_.labels.find(std::string(label));
        if (found == code_.labels.end() || !is_local_label(label)) continue;
        std::string& shown = code_.instructions[found->second].label;
        if (shown.empty()) shown = label;
      }
    }
    return std::move(code_);
  }

private:
  /// Inlined code has a line for each level, from the innermost outwards.
  void read_place(std::string_view text) {
    call_site_ = take_place(text);
    if (!within_chain_) source_ = call_site_;
    within_chain_ = take_prefix(text, " inlined at \"");
    if (within_chain_) call_site_ = take_place(text);
  }

  void read_instruction(std::string_view text) {
    SassInstruction instruction{.source = source_, .call_site = call_site_};
    if (!take_number(text, instruction.address, 16) || !take_prefix(text, "*/")) return;
    text = trim(text.substr(0, text.rfind(';')));
    if (text.starts_with('@')) instruction.predicate = take_word(text);
    instruction.opcode = take_word(text);
    constexpr std::string_view spill_mark = "(*\"SpillRefill\"*)";
    if (text.ends_with(spill_mark)) text = trim(text.substr(0, text.size() - spill_mark.size()));
    // nvdisasm pads its notes into a column, so runs of spaces are collapsed.
    const auto both_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
    std::ranges::unique_copy(text, std::back_inserter(instruction.operands), both_spaces);
    instruction.label = function_;
    function_ = {};
    within_chain_ = false;
    code_.instructions.push_back(std::move(instruction));
  }

  LabelledCode code_;
  std::string_view function_;  ///< The function that begins at the next instruction, if any.
  SourceLine source_;
  SourceLine call_site_;
  bool within_chain_ = false;
};

}  // namespace

std::unordered_map<std::string, LabelledCode> read_sass_text(std::string_view text) {
  std::unordered_map<std::string, SectionReader> readers;
  SectionReader* current = nullptr;
  for (const std::string_view whole : split(text, '\n')) {
    std::string_view line = trim(whole);
    if (take_prefix(line, ".section\t") || take_prefix(line, ".section ")) {
      line = trim(line);
      current = &readers[std::string(line.substr(0, line.find(',')))];
    } else if (current != nullptr) {
      current->read(line);
    }
  }
  std::unordered_map<std::string, LabelledCode> sections;
  for (auto& [name, reader] : readers) sections.emplace(name, std::move(reader).finish());
  return sections;
}

std::vector<std::string_view> named_labels(std::string_view operands) {
  const auto between = [operands](std::string_view open, char close) {
    const std::size_t start = operands.find(open);
    const std::string_view rest = start == npos ? std::string_view{} : operands.substr(start + open.size());
    return rest.substr(0, rest.find(close));
  };
  if (const std::string_view list = between("\"BRANCH_TARGETS ", '"'); !list.empty()) return split(list, ',');
  const std::string_view target = between("`(", ')');
  if (target.empty() || target.starts_with('(')) return {};
  return {target};
}

}  // namespace cukload::detail
