#pragma once

// The container in which nvcc keeps one module's code for several targets.

#include <cukload/binary.hpp>

#include "image/formats/byte_view.hpp"
#include "image/target.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

struct ImageState;

inline constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";

/// What to do with a file of several modules that was taken for one.
inline constexpr std::string_view open_as_binary =
    "give it to `cukload inspect` or `cukload run`, or to Binary::file or Device::load";

/// One piece of code in a fatbin, still as it is stored.
struct FatbinMember {
  enum class Kind : std::uint16_t { none = 0, ptx = 1, cubin = 2, lto_ir = 8 };

  Kind kind = Kind::cubin;  ///< It may have a value that isn't named.
  Compression compression = Compression::none;
  std::uint32_t architecture = 0;  ///< 90 for sm_90 and for compute_90.
  std::uint64_t size = 0;          ///< Once decompressed, as the file declares it.
  ByteView stored{};
  Target::Variant variant = Target::Variant::plain;
  std::uint16_t major_version = 0;
  std::uint16_t minor_version = 0;
  std::string_view source{};  ///< The name of the file that it was compiled from, where that was kept.
};

struct Fatbin {
  std::vector<FatbinMember> members{};
  std::uint64_t size = 0;  ///< With its header. In a host binary, another fatbin may follow.
};

/// Lists the fatbin at the start of `bytes`, without decompressing anything.
[[nodiscard]] Fatbin list_fatbin(const ByteView& bytes);

/// A member's content. Throws `limit_exceeded`, before allocating, if it is larger than `max_input_bytes`.
[[nodiscard]] std::string extract(const FatbinMember& member);

/// The same content without the copy or the clearing that a string needs, for code that only reads it.
class DecompressedMember {
public:
  explicit DecompressedMember(const FatbinMember& member);
  [[nodiscard]] std::string_view view() const noexcept { return view_; }

private:
  std::shared_ptr<char> buffer_;
  std::string_view view_;
};

/// What a member is, if its header shows that it can't be loaded.
[[nodiscard]] std::optional<std::string> unloadable_kind(const FatbinMember& member);
[[nodiscard]] inline bool is_readable(const FatbinMember& member) { return !unloadable_kind(member); }

/// Validates an extracted cubin or PTX member, and keeps its bytes. `place` stands for it in messages.
[[nodiscard]] ImageState read_member(std::string_view place, FatbinMember::Kind kind, std::string content);

/// A fatbin that holds this one cubin.
[[nodiscard]] std::string fatbin_of(const ByteView& cubin, int architecture);

/// Where another fatbin begins after the one at the start of `bytes`, if one does.
[[nodiscard]] std::optional<std::size_t> second_fatbin(std::string_view bytes);

}  // namespace cukload::detail
