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
  /// Throws `io` with the cause, or `limit_exceeded` if it must be read whole and is past `max_input_bytes`.
  [[nodiscard]] static FileBytes open(const std::filesystem::path& path);

  /// It lasts until this is moved.
  [[nodiscard]] std::string_view view() const noexcept;
  /// Gives up the content, as `copy_whole` if it is mapped.
  [[nodiscard]] std::string whole(std::string_view name) &&;

private:
  struct Unmap {
    std::size_t size;
    void operator()(char* start) const noexcept;
  };

  std::string content_;
  std::unique_ptr<char, Unmap> mapping_{nullptr, Unmap{0}};
};

/// Throws `limit_exceeded` past `max_input_bytes`. `name` stands for the bytes in that message.
[[nodiscard]] std::string copy_whole(std::string_view name, std::string_view bytes);

}  // namespace cukload::detail
