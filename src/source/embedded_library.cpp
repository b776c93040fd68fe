#include "source/embedded_library.hpp"

#include "source/host_headers/header_scan.hpp"
#include "support/encoding.hpp"
#include "support/os/file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

std::string name_beside(std::string_view includer, std::string_view name) {
  return (fs::path(includer).parent_path() / name).lexically_normal();
}

std::string with_private_includes(const NamedText& header, std::span<const NamedText> headers) {
  std::string text;
  const char* copied = header.text.data();
  for (const DirectiveLine& line : directive_lines(header.text)) {
    const auto included = line.name == "include" ? parse_header_name(line.operand) : std::nullopt;
    if (!included || included->is_angled) continue;
    const NamedText* beside = library_header(headers, name_beside(header.name, included->name));
    if (beside == nullptr) continue;
    text.append(copied, line.operand.data()).append(fmt::format("<{}{}>", embedded_library_folder, beside->name));
    copied = line.operand.data() + included->name.size() + 2;
  }
  return text.append(copied, header.text.data() + header.text.size());
}

}  // namespace

std::vector<NamedText> reached_library_headers(const SourceTree& tree, std::span<const fs::path> folders,
                                               std::size_t embedded_folders, std::vector<fs::path>& paths) {
  const auto folder_with = [&](const std::string& name) {
    std::error_code ignored;
    return std::ranges::find_if(folders,
                                [&](const fs::path& folder) { return fs::is_regular_file(folder / name, ignored); });
  };

  std::vector<NamedText> headers;
  std::set<std::string> seen;
  std::vector<std::string> unread = embedded_folders > 0 ? outside_headers(tree, {}) : std::vector<std::string>();
  while (!unread.empty()) {
    const std::string name = fs::path(unread.back()).lexically_normal();
    unread.pop_back();
    if (is_explicit_path(name) || !seen.insert(name).second) continue;
    const auto folder = folder_with(name);
    if (folder == folders.end()) continue;

    std::string text = decode_text(read_file(*folder / name));
    for (const HeaderName& next : mentioned_headers(text)) {
      const std::string beside = name_beside(name, next.name);
      unread.push_back(!next.is_angled && folder_with(beside) != folders.end() ? beside : next.name);
    }
    if (std::cmp_greater_equal(folder - folders.begin(), embedded_folders)) continue;
    paths.push_back(*folder / name);
    headers.push_back({.name = name, .text = std::move(text)});
  }
  std::ranges::sort(headers, {}, &NamedText::name);
  return headers;
}

const NamedText* library_header(std::span<const NamedText> headers, std::string_view name) {
  const auto found = std::ranges::lower_bound(headers, name, {}, &NamedText::name);
  return found != headers.end() && found->name == name ? &*found : nullptr;
}

std::vector<NamedText> library_headers_for_nvrtc(std::span<const NamedText> headers) {
  std::vector<NamedText> texts;
  for (const NamedText& header : headers) {
    const std::string private_name = std::string(embedded_library_folder) + header.name;
    texts.push_back({.name = header.name, .text = fmt::format("#include <{}>\n", private_name)});
    texts.push_back({.name = private_name, .text = with_private_includes(header, headers)});
  }
  return texts;
}

}  // namespace cukload::detail
