#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace cukload::detail {

/// A file's content. ELF files, archives and fatbins are mapped, so that only the parts in use take memory.
/// Anything else, and any pipe, is read whole.
class FileBytes {
public:
  explicit FileBytes(std::string content) noexcept : content_(std::move(content)) {}
  /// Throws `io` with the cause, or `limit_exceeded` if a file that can't be mapped is larger than `max_input_bytes`.
  [[nodiscard]] static FileBytes open(const std::filesystem::path& path);

  /// The view is valid until this object is moved.
  [[nodiscard]] std::string_view view() const noexcept;
  /// Moves the content out. A mapped file is copied by `copy_whole`.
  [[nodiscard]] std::string whole(std::string_view name) &&;

private:
  struct Unmap {
    std::size_t size;
    void operator()(char* start) const noexcept;
  };

  std::string content_;
  std::unique_ptr<char, Unmap> mapping_{nullptr, Unmap{0}};
};

/// Copies `bytes`, or throws `limit_exceeded` if they are more than `max_input_bytes`. `name` is used in the error
/// message.
[[nodiscard]] std::string copy_whole(std::string_view name, std::string_view bytes);

}  // namespace cukload::detail
