#pragma once

#include <cukload/compile.hpp>
#include <cukload/source.hpp>

#include "source/header_files.hpp"
#include "source/header_name.hpp"
#include "source/host_headers/hiding_headers.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

struct IncludeTarget {
  HeaderName header{};
  std::optional<std::size_t> file{};  ///< An index into the tree's files, if it is one of the user's.
};

/// An `#include` or a `__has_include`.
struct Include {
  std::string_view operand{};  ///< In its file's text: the header's name, or the macros that give it.
  std::uint32_t line = 0;
  bool is_probe = false;
  bool is_computed = false;
  /// One for a name that is written out; for macros, as many as their definitions allow.
  std::vector<IncludeTarget> targets{};
};

/// The prefix of the path of a header in memory. No such folder is ever read.
inline constexpr std::string_view memory_folder = "/memory/";

struct SourceFile {
  std::string path{};   ///< A header's path begins with `.` or `/`, so it can't be a toolkit header's name.
  std::string label{};  ///< The file's name for compilers and in messages.
  SharedSourceText content{};
  std::string_view text{};          ///< That of `content`.
  std::vector<Include> includes{};  ///< In order.
  std::string name_in_memory{};     ///< Empty unless the file is one of `CompileOptions::headers`.
};

/// One look for a header in one folder.
struct Lookup {
  std::string name{};
  std::size_t folder = 0;             ///< Which `-I`, from 1; 0 for the includer's own. Later folders follow on.
  std::optional<std::size_t> file{};  ///< Nothing if it was absent.
};

/// A source and every header of the user's that it may reach, each read exactly once. A third party's header counts
/// as the user's if it lies in the toolkit's folders, or in one that `-isystem` or `CPATH` names.
///
/// Conditionals are ignored, so the tree may hold more files than the compiler reads, but never fewer.
struct SourceTree {
  static constexpr std::size_t max_files = 20'000;
  static constexpr std::size_t max_bytes = std::size_t{256} << 20U;

  std::deque<SourceFile> files{};  ///< The source comes first. A deque, since tokens refer to the texts.
  std::vector<Lookup> lookups{};
  /// Files that cukload wrote, whose `#include` lines stand for `-include`. They are read before the source.
  std::vector<std::size_t> pre_included{};
  std::vector<std::filesystem::path> include_dirs{};  ///< The `-I` folders, other than the toolkit's own.
  std::vector<HidingHeader> hiding_headers{};
  std::vector<std::string> command_line_macros{};
  /// Why the compiler may read files that the tree lacks. Empty if the tree is complete.
  std::string untracked_because{};
  bool names_its_paths = false;  ///< Some file uses `__FILE__` or the like.
  bool names_the_time = false;   ///< Some file uses `__TIME__` or the like.

  SourceTree() = default;
  SourceTree(const SourceTree&) = delete;
  SourceTree(SourceTree&&) = default;  // NOLINT(performance-noexcept-move-constructor): a deque's can throw.
  SourceTree& operator=(const SourceTree&) = delete;
  SourceTree& operator=(SourceTree&&) = default;
  ~SourceTree() = default;
};

struct IncludeSearch {
  std::vector<std::filesystem::path> include_dirs{};
  std::vector<std::filesystem::path> toolkit_dirs{};
  std::vector<std::string> defines{};
  bool has_line_info = false;
  std::vector<std::filesystem::path> system_dirs{};  ///< From `-isystem`, `CPATH` and their kin.
  std::vector<std::string> pre_includes{};
  std::span<const Header> headers{};
  std::size_t own_library_dirs = 0;  ///< How many of the first `toolkit_dirs` are the application's own.
  HeaderFiles* files = nullptr;      ///< If null, every header is read and scanned anew.
};

/// Whether a path begins with `/`, `./` or `../`. No toolkit header is spelled that way.
[[nodiscard]] inline bool is_explicit_path(std::string_view path) noexcept {
  return path.starts_with('/') || path.starts_with("./") || path.starts_with("../");
}

/// The path, with escapes such as `\x22` for the characters that a compiler can't take. A line end would split a
/// diagnostic, NVRTC refuses to include invalid UTF-8, and neither an `#include` nor PTX can hold a quote.
[[nodiscard]] std::string label_for(std::string_view path);

/// Takes time linear in the text. Throws `limit_exceeded` past the tree's limits.
[[nodiscard]] SourceTree scan_includes(const Source& source, const IncludeSearch& search);

}  // namespace cukload::detail
