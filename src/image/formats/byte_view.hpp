#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace cukload::detail {

static_assert(std::endian::native == std::endian::little, "GPU images are little-endian, and are read in place");

/// A range of an untrusted file. Any reach past its end throws `bad_image`, naming the part and its offset.
/// It owns neither the bytes nor the file's name.
class ByteView {
public:
  ByteView() = default;
  ByteView(std::string_view file_name, std::string_view bytes) noexcept : file_name_(file_name), bytes_(bytes) {}

  [[nodiscard]] std::string_view file_name() const noexcept { return file_name_; }
  [[nodiscard]] std::string_view bytes() const noexcept { return bytes_; }
  [[nodiscard]] std::uint64_t size() const noexcept { return bytes_.size(); }
  /// Where it lies in the file.
  [[nodiscard]] std::uint64_t start() const noexcept { return start_; }

  /// `part` says in a message what was expected there: "the section table".
  [[nodiscard]] ByteView slice(std::uint64_t offset, std::uint64_t size, std::string_view part) const;
  /// The same for `count` records, however large their product.
  [[nodiscard]] ByteView table(std::uint64_t offset, std::uint64_t count, std::uint64_t record_size,
                               std::string_view part) const;

  template <class Record>
    requires std::is_trivially_copyable_v<Record>
  [[nodiscard]] Record read(std::uint64_t offset, std::string_view part) const {
    Record record{};
    std::memcpy(&record, slice(offset, sizeof record, part).bytes_.data(), sizeof record);
    return record;
  }

  /// Throws `bad_image` for a fault found at `offset` of this view.
  [[noreturn]] void damaged(std::uint64_t offset, std::string_view fault) const;

private:
  std::string_view file_name_;
  std::string_view bytes_;
  std::uint64_t start_ = 0;  ///< Within the file, which is where a message's offsets count from.
};

/// Whether `size` bytes at `offset` lie within `total`. No sum is formed, so none can wrap.
[[nodiscard]] constexpr bool lies_within(std::uint64_t offset, std::uint64_t size, std::uint64_t total) noexcept {
  return offset <= total && size <= total - offset;
}

[[nodiscard]] constexpr std::uint64_t round_up(std::uint64_t offset, std::uint64_t alignment) noexcept {
  return (offset + alignment - 1) / alignment * alignment;
}

}  // namespace cukload::detail
