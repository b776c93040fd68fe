#include "job/values/files/npy_header.hpp"

#include "image/arguments/scalar_types.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <charconv>

namespace cukload::job {
namespace {

using detail::fail;

[[noreturn]] void fail_damaged_header(std::string_view key) {
  fail(ErrorCode::bad_image, "its header is damaged: it has no readable '{}'; save the array again", key);
}

/// The header's text from the value of `key` on.
std::string_view after_key(std::string_view text, std::string_view key) {
  for (const char quote : {'\'', '"'}) {
    const std::size_t start = text.find(fmt::format("{0}{1}{0}", quote, key));
    if (start == std::string_view::npos) continue;
    const std::string_view rest = detail::trim(text.substr(start + key.size() + 2));
    if (rest.starts_with(':')) return detail::trim(rest.substr(1));
  }
  fail_damaged_header(key);
}

std::string_view what_dtype_holds(std::string_view code) {
  switch (code.empty() ? '?' : code.front()) {
    case 'O': return "Python objects";
    case 'S':
    case 'U': return "strings";
    case 'M':
    case 'm': return "dates or durations";
    case 'V': return "raw records";
    default: return "numbers of a type that no GPU has";
  }
}

void read_dtype(std::string_view value, Scalar expected, NpyHeader& header) {
  if (value.starts_with('[')) {
    fail(ErrorCode::bad_image, "it holds a structured array; save one field, or the bytes with array.view('u1')");
  }
  const bool quoted = value.starts_with('\'') || value.starts_with('"');
  const std::size_t end = quoted ? value.find(value.front(), 1) : std::string_view::npos;
  if (end > 32) fail_damaged_header("descr");
  const std::string_view descr = value.substr(1, end - 1);
  if (!std::ranges::all_of(descr, [](char c) { return c >= ' ' && c <= '~'; })) fail_damaged_header("descr");

  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  if (code == "V1" || code == "V2") {
    const Scalar usual = code == "V2" ? Scalar::bf16 : Scalar::f8e4m3;
    if (expected != usual) {
      fail(ErrorCode::bad_image,
           "it holds raw records (dtype '{}'), which is how NumPy saves {}, and they are read only as that type; save "
           "others as plain numbers, as with array.astype('float32')",
           descr, to_string(usual));
    }
    header.type = usual;
    return;
  }
  // A complex number is read as two real ones.
  std::string_view real_code = code;
  if (code == "c8") real_code = "f4";
  if (code == "c16") real_code = "f8";
  const auto* const dtype = detail::find_scalar_type(&detail::ScalarType::numpy, real_code);
  if (dtype == nullptr) {
    fail(ErrorCode::bad_image, "it holds {} (dtype '{}'); save plain numbers, as with array.astype('float32')",
         what_dtype_holds(code), descr);
  }
  header.type = dtype->scalar;
  header.complex = code.starts_with('c');
  header.big_endian = descr.starts_with('>');
}

Shape read_shape(std::string_view value) {
  const std::size_t end = value.find(')');
  if (!value.starts_with('(') || end == std::string_view::npos) fail_damaged_header("shape");
  std::vector<std::string_view> parts = detail::split(value.substr(1, end - 1), ',');
  if (detail::trim(parts.back()).empty()) parts.pop_back();
  if (parts.size() > max_file_dimensions) fail_damaged_header("shape");

  Shape shape;
  for (std::string_view part : parts) {
    part = detail::trim(part);
    if (part.ends_with('L')) part.remove_suffix(1);  // As Python 2 wrote a long.
    const auto [stop, error] = std::from_chars(part.data(), part.data() + part.size(), shape.emplace_back());
    if (error != std::errc{} || stop != part.data() + part.size()) fail_damaged_header("shape");
  }
  return shape;
}

}  // namespace

NpyHeader parse_npy_header(std::string_view text, Scalar expected) {
  NpyHeader header;
  read_dtype(after_key(text, "descr"), expected, header);
  header.shape = read_shape(after_key(text, "shape"));
  const std::string_view order = after_key(text, "fortran_order");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) fail_damaged_header("fortran_order");
  return header;
}

std::string npy_preamble(Scalar type, const Shape& shape) {
  std::vector<std::string> extents;
  extents.reserve(shape.size());
  for (const std::size_t extent : shape) extents.push_back(std::to_string(extent));
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   detail::size_of(type) == 1 ? '|' : '<', detail::scalar_type(type).numpy,
                                   detail::join(extents, ", "), shape.size() == 1 ? "," : "");

  // The data starts at a multiple of 64, after the magic, the version, the header's length and a newline.
  header.append(63 - (npy_magic.size() + 4 + header.size()) % 64, ' ');
  header += '\n';
  std::string preamble(npy_magic);
  preamble += {1, 0, static_cast<char>(header.size() & 0xFFU), static_cast<char>(header.size() >> 8U)};
  return preamble + header;
}

}  // namespace cukload::job
