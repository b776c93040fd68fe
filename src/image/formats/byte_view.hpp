#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace cukload::detail {

static_assert(std::endian::native == std::endian::little, "GPU images are little-endian, and are read in place");

/// A range of an untrusted file. An access past its end throws `bad_image`, naming the part and its offset. The view
/// owns neither the bytes nor the file's name.
class ByteView {
public:
  ByteView() = default;
  ByteView(std::string_view file_name, std::string_view bytes) noexcept : file_name_(file_name), bytes_(bytes) {}

  [[nodiscard]] std::string_view file_name() const noexcept { return file_name_; }
  [[nodiscard]] std::string_view bytes() const noexcept { return bytes_; }
  [[nodiscard]] std::uint64_t size() const noexcept { return bytes_.size(); }
  /// The view's offset in the file.
  [[nodiscard]] std::uint64_t start() const noexcept { return start_; }

  /// `part` names the expected content in an error message, such as "the section table".
  [[nodiscard]] ByteView slice(std::uint64_t offset, std::uint64_t size, std::string_view part) const;
  /// Like `slice`, for `count` records. The total size can't overflow.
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
  std::uint64_t start_ = 0;  ///< Error messages give offsets from the start of the file.
};

/// Whether `size` bytes at `offset` lie within `total`. The test can't overflow.
[[nodiscard]] constexpr bool lies_within(std::uint64_t offset, std::uint64_t size, std::uint64_t total) noexcept {
  return offset <= total && size <= total - offset;
}

[[nodiscard]] constexpr std::uint64_t round_up(std::uint64_t offset, std::uint64_t alignment) noexcept {
  return (offset + alignment - 1) / alignment * alignment;
}

}  // namespace cukload::detail
