#include "support/os/find_program.hpp"

#include "support/text.hpp"

#include <unistd.h>

namespace cukload::detail {

namespace fs = std::filesystem;

std::optional<fs::path> program_in(const std::vector<fs::path>& folders, std::string_view name) {
  for (const fs::path& folder : folders) {
    fs::path file = folder / name;
    if (!folder.empty() && ::access(file.c_str(), X_OK) == 0) return file;
  }
  return std::nullopt;
}

std::optional<fs::path> program_on_path(std::string_view name) {
  const std::string search = environment("PATH").value_or("");
  const auto folders = split(search, ':');
  return program_in({folders.begin(), folders.end()}, name);
}

}  // namespace cukload::detail
