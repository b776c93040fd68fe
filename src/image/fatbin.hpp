#pragma once

// The container in which nvcc keeps one module's code for several targets.

#include "image/byte_view.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

inline constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";

/// One piece of code in a fatbin, still as it is stored.
struct FatbinMember {
  enum class Kind : std::uint16_t { none = 0, ptx = 1, cubin = 2, lto_ir = 8 };
  enum class Compression : std::uint8_t { none, lz4, zstd, unknown };

  Kind kind = Kind::cubin;  ///< It may have a value that isn't named.
  Compression compression = Compression::none;
  std::uint32_t architecture = 0;  ///< 90 for sm_90 and for compute_90.
  std::uint64_t size = 0;          ///< Once decompressed, as the file declares it.
  ByteView stored{};
};

struct Fatbin {
  std::vector<FatbinMember> members{};
  std::uint64_t size = 0;  ///< With its header. In a host binary, another fatbin may follow.
};

/// Lists the fatbin at the start of `bytes`, without decompressing anything.
[[nodiscard]] Fatbin list_fatbin(const ByteView& bytes);

/// A member's content. Throws `limit_exceeded`, before allocating, if it is larger than `max_input_bytes`.
[[nodiscard]] std::string extract(const FatbinMember& member);

}  // namespace cukload::detail
