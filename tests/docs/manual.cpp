#include "docs/manual.hpp"

#include "harness/paths.hpp"
#include "support/os/file.hpp"

#include <set>
#include <sstream>

namespace cukload::test {

namespace fs = std::filesystem;

Page read_page(const fs::path& file) {
  Page page{.file = file};
  std::istringstream text(detail::read_file(file));
  bool in_block = false;
  std::size_t number = 1;
  for (std::string line; std::getline(text, line); ++number) {
    if (line.starts_with("```")) {
      in_block = !in_block;
      if (in_block) page.blocks.push_back({.language = line.substr(3), .first_line = number + 1});
    } else {
      (in_block ? page.blocks.back().lines : page.prose).push_back(line);
    }
  }
  return page;
}

std::vector<Page> read_manual() {
  std::vector<Page> pages{read_page(project_file("README.md"))};
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(project_file("docs")), {})) {
    pages.push_back(read_page(file));
  }
  return pages;
}

}  // namespace cukload::test
