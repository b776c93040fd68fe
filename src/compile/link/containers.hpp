#pragma once

// The host files in which nvcc keeps device code.

#include <cukload/object.hpp>

#include "image/byte_view.hpp"
#include "image/fatbin.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

inline constexpr std::string_view archive_magic = "!<arch>\n";
inline constexpr std::string_view lto_ir_magic = "\xED\x43\x4E\x7F";

/// One translation unit's code, for each target that it was built for.
struct EmbeddedFatbin {
  std::string name{};  ///< "libk.a(k.o)" for an archive's member.
  ByteView bytes{};
  std::vector<FatbinMember> members{};
};

/// The fatbins in a fatbin file, a host object or an archive, as views of `file`.
/// Throws `bad_image` if the file is damaged or has none.
[[nodiscard]] std::vector<EmbeddedFatbin> find_fatbins(const ByteView& file, ObjectFormat format);

}  // namespace cukload::detail
