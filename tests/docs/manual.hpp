#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace cukload::test {

/// The lines between two fences.
struct Block {
  std::string language{};
  std::size_t first_line = 0;  ///< Counted from 1.
  std::vector<std::string> lines{};
};

/// A Markdown file.
struct Page {
  std::filesystem::path file{};
  std::vector<std::string> prose{};  ///< The lines outside the blocks.
  std::vector<Block> blocks{};
};

[[nodiscard]] Page read_page(const std::filesystem::path& file);

/// The README, then each page in docs/.
[[nodiscard]] std::vector<Page> read_manual();

}  // namespace cukload::test
