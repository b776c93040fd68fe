#pragma once

#include "job/values/array.hpp"
#include "support/os/file.hpp"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>

namespace cukload::job {

/// A stream of known length. Data is read straight into its array, since it may be too large to hold twice. Errors give
/// the cause alone.
class ByteStream {
public:
  /// Fills some of its span, and returns how much; 0 at the end.
  using Read = std::function<std::size_t(std::span<std::byte>)>;

  ByteStream(std::uint64_t size, Read read) : left_(size), read_(std::move(read)) {}
  /// An open file from `start` to its end. The file must outlive the stream.
  ByteStream(const detail::Descriptor& file, std::uint64_t start);

  [[nodiscard]] std::uint64_t bytes_left() const noexcept { return left_; }
  /// Stops short only at the end.
  [[nodiscard]] std::string read_text(std::size_t size);
  /// Throws `bad_image` if there are too few bytes.
  [[nodiscard]] Array read_array(Scalar type, const Shape& shape);

private:
  std::size_t read(std::span<std::byte> into);

  std::uint64_t left_ = 0;
  Read read_;
};

/// Throws `bad_image` if no file could hold them.
[[nodiscard]] std::size_t data_bytes(Scalar type, const Shape& shape);

/// A file that can be read at any place: a pipe's content is taken into memory. Throws `io` with the cause alone.
[[nodiscard]] detail::Descriptor open_seekable(const std::filesystem::path& path);

}  // namespace cukload::job
