#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace cukload::detail {

/// The major version of the system's g++; a common one if there is none.
[[nodiscard]] int host_compiler_version();

/// Whether C, C++ or POSIX has a header of this name.
[[nodiscard]] bool is_standard_header(std::string_view name);

/// The headers that nvcc would read: the toolkit's and the system's. Any thread may use it.
class RealHeaders {
public:
  explicit RealHeaders(std::vector<std::filesystem::path> toolkit_dirs) : toolkit_dirs_(std::move(toolkit_dirs)) {}

  [[nodiscard]] bool in_toolkit(std::string_view header) const;
  [[nodiscard]] static bool in_system(std::string_view header);

  /// Whether a header, or any that it can include, has a `#define` of the macro under any condition.
  [[nodiscard]] bool may_define(std::string_view header, std::string_view macro);

private:
  struct File {
    std::unordered_set<std::string> macros{};
    std::vector<std::string> includes{};  ///< Names to look for, or whole paths.
  };

  const File& contents(const std::string& name);
  static void scan(const std::filesystem::path& path, File& into);

  std::vector<std::filesystem::path> toolkit_dirs_;
  std::mutex mutex_;
  std::map<std::string, File, std::less<>> files_;
  /// All that each header that was asked about can reach.
  std::map<std::string, std::vector<const File*>, std::less<>> reach_;
};

}  // namespace cukload::detail
