#include "source/snapshot.hpp"

#include "source/host_headers/header_kinds.hpp"
#include "support/hash.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

namespace cukload::detail {
namespace {

/// No file can exist under this prefix, so it stands for a header that was absent when the tree was read.
constexpr std::string_view nowhere = "/dev/null/";

std::string header_operand(const SourceFile& header) { return '"' + header.label + '"'; }

/// Spells an outside header with angle brackets. In quotes, the header would be looked for beside its includer again.
std::string outside_operand(const std::string& name) {
  return fmt::format("<{}{}>", is_explicit_path(name) ? nowhere : "", name);
}

/// An `#include MACRO` that can name several headers can't be rewritten, so each of those headers is also offered under
/// its bare name.
std::map<std::string, std::size_t> forwarded(const SourceTree& tree) {
  std::map<std::string, std::size_t> files;
  for (const SourceFile& file : tree.files) {
    for (const Include& include : file.includes) {
      for (const IncludeTarget& target : include.targets) {
        if (include.targets.size() > 1 && target.file) files.emplace(target.header.name, *target.file);
      }
    }
  }
  return files;
}

std::optional<std::string> new_operand(const Include& include, const SourceTree& tree, const SnapshotChanges& changes) {
  if (include.targets.size() != 1) return std::nullopt;
  const IncludeTarget& target = include.targets.front();
  const auto substitute = !target.file && changes.outside ? changes.outside(include, target.header.name) : std::nullopt;
  const bool is_in_memory = target.file && !tree.files[*target.file].name_in_memory.empty();
  if (!substitute && !is_in_memory && changes.keeps_own_includes) return std::nullopt;
  std::string operand =
      target.file ? header_operand(tree.files[*target.file]) : outside_operand(substitute.value_or(target.header.name));
  for (const char c : include.operand) operand += c == '\n' ? "\\\n" : "";
  return operand;
}

NamedText rewritten(std::size_t index, const SourceTree& tree, const SnapshotChanges& changes) {
  const SourceFile& file = tree.files[index];
  std::string text;
  text.reserve(file.text.size() + file.includes.size() * file.label.size());
  std::string recipe = file.content->digest;
  const char* copied = file.text.data();
  const auto replace = [&](std::string_view part, std::string_view replacement) {
    if (part.data() < copied) return;  // An edit and a header's name overlap.
    text.append(copied, part.data()).append(replacement);
    recipe += fmt::format(" {} {} {} {}", part.data() - file.text.data(), part.size(), replacement.size(), replacement);
    copied = std::to_address(part.end());
  };
  std::span<const Edit> edits = changes.edits.empty() ? std::span<const Edit>() : changes.edits[index];
  const auto edit_up_to = [&](const char* place) {
    for (; !edits.empty() && edits.front().text.data() < place; edits = edits.subspan(1))
      replace(edits.front().text, edits.front().replacement);
  };
  for (const Include& include : file.includes) {
    edit_up_to(include.operand.data());
    replace(include.operand, new_operand(include, tree, changes).value_or(std::string(include.operand)));
  }
  const char* const end = file.text.data() + file.text.size();
  edit_up_to(end);
  text.append(copied, end);
  return {.name = file.label, .text = std::move(text), .digest = sha256(recipe)};
}

}  // namespace

std::string why_no_snapshot(const SourceTree& tree) {
  if (!tree.untracked_because.empty()) return tree.untracked_because;
  const std::map<std::string, std::size_t> offered = forwarded(tree);
  for (const SourceFile& file : tree.files) {
    for (const Include& include : file.includes) {
      for (const IncludeTarget& target : include.targets) {
        const auto other = offered.find(target.header.name);
        const bool is_rewritten = include.targets.size() == 1 && target.file;
        if (other != offered.end() && !is_rewritten && target.file != other->second) {
          return fmt::format("macros name two different headers as {}", target.header.name);
        }
      }
    }
  }
  return {};
}

std::vector<NamedText> snapshot(const SourceTree& tree, const SnapshotChanges& changes) {
  std::vector<NamedText> texts;
  std::map<std::string, std::size_t> offered;
  if (!changes.keeps_own_includes) offered = forwarded(tree);
  for (const SourceFile& file : tree.files) {
    const std::string& name = file.name_in_memory;
    if (!name.empty() &&
        (changes.keeps_own_includes || (changes.offers_system_headers && !is_third_party_header(name))))
      offered.emplace(name, texts.size());
    if (!texts.empty()) offered.erase(file.label);
    texts.push_back(rewritten(texts.size(), tree, changes));
  }
  for (const auto& [name, file] : offered) {
    texts.push_back({.name = name, .text = fmt::format("#include {}\n", header_operand(tree.files[file]))});
  }
  return texts;
}

std::vector<std::string> outside_headers(const SourceTree& tree, const SnapshotChanges& changes) {
  std::set<std::string> names;
  for (const SourceFile& file : tree.files) {
    for (const Include& include : file.includes) {
      for (const IncludeTarget& target : include.targets) {
        if (target.file) continue;
        const bool is_rewritten = changes.outside && include.targets.size() == 1;
        names.insert(
            (is_rewritten ? changes.outside(include, target.header.name) : std::nullopt).value_or(target.header.name));
      }
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace cukload::detail
