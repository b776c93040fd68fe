// The manual's links lead somewhere.

#include "docs/manual.hpp"
#include "harness/check.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <cctype>
#include <set>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;

/// Each heading's anchor, as GitHub makes it.
std::set<std::string> anchors_of(const Page& page) {
  std::set<std::string> anchors;
  for (const std::string& line : page.prose) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const char c : line.substr(line.find(' ') + 1)) {
      const auto byte = static_cast<unsigned char>(c);
      if (std::isalnum(byte) != 0 || c == '-' || c == '_') anchor += static_cast<char>(std::tolower(byte));
      if (c == ' ') anchor += '-';
    }
    anchors.insert(anchor);
  }
  return anchors;
}

std::vector<std::string> links_of(const Page& page) {
  std::vector<std::string> links;
  for (const std::string& line : page.prose) {
    for (std::size_t at = line.find("]("); at != std::string::npos; at = line.find("](", at + 1)) {
      links.push_back(line.substr(at + 2, line.find(')', at) - at - 2));
    }
  }
  return links;
}

TEST_CASE("each link of the manual names a file, and any heading in it") {
  int anchors = 0;
  for (const Page& page : read_manual()) {
    for (const std::string& link : links_of(page)) {
      if (detail::contains(link, "://")) continue;
      INFO(page.file.filename().string(), " links to ", link);
      const std::size_t mark = link.find('#');
      const fs::path target = mark == 0 ? page.file : page.file.parent_path() / link.substr(0, mark);
      CHECK(fs::exists(target));
      if (mark == std::string::npos || !fs::exists(target)) continue;
      CHECK(anchors_of(read_page(target)).contains(link.substr(mark + 1)));
      ++anchors;
    }
  }
  CHECK_GT(anchors, 0);
}

TEST_CASE("the README links to each page") {
  const std::vector<Page> manual = read_manual();
  const std::string readme = detail::read_file(manual.front().file);
  for (std::size_t i = 1; i < manual.size(); ++i) {
    const std::string link = "(docs/" + manual[i].file.filename().string() + ")";
    INFO(link);
    CHECK(detail::contains(readme, link));
  }
}

}  // namespace
}  // namespace cukload::test
