#pragma once

#include <sys/types.h>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace cukload::detail {

/// The largest source or image that is read whole.
inline constexpr std::size_t max_input_bytes = std::size_t{1} << 30;

/// An open file descriptor, closed with its owner.
class Descriptor {
public:
  Descriptor() noexcept = default;
  explicit Descriptor(int number) noexcept : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const noexcept { return number_; }
  explicit operator bool() const noexcept { return number_ >= 0; }

private:
  int number_ = -1;
};

/// The system's message for an `errno` value.
[[nodiscard]] std::string system_message(int error_number);

/// Reads a whole file or pipe. Throws `io` with the cause, or `limit_exceeded` past `limit` bytes.
[[nodiscard]] std::string read_file(const std::filesystem::path& path, std::size_t limit = max_input_bytes);

/// Reads the rest of an open file or pipe. `name` is used in error messages.
[[nodiscard]] std::string read_all(int descriptor, std::string_view name, std::size_t limit = max_input_bytes);

/// Creates an anonymous in-memory file that holds `content`, positioned at its start.
[[nodiscard]] Descriptor memory_file(std::string_view content = {});

/// Reads all of an open file, whatever its current position.
[[nodiscard]] std::string read_from_start(const Descriptor& file, std::string_view name);

/// Writes every byte. On failure, returns false and sets `errno`.
[[nodiscard]] bool write_all(int descriptor, std::string_view bytes) noexcept;

/// Replaces a file in one step, so that a reader sees the old content or the new and never a part.
/// A symbolic link is followed, and a device or pipe is written to. Throws `io` with the cause.
/// A new file gets as much of `mode` as the umask allows.
void write_file(const std::filesystem::path& path, std::string_view bytes, unsigned mode = 0666);

/// Like `write_file`, but a link or a pipe at `path` is itself replaced.
void replace_file(const std::filesystem::path& path, std::string_view bytes, unsigned mode = 0666);

/// Whether the name is one of those under which these two write a file before they rename it.
[[nodiscard]] bool is_temporary_file(const std::filesystem::path& path);

/// A file's size and time as text, which changes when the file is replaced, created or removed, but not when it is
/// moved.
[[nodiscard]] std::string file_stamp(const std::filesystem::path& file);

/// Creates a folder and its parents, each with as much of `mode` as the umask allows. On failure, returns false and
/// sets `errno`.
[[nodiscard]] bool make_folders(const std::filesystem::path& path, mode_t mode);

}  // namespace cukload::detail
