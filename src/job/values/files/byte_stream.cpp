#include "job/values/files/byte_stream.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace cukload::job {
namespace {

using detail::fail;

struct stat status_of(const detail::Descriptor& file) {
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) throw Error(ErrorCode::io, detail::system_message(errno));
  return status;
}

}  // namespace

ByteStream::ByteStream(const detail::Descriptor& file, std::uint64_t start)
    : read_([descriptor = file.get(), at = static_cast<off_t>(start)](std::span<std::byte> into) mutable {
        ssize_t got = 0;
        while ((got = ::pread(descriptor, into.data(), into.size(), at)) < 0) {
          if (errno != EINTR) throw Error(ErrorCode::io, detail::system_message(errno));
        }
        at += got;
        return static_cast<std::size_t>(got);
      }) {
  const auto size = static_cast<std::uint64_t>(status_of(file).st_size);
  left_ = size - std::min(size, start);
}

std::size_t ByteStream::read(std::span<std::byte> into) {
  into = into.first(std::min<std::uint64_t>(into.size(), left_));
  std::size_t filled = 0;
  for (std::size_t got = 1; got > 0 && filled < into.size(); filled += got) got = read_(into.subspan(filled));
  left_ -= filled;
  return filled;
}

std::string ByteStream::read_text(std::size_t size) {
  std::string text(std::min<std::uint64_t>(size, left_), '\0');
  text.resize(read(std::as_writable_bytes(std::span(text))));
  return text;
}

Array ByteStream::read_array(Scalar type, const Shape& shape) {
  const std::size_t needed = data_bytes(type, shape);
  const auto check = [&](std::size_t present) {
    if (present >= needed) return;
    fail(ErrorCode::bad_image, "it is cut short: {} numbers of {} need {}, but it has {}; save the array again",
         shape_text(shape), to_string(type), detail::counted(needed, "byte"), detail::grouped(present));
  };
  check(left_);
  Array array = Array::uninitialized(type, shape);
  check(read(array.bytes()));
  return array;
}

std::size_t data_bytes(Scalar type, const Shape& shape) {
  if (std::ranges::count(shape, 0) != 0) return 0;
  std::size_t bytes = detail::size_of(type);
  for (const std::size_t extent : shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) {
      fail(ErrorCode::bad_image, "its header is damaged: no file holds {} numbers", shape_text(shape));
    }
  }
  return bytes;
}

detail::Descriptor open_seekable(const std::filesystem::path& path) {
  detail::Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const mode_t mode = status_of(file).st_mode;
  if (S_ISDIR(mode)) throw Error(ErrorCode::io, detail::system_message(EISDIR));
  return S_ISREG(mode) ? std::move(file) : detail::memory_file(detail::read_all(file.get(), "the pipe"));
}

}  // namespace cukload::job
