#pragma once

#include <filesystem>
#include <string_view>

namespace cukload::test {

/// A file of the project, such as "kernels/vadd.cu".
[[nodiscard]] std::filesystem::path project_file(std::string_view relative);
/// An input in tests/cases.
[[nodiscard]] std::filesystem::path case_file(std::string_view relative);
/// Something that the build made, such as "bin/cukload".
[[nodiscard]] std::filesystem::path built_file(std::string_view relative);
[[nodiscard]] std::filesystem::path nvcc();

/// Gives this process, and all that it starts, an empty cache in place of the user's. Call it before any thread.
void use_own_cache();

/// A new folder, removed with its owner.
class Scratch {
public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch(Scratch&&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch();

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
  [[nodiscard]] std::filesystem::path operator/(std::string_view relative) const { return path_ / relative; }
  /// Writes a file, and the folders above it. Returns its path.
  std::filesystem::path write(std::string_view relative, std::string_view content) const;  // NOLINT(*-nodiscard)

private:
  std::filesystem::path path_;
};

}  // namespace cukload::test
