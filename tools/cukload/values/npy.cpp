#include "values/npy.hpp"

#include "support/fail.hpp"
#include "support/file.hpp"
#include "support/text.hpp"
#include "values/npy_header.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>

namespace cukload::cli {
namespace {

using detail::fail;

constexpr std::size_t max_header_bytes = std::size_t{1} << 20;

/// A file that is read straight into its array, since it may be too large to hold twice. Errors give the cause alone.
class DataFile {
public:
  explicit DataFile(const std::filesystem::path& path) : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    struct stat status{};
    if (!file_ || ::fstat(file_.get(), &status) != 0) throw Error(ErrorCode::io, detail::system_message(errno));
    if (S_ISREG(status.st_mode)) size_ = static_cast<std::size_t>(status.st_size);
  }

  /// Nothing for a pipe.
  [[nodiscard]] std::optional<std::size_t> bytes_left() const noexcept {
    return size_ ? std::optional(*size_ - std::min(*size_, position_)) : std::nullopt;
  }

  /// Stops short only at the end of the file.
  std::size_t read(std::span<std::byte> into) {
    std::size_t filled = 0;
    while (filled < into.size()) {
      const ssize_t got = ::read(file_.get(), into.data() + filled, into.size() - filled);
      if (got == 0) break;
      if (got < 0 && errno != EINTR) throw Error(ErrorCode::io, detail::system_message(errno));
      if (got > 0) filled += static_cast<std::size_t>(got);
    }
    position_ += filled;
    return filled;
  }

  std::string read_text(std::size_t size) {
    std::string text(size, '\0');
    text.resize(read(std::as_writable_bytes(std::span(text))));
    return text;
  }

  std::string read_rest() { return detail::read_all(file_.get(), "the pipe"); }

private:
  detail::Descriptor file_;
  std::optional<std::size_t> size_;
  std::size_t position_ = 0;
};

template <class Read>
Array read_named(const std::filesystem::path& path, const Read& read) {
  try {
    DataFile file(path);
    return read(file);
  } catch (const Error& error) {
    fail(error.code(), "can't read {}: {}", path.native(), error.what());
  }
}

NpyHeader read_header(DataFile& file) {
  const auto next = [&](std::size_t size) {
    std::string text = file.read_text(size);
    if (text.size() < size) fail(ErrorCode::bad_image, "it is cut short inside its header; save the array again");
    return text;
  };
  const std::string magic = file.read_text(npy_magic.size());
  if (magic.empty()) fail(ErrorCode::bad_image, "it is empty; save the array again");
  if (magic.starts_with("PK")) {
    fail(ErrorCode::bad_image, "it is a .npz or another zip archive; unzip it, or save one array with numpy.save");
  }
  if (!npy_magic.starts_with(magic)) {
    fail(ErrorCode::bad_image, "it is not a .npy file; write it with numpy.save, or name it .bin if it has no header");
  }
  const int version = static_cast<unsigned char>(next(2).front());
  if (version < 1 || version > 3) {
    fail(ErrorCode::bad_image, "it has .npy version {}, and only versions 1 to 3 are known", version);
  }
  const std::string length_bytes = next(version == 1 ? 2 : 4);
  std::size_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  if (length > max_header_bytes) {
    fail(ErrorCode::bad_image, "its header claims {}, past the limit of {}; save the array again",
         detail::byte_size(length), detail::byte_size(max_header_bytes));
  }
  return parse_npy_header(next(length));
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

Array read_data(DataFile& file, Scalar type, const Shape& shape) {
  const std::size_t needed = data_bytes(type, shape);
  const auto check = [&](std::size_t present) {
    if (present >= needed) return;
    fail(ErrorCode::bad_image, "it is cut short: {} numbers of {} need {}, but it has {}; save the array again",
         shape_text(shape), to_string(type), detail::counted(needed, "byte"), detail::grouped(present));
  };
  check(file.bytes_left().value_or(needed));
  Array array = Array::uninitialized(type, shape);
  check(file.read(array.bytes()));
  return array;
}

void swap_bytes(Array& array) {
  const std::size_t size = detail::size_of(array.type());
  std::byte* const data = array.bytes().data();
  for (std::size_t index = 0; index < array.count(); ++index) {
    std::reverse(data + index * size, data + (index + 1) * size);
  }
}

/// `extents` leaves out the two parts of a complex number, which stay side by side.
Array to_c_order(const Array& fortran, const Shape& extents, std::size_t item_bytes) {
  Array result = Array::uninitialized(fortran.type(), fortran.shape());
  Shape strides(extents.size(), item_bytes);
  for (std::size_t axis = 1; axis < extents.size(); ++axis) strides[axis] = strides[axis - 1] * extents[axis - 1];

  const std::byte* const source = fortran.bytes().data();
  const std::span<std::byte> target = result.bytes();
  Shape position(extents.size(), 0);
  std::size_t from = 0;
  for (std::size_t to = 0; to < target.size(); to += item_bytes) {
    std::memcpy(target.data() + to, source + from, item_bytes);
    for (std::size_t axis = extents.size(); axis-- > 0;) {
      from += strides[axis];
      if (++position[axis] < extents[axis]) break;
      from -= strides[axis] * extents[axis];
      position[axis] = 0;
    }
  }
  return result;
}

}  // namespace

Array read_npy(const std::filesystem::path& path) {
  return read_named(path, [](DataFile& file) {
    const NpyHeader header = read_header(file);
    Shape shape = header.shape;
    if (header.complex) shape.push_back(2);
    Array array = read_data(file, header.type, shape);
    if (header.big_endian) swap_bytes(array);
    if (!header.fortran_order || header.shape.size() < 2) return array;
    return to_c_order(array, header.shape, detail::size_of(header.type) * (header.complex ? 2 : 1));
  });
}

Array read_raw(const std::filesystem::path& path, Scalar type) {
  return read_named(path, [type](DataFile& file) {
    const auto shape_of = [type](std::size_t bytes) {
      if (bytes % detail::size_of(type) != 0) {
        fail(ErrorCode::bad_argument, "its {} are no whole number of {}, which has {} each",
             detail::counted(bytes, "byte"), to_string(type), detail::size_of(type));
      }
      return Shape{bytes / detail::size_of(type)};
    };
    if (const auto size = file.bytes_left()) return read_data(file, type, shape_of(*size));
    const std::string piped = file.read_rest();
    Array array = Array::uninitialized(type, shape_of(piped.size()));
    std::memcpy(array.bytes().data(), piped.data(), piped.size());
    return array;
  });
}

void write_npy(const std::filesystem::path& path, const Array& array) {
  if (array.type() == Scalar::bf16 || array.type() == Scalar::f8e4m3 || array.type() == Scalar::f8e5m2) {
    write_npy(path, converted(array, Scalar::f32));
    return;
  }
  std::string bytes = npy_preamble(array.type(), array.shape());
  if (array.count() != 0) bytes.append(reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size());
  detail::write_file(path, bytes);
}

}  // namespace cukload::cli
