#include "source/preprocess/include_lookup.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>

namespace cukload::detail {
namespace {

const Include* include_from(const SourceFile& file, const char* place) {
  const auto found =
      std::ranges::lower_bound(file.includes, place, {}, [](const Include& each) { return each.operand.data(); });
  return found == file.includes.end() ? nullptr : &*found;
}

}  // namespace

const IncludeTarget* IncludeLookup::included_by(const SourceRange& directive) const {
  const Include* found = include_from(tree_->files[directive.file], directive.text.data());
  return found != nullptr && found->line == directive.line ? target_of(*found) : nullptr;
}

std::optional<bool> IncludeLookup::exists(const char* place) const {
  const IncludeTarget* target = nullptr;
  for (const SourceFile& file : tree_->files) {
    const std::less<> before;
    if (before(place, file.text.data()) || !before(place, file.text.data() + file.text.size())) continue;
    const Include* found = include_from(file, place);
    if (found == nullptr || found->operand.data() != place) return exists_on_disk(file, place);
    target = target_of(*found);
    break;
  }
  if (target == nullptr) return std::nullopt;
  return target->file || host_->role(target->header.name) != HeaderRole::missing;
}

std::optional<bool> IncludeLookup::exists_on_disk(const SourceFile& file, const char* place) const {
  const auto header = parse_header_name({place, file.text.data() + file.text.size()});
  if (!header || tree_->untracked_because.empty()) return std::nullopt;
  std::vector<std::filesystem::path> folders = tree_->include_dirs;
  if (!header->is_angled) folders.push_back(std::filesystem::path(file.path).parent_path());
  std::error_code ignored;
  const auto has_it = [&](const auto& folder) {
    return std::filesystem::is_regular_file(folder / header->name, ignored);
  };
  if (std::ranges::any_of(folders, has_it)) return true;
  return host_->role(header->name) == HeaderRole::missing ? std::optional(false) : std::nullopt;
}

const IncludeTarget* IncludeLookup::target_of(const Include& include) const {
  if (!include.is_computed) return include.targets.data();
  const std::string operand = spelling(conditions_->expanded(macro_tokens(lex(include.operand))));
  const auto target =
      std::ranges::find(include.targets, parse_header_name(operand).value_or(HeaderName()), &IncludeTarget::header);
  return target == include.targets.end() ? nullptr : &*target;
}

}  // namespace cukload::detail
