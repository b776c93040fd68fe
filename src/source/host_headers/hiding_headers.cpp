#include "source/host_headers/hiding_headers.hpp"

#include <cukload/error.hpp>

#include "source/host_headers/header_kinds.hpp"
#include "source/host_headers/real_headers.hpp"
#include "source/text_patterns.hpp"
#include "support/os/file.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

/// A file that every copy of each of CCCL's libraries has.
constexpr std::array cccl_markers{"cuda/std/version", "cub/version.cuh", "thrust/version.h"};

/// The names in a folder. A folder that can't be read has none.
std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, ignored); entry != fs::directory_iterator(); entry.increment(ignored))
    names.push_back(entry->path().filename());
  std::ranges::sort(names);
  return names;
}

bool is_one_of(const fs::path& folder, std::span<const fs::path> folders) {
  std::error_code ignored;
  return std::ranges::any_of(folders, [&](const fs::path& other) { return fs::equivalent(folder, other, ignored); });
}

std::optional<fs::path> first_with_name(std::string_view name, std::span<const fs::path> folders) {
  std::error_code ignored;
  for (const fs::path& folder : folders) {
    if (fs::is_regular_file(folder / name, ignored)) return folder / name;
  }
  return std::nullopt;
}

/// A second install of the same release hides nothing.
bool is_copy(const fs::path& file, const fs::path& original) {
  try {
    return read_file(file) == read_file(original);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::vector<HidingHeader> hiding_headers(const fs::path& folder, std::span<const fs::path> toolkit_dirs) {
  constexpr std::string_view system_folders = "bits gnu sys linux asm asm-generic ext tr1 pstl debug";
  if (is_one_of(folder, toolkit_dirs) || is_one_of(folder, system_header_folders())) return {};

  std::vector<HidingHeader> found;
  std::error_code ignored;
  for (const std::string& name : names_in(folder)) {
    if (matches_list(system_folders, name)) {
      for (const std::string& inner : names_in(folder / name)) {
        const fs::path below = fs::path(name) / inner;
        if (first_with_name(below.native(), system_header_folders())) found.push_back({below, folder / below});
      }
    } else if ((is_always_read(name) || is_system_header(name)) && fs::is_regular_file(folder / name, ignored)) {
      const std::optional<fs::path> original = first_with_name(name, toolkit_dirs);
      if (!original || !is_copy(folder / name, *original)) found.push_back({name, folder / name});
    }
  }
  return found;
}

std::vector<HidingHeader> hiding_libraries(const fs::path& folder, std::span<const fs::path> toolkit_dirs) {
  if (toolkit_dirs.empty() || toolkit_dirs.back().filename() != "cccl" || is_one_of(folder, toolkit_dirs)) return {};
  std::vector<HidingHeader> found;
  std::error_code ignored;
  for (const fs::path marker : cccl_markers) {
    if (fs::is_regular_file(folder / marker, ignored))
      found.push_back({marker.begin()->string() + "/*", folder / *marker.begin()});
  }
  return found;
}

bool holds_cccl_library_of(const fs::path& folder, std::string_view header) {
  const std::string_view library = header.starts_with("nv/") ? "cuda/" : header.substr(0, header.find('/') + 1);
  std::error_code ignored;
  return !library.empty() && std::ranges::any_of(cccl_markers, [&](std::string_view marker) {
    return marker.starts_with(library) && fs::exists(folder / marker, ignored);
  });
}

bool is_always_read(std::string_view name) {
  constexpr std::string_view never_read = "memory.h std* cstd* iso646.h ciso646 climits cstring ctime cctype";
  constexpr std::string_view also_read =
      "stdio.h stdlib.h cstdlib stddef.h stdarg.h stdc-predef.h assert.h features-time64.h compare concepts bits/* "
      "gnu/* "
      "pstl/pstl_config.h ext/type_traits.h ext/numeric_traits.h debug/assertions.h debug/debug.h tr1/* sys/cdefs.h "
      "sys/select.h linux/limits.h";
  return matches_list(also_read, name) || (is_implicit_header(name) && !matches_list(never_read, name));
}

}  // namespace cukload::detail
