#pragma once

#include "source/snapshot.hpp"
#include "support/os/tracked_files.hpp"

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cukload::detail {

/// The major version of the system's g++, or 13 if there is no g++.
[[nodiscard]] int host_compiler_version();

/// The folders in which g++ looks for the system's headers.
[[nodiscard]] const std::vector<std::filesystem::path>& system_header_folders();

/// The headers that nvcc would read: the toolkit's and the system's.
class RealHeaders {
public:
  /// `more_dirs` are searched before the system's own, and `embedded` before the toolkit's.
  RealHeaders(std::vector<std::filesystem::path> toolkit_dirs, std::vector<std::filesystem::path> more_dirs,
              std::span<const NamedText> embedded);

  [[nodiscard]] bool in_toolkit(std::string_view header) { return file(header).place == Place::toolkit; }
  [[nodiscard]] bool in_system(std::string_view header) { return file(header).place == Place::system; }

  /// Whether a header, or any that it can include, has a `#define` of the macro under any condition.
  [[nodiscard]] bool may_define(std::string_view header, std::string_view macro);
  /// Whether a header is, or can lead to, one whose name matches the pattern.
  [[nodiscard]] bool may_include(std::string_view header, std::string_view pattern);
  /// The macro's `#define`, if including the header always defines the macro, and reaches no other definition of it.
  [[nodiscard]] std::optional<std::string_view> definition(std::string_view header, std::string_view macro);

  /// Every file that has been read or looked for so far.
  [[nodiscard]] const TrackedFiles& tracked() const noexcept { return tracked_; }

private:
  enum class Place : std::uint8_t { nowhere, toolkit, system };

  struct Included {
    std::string name{};  ///< The name to look the header up by.
    bool is_certain = false;
  };

  struct File {
    Place place = Place::nowhere;
    /// Each macro's `#define`. The text is empty unless the definition certainly holds after the file.
    std::unordered_map<std::string, std::string> macros{};
    std::vector<Included> includes{};
  };

  using Files = std::vector<const File*>;

  const File& file(std::string_view name);
  bool scan(const std::filesystem::path& folder, std::string_view name, File& into);
  /// `has_neighbour` tells whether a header of that name is in the same folder.
  static void scan_text(std::string_view name, std::string_view text,
                        const std::function<bool(const std::string&)>& has_neighbour, File& into);
  const Files& reach(std::string_view header, bool only_certain);

  std::vector<std::filesystem::path> toolkit_dirs_;
  std::vector<std::filesystem::path> system_dirs_;
  std::span<const NamedText> embedded_;
  std::map<std::string, File, std::less<>> files_;
  std::map<std::pair<std::string, bool>, Files> reach_;
  TrackedFiles tracked_;
};

}  // namespace cukload::detail
