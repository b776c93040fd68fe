#include "job/values/files/npy.hpp"

#include "job/values/files/npy_header.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstring>

namespace cukload::job {
namespace {

using detail::fail;

constexpr std::size_t max_header_bytes = std::size_t{1} << 20;

NpyHeader read_header(ByteStream& file, Scalar expected) {
  const auto next = [&](std::size_t size) {
    std::string text = file.read_text(size);
    if (text.size() < size) fail(ErrorCode::bad_image, "it is cut short inside its header; save the array again");
    return text;
  };
  const std::string magic = file.read_text(npy_magic.size());
  if (magic.empty()) fail(ErrorCode::bad_image, "it is empty; save the array again");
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
  return parse_npy_header(next(length), expected);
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

Array read_npy(ByteStream& file, Scalar expected) {
  const NpyHeader header = read_header(file, expected);
  Shape shape = header.shape;
  if (header.complex) shape.push_back(2);
  Array array = file.read_array(header.type, shape);
  if (header.big_endian) swap_bytes(array);
  if (!header.fortran_order || header.shape.size() < 2) return array;
  return to_c_order(array, header.shape, detail::size_of(header.type) * (header.complex ? 2 : 1));
}

std::string npy_bytes(const Array& array) {
  if (numpy_lacks(array.type())) return npy_bytes(converted(array, Scalar::f32));
  std::string bytes = npy_preamble(array.type(), array.shape());
  if (array.count() != 0) bytes.append(reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size());
  return bytes;
}

}  // namespace cukload::job
