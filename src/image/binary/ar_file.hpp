#pragma once

// Reads static libraries, in both the GNU and the BSD format.

#include "image/formats/byte_view.hpp"

#include <string_view>
#include <vector>

namespace cukload::detail {

inline constexpr std::string_view archive_magic = "!<arch>\n";
inline constexpr std::string_view thin_archive_magic = "!<thin>\n";

struct ArchiveMember {
  std::string_view name{};  ///< In a thin archive, a path from the archive's folder.
  ByteView content{};       ///< Empty in a thin archive.
};

/// An archive's files, without its tables of symbols and names. Throws `bad_image` if the archive is damaged.
[[nodiscard]] std::vector<ArchiveMember> list_archive(const ByteView& archive);

}  // namespace cukload::detail
