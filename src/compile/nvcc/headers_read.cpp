#include "compile/nvcc/headers_read.hpp"

#include "source/host_headers/header_scan.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

/// The preprocessor marks each file that it enters with `# 1 "path" 1`.
std::set<std::string_view> files_entered(std::string_view text) {
  constexpr std::string_view mark = "\n# 1 \"";
  std::set<std::string_view> paths;
  for (auto at = text.find(mark); at != std::string_view::npos; at = text.find(mark, at + 1)) {
    const std::size_t start = at + mark.size();
    const std::size_t end = std::min(text.find('"', start), text.size());
    if (text.substr(end).starts_with("\" 1")) paths.insert(text.substr(start, end - start));
  }
  return paths;
}

class HeaderTracker {
public:
  HeaderTracker(std::span<const std::string> folders, const StagedSource& staged) : staged_(staged) {
    for (const std::string& folder : folders) {
      if (const auto [real, rest] = outside(folder); !real.empty() || rest.starts_with('/'))
        folders_.push_back(real.empty() ? fs::path(rest) : real);
    }
  }

  void add_file(std::string_view path) {
    const auto [folder, name] = outside(path);
    if (folder.empty() && !name.starts_with('/')) return;
    read_.insert(folder / name);
    const std::string text = tracked_.read(folder, name).value_or("");
    for (const HeaderName& header : mentioned_headers(text)) {
      if (header.is_angled || !tracked_.look(folder, (fs::path(name).parent_path() / header.name).native()))
        names_.insert(header.name);
    }
  }

  /// Looks for each name in every folder, even after a match, because `#include_next` continues the search.
  TrackedFiles finish(std::span<const std::string> also_sought) && {
    names_.insert(also_sought.begin(), also_sought.end());
    for (const std::string& name : names_) {
      for (const fs::path& folder : folders_) {
        if (!read_.contains(folder / name)) tracked_.look(folder, name);
      }
    }
    return std::move(tracked_);
  }

private:
  /// Splits a path in the workspace into the user's folder that it links to, if any, and the rest of the path.
  [[nodiscard]] std::pair<fs::path, std::string_view> outside(std::string_view path) const {
    const std::size_t slash = std::min(path.find('/'), path.size());
    const auto link = staged_.links.find(path.substr(0, slash));
    if (link == staged_.links.end()) return {{}, path};
    return {link->second.empty() ? "." : link->second, path.substr(std::min(slash + 1, path.size()))};
  }

  const StagedSource& staged_;
  std::vector<fs::path> folders_;
  std::set<std::string> names_;
  std::unordered_set<std::string> read_;
  TrackedFiles tracked_;
};

}  // namespace

std::vector<std::string> take_search_folders(std::string& log) {
  constexpr std::string_view absent = "ignoring nonexistent directory \"";
  std::vector<std::string> folders;
  std::string rest;
  bool is_in_list = false;
  for (const std::string_view line : split(log, '\n')) {
    if (line.starts_with(absent)) {
      folders.emplace_back(line.substr(absent.size(), line.size() - absent.size() - 1));
    } else if (line.ends_with("search starts here:") || line == "End of search list.") {
      is_in_list = line.ends_with(':');
    } else if (is_in_list) {
      folders.emplace_back(trim(line));
    } else if (!line.starts_with("ignoring duplicate directory") && !line.starts_with("  as it is a non-system") &&
               !line.starts_with("clang -cc1 version")) {
      rest.append(line).append("\n");
    }
  }
  log = std::move(rest);
  return folders;
}

TrackedFiles headers_read(std::string_view preprocessed, std::span<const std::string> folders,
                          const StagedSource& staged, std::span<const std::string> also_sought) {
  HeaderTracker tracker(folders, staged);
  for (const std::string_view path : files_entered(preprocessed)) tracker.add_file(path);
  return std::move(tracker).finish(also_sought);
}

}  // namespace cukload::detail
