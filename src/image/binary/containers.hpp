#pragma once

// The host files in which nvcc keeps device code.

#include "image/binary/ar_file.hpp"
#include "image/formats/byte_view.hpp"
#include "image/formats/fatbin.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

inline constexpr std::string_view lto_ir_magic = "\xED\x43\x4E\x7F";

/// One translation unit's code, for each target that it was built for.
struct EmbeddedFatbin {
  std::string name{};    ///< "libk.a(k.o)" for an archive's member.
  std::string object{};  ///< "k.o" for an archive's member, and otherwise empty.
  ByteView bytes{};
  std::vector<FatbinMember> members{};
  bool relocatable = false;  ///< The fatbin is in the section where `nvcc -dc` puts code.
};

/// An object may hold both linked and relocatable code. A link takes only the relocatable code, and a listing takes
/// both.
enum class FatbinUse : std::uint8_t { link, list };

/// The fatbins in a fatbin file, a host ELF file or an archive, as views of `file`. Throws `bad_image` for damage.
[[nodiscard]] std::vector<EmbeddedFatbin> fatbins_in(const ByteView& file, FatbinUse use);

/// The fatbins that a link takes from `file`. Throws `bad_image` if there are none.
[[nodiscard]] std::vector<EmbeddedFatbin> find_fatbins(const ByteView& file);

/// Whether the bytes begin as an ELF file for a processor that isn't a GPU.
[[nodiscard]] bool is_host_elf(std::string_view bytes);

}  // namespace cukload::detail
