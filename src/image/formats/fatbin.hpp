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

/// The advice for a caller who tried to read a file of several modules as one image.
inline constexpr std::string_view open_as_binary =
    "give it to `cukload inspect` or `cukload run`, or to Binary::file or Device::load";

/// One piece of code in a fatbin, still as it is stored.
struct FatbinMember {
  enum class Kind : std::uint16_t { none = 0, ptx = 1, cubin = 2, lto_ir = 8 };

  Kind kind = Kind::cubin;  ///< A file may hold a value that `Kind` doesn't name.
  Compression compression = Compression::none;
  std::uint32_t architecture = 0;  ///< 90 for sm_90 and for compute_90.
  std::uint64_t size = 0;          ///< The decompressed size that the file declares.
  ByteView stored{};
  Target::Variant variant = Target::Variant::plain;
  std::uint16_t major_version = 0;
  std::uint16_t minor_version = 0;
  std::string_view source{};  ///< The name of the source file, if the fatbin records it.
};

struct Fatbin {
  std::vector<FatbinMember> members{};
  std::uint64_t size = 0;  ///< Includes the header. In a host binary, another fatbin may follow.
};

/// Lists the fatbin at the start of `bytes`, without decompressing anything.
[[nodiscard]] Fatbin list_fatbin(const ByteView& bytes);

/// Decompresses a member. Throws `limit_exceeded`, before allocating, if the member is larger than `max_input_bytes`.
[[nodiscard]] std::string extract(const FatbinMember& member);

/// A read-only view of a member's content. Unlike `extract`, it neither copies an uncompressed member nor zeroes a
/// buffer.
class DecompressedMember {
public:
  explicit DecompressedMember(const FatbinMember& member);
  [[nodiscard]] std::string_view view() const noexcept { return view_; }

private:
  std::shared_ptr<char> buffer_;
  std::string_view view_;
};

/// Describes a member that can't be loaded, such as "LTO-IR". Returns nothing for a readable cubin or PTX.
[[nodiscard]] std::optional<std::string> unloadable_kind(const FatbinMember& member);
[[nodiscard]] inline bool is_readable(const FatbinMember& member) { return !unloadable_kind(member); }

/// Validates an extracted cubin or PTX member, and keeps its bytes. `place` names the member in messages.
[[nodiscard]] ImageState read_member(std::string_view place, FatbinMember::Kind kind, std::string content);

/// Wraps a cubin in a fatbin.
[[nodiscard]] std::string fatbin_of(const ByteView& cubin, int architecture);

/// The offset of a second fatbin that follows the fatbin at the start of `bytes`, if there is a second.
[[nodiscard]] std::optional<std::size_t> second_fatbin(std::string_view bytes);

}  // namespace cukload::detail
