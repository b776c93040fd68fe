#include "source/embedding.hpp"

#include "source/live_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

constexpr auto written_as = [](const auto& header) { return std::tie(header.name, header.is_angled); };

/// The path relative to the first folder that contains the file, or else the file's name alone.
fs::path short_path(const fs::path& file, const std::vector<fs::path>& folders) {
  for (const fs::path& folder : folders) {
    fs::path below = file.lexically_normal().lexically_relative(folder.lexically_normal());
    if (!below.empty() && *below.begin() != "..") return below;
  }
  return file.filename();
}

std::vector<EmbeddedInclude> includes_of(const SourceFile& file, std::span<const Reach> reach) {
  std::vector<EmbeddedInclude> found;
  for (const Include& include : file.includes) {
    for (const auto& [header, index] : include.targets) {
      if (index && reach[*index] != Reach::none)
        found.push_back({.name = header.name, .is_angled = header.is_angled, .file = *index});
    }
  }
  std::ranges::sort(found, {}, written_as);
  found.erase(std::ranges::unique(found, {}, written_as).begin(), found.end());
  return found;
}

}  // namespace

std::optional<std::uint64_t> EmbeddedFile::find(const HeaderName& header) const {
  const auto found = std::ranges::lower_bound(includes, written_as(header), {}, written_as);
  if (found == includes.end() || written_as(*found) != written_as(header)) return std::nullopt;
  return found->file;
}

std::vector<EmbeddedFile> embedded_files(const SourceTree& tree) {
  const fs::path source = tree.files.front().path;
  std::vector<fs::path> folders{source.parent_path()};
  folders.insert(folders.end(), tree.include_dirs.begin(), tree.include_dirs.end());

  std::vector<EmbeddedFile> files;
  std::set<std::string> taken;
  const LiveCode live(tree);
  const std::vector<Reach>& reach = live.reach();
  for (const SourceFile& file : tree.files) {
    if (reach[files.size()] != Reach::included) {
      files.push_back({.path = fmt::format("{}left_out_{}", embedded_folder, files.size()),
                       .text = "#error this header was not embedded, since no #include could reach it\n"});
      taken.insert(files.back().path);
      continue;
    }
    std::string path = files.empty() ? source.filename() : embedded_folder / short_path(file.path, folders);
    while (!taken.insert(path).second) path.insert(embedded_folder.size(), fmt::format("{}/", files.size()));
    files.push_back({.path = std::move(path), .text = live.text(files.size()), .includes = includes_of(file, reach)});
  }
  return files;
}

}  // namespace cukload::detail
