#include "image/formats/file_bytes.hpp"

#include "image/binary/ar_file.hpp"
#include "image/formats/elf_file.hpp"
#include "image/formats/fatbin.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace cukload::detail {
namespace {

/// Text isn't mapped: an editor may shorten it at any moment, and reading past its new end would kill the process.
bool is_worth_mapping(const Descriptor& file) noexcept {
  std::array<char, archive_magic.size()> buffer{};
  if (::pread(file.get(), buffer.data(), buffer.size(), 0) != std::ssize(buffer)) return false;
  const std::string_view start(buffer.data(), buffer.size());
  return start.starts_with(elf_magic) || start.starts_with(fatbin_magic) || start == archive_magic;
}

}  // namespace

void FileBytes::Unmap::operator()(char* start) const noexcept { ::munmap(start, size); }

FileBytes FileBytes::open(const std::filesystem::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail(ErrorCode::io, "can't read {}: {}", path.native(), system_message(errno));
  if (struct stat status{}; ::fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) && is_worth_mapping(file)) {
    const auto size = static_cast<std::size_t>(status.st_size);
    // Some file systems can't map, and their files are read like any other.
    if (void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0); start != MAP_FAILED) {
      FileBytes bytes{std::string()};
      bytes.mapping_ = {static_cast<char*>(start), Unmap{size}};
      return bytes;
    }
  }
  return FileBytes(read_all(file.get(), path.native()));
}

std::string_view FileBytes::view() const noexcept {
  return mapping_ ? std::string_view(mapping_.get(), mapping_.get_deleter().size) : content_;
}

std::string FileBytes::whole(std::string_view name) && {
  return mapping_ ? copy_whole(name, view()) : std::move(content_);
}

std::string copy_whole(std::string_view name, std::string_view bytes) {
  if (bytes.size() <= max_input_bytes) return std::string(bytes);
  fail(ErrorCode::limit_exceeded, "can't read {} whole: it has {}, and the limit is {}", name, byte_size(bytes.size()),
       byte_size(max_input_bytes));
}

}  // namespace cukload::detail
