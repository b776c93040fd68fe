#include "python/pointer_rule.hpp"

#include "image/arguments/scalar.hpp"
#include "image/names/cxx_type.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>
#include <string>

namespace cukload::python {
namespace {

using detail::contains;
using detail::Layout;

/// The vector types of one, two and four components are aligned to their size, up to 16 bytes.
std::size_t alignment_of(const Type& type) {
  const std::size_t size = type.element_size;
  if (type.scalar == Scalar::none) return 1;
  if (contains(type.name, "[") || !std::has_single_bit(size)) return detail::size_of(type.scalar);
  return std::min<std::size_t>(size, contains(type.name, "4_32a") ? 32 : 16);
}

/// The debug information leaves out `alignas`, but a type's alignment always divides its size. No instruction needs
/// more than a tensor map's 64 bytes. `layout` may be null.
std::size_t strictest_alignment(const Layout* layout, std::size_t size) {
  if (layout != nullptr && layout->kind == Layout::Kind::array)
    return strictest_alignment(layout->parts.data(), layout->parts.front().size);
  return std::gcd(size, std::size_t{64});
}

void collect_numbers(const Layout& layout, std::set<Scalar>& types) {
  if (layout.kind == Layout::Kind::number) {
    types.insert(layout.type.scalar);
  } else if (layout.kind == Layout::Kind::pointer || layout.kind == Layout::Kind::opaque) {
    types.insert(Scalar::none);
  } else {
    for (const Layout& part : layout.parts) collect_numbers(part, types);
  }
}

}  // namespace

std::optional<Layout> pointed_pointer(const Layout& pointer) {
  const Type& type = pointer.type;
  if (type.kind != TypeKind::pointer || type.scalar != Scalar::none || !contains(type.name, "*")) return std::nullopt;
  Layout inner = pointer.parts.empty() ? Layout{.kind = Layout::Kind::pointer} : pointer.parts.front();
  inner.type = detail::describe_type(std::string_view(type.name).substr(0, type.name.rfind('*')));
  return inner.type.kind == TypeKind::pointer ? std::optional(std::move(inner)) : std::nullopt;
}

PointerRule::PointerRule(const Layout& pointer, bool takes_strides)
    : scalar_(pointer.type.scalar),
      element_size_(pointer.type.element_size),
      alignment_(alignment_of(pointer.type)),
      is_table_(pointed_pointer(pointer).has_value()),
      ignores_sign_(pointer.type.name.starts_with("char*") || pointer.type.name.starts_with("const char*")),
      may_write_(!pointer.type.read_only && !pointer.type.name.empty()),
      takes_strides_(takes_strides) {
  if (is_table_ || scalar_ != Scalar::none) return;
  // nvcc describes no struct whose fields the code doesn't use.
  const bool is_described = !pointer.parts.empty() && pointer.parts.front().size > 0;
  const Layout* const pointee = is_described ? pointer.parts.data() : nullptr;
  if (element_size_ == 0 && pointee != nullptr) element_size_ = pointee->size;
  is_struct_ = element_size_ > 0;
  if (!is_struct_) return;
  alignment_ = strictest_alignment(pointee, element_size_);
  if (pointee == nullptr) return;
  std::set<Scalar> types;
  collect_numbers(*pointee, types);
  has_known_fields_ = true;
  if (types.size() == 1) scalar_ = *types.begin();
}

bool PointerRule::takes_dtype(const ArrayView& array) const noexcept {
  const Scalar given = array.scalar();
  return (given == scalar_ && given != Scalar::none) || takes_other_dtype(array);
}

[[gnu::noinline]] bool PointerRule::takes_other_dtype(const ArrayView& array) const noexcept {
  const Scalar given = array.scalar();
  if (is_table_) return given == Scalar::i64 || given == Scalar::u64;
  const bool is_whole_element = array.bits == 8 * element_size_;
  if (array.code == DlpackCode::complex && scalar_ != Scalar::none)
    return detail::is_floating(scalar_) && array.bits == 16 * detail::size_of(scalar_) &&
           element_size_ >= array.bits / 8;
  if (!is_struct_) return scalar_ == Scalar::none || (ignores_sign_ && (given == Scalar::i8 || given == Scalar::u8));
  if (given == Scalar::u8 || !has_known_fields_) return true;
  // A library's own narrow float, such as `cutlass::half_t`, is a struct around an unsigned integer.
  const bool wraps_bits = scalar_ == detail::integer_of_size(element_size_, false) && element_size_ <= 2;
  return is_whole_element && (given == Scalar::none || (wraps_bits && detail::is_floating(given)));
}

void PointerRule::refuse_dtype(const ArrayView& array) const {
  if (is_table_)
    detail::fail(ErrorCode::bad_argument, "it takes an int64 array of addresses, but the array holds {}",
                 array.dtype());
  if (scalar_ == Scalar::none) {
    detail::fail(ErrorCode::bad_argument,
                 "it points to structs with fields of several types, but the array holds {}; "
                 "to pass its bytes, use .view(torch.uint8)",
                 array.dtype());
  }
  detail::fail(ErrorCode::bad_argument,
               "it takes {0}, but the array holds {1}; convert it with .to(torch.{0}) or .astype('{0}')",
               dtype_of(scalar_), array.dtype());
}

DeviceAddress PointerRule::address_of(ArrayView& array, CallPlacement& placement) const {
  constexpr ErrorCode code = ErrorCode::bad_argument;
  if (!array.is_on_gpu) detail::fail(code, "the array isn't on a GPU; move it there, as with .cuda()");
  if (!takes_dtype(array)) refuse_dtype(array);
  if (array.address == 0 && array.size() != 0)
    detail::fail(code, "the array has no memory of its own; pass the plain tensor that it wraps");
  if (!takes_strides_ && !array.is_contiguous()) {
    detail::fail(code,
                 "the array isn't contiguous; pass .contiguous(), or, if the kernel handles strides, "
                 "get the kernel with strided=True");
  }
  if ((array.address & (alignment_ - 1)) != 0 && array.size() != 0) {
    detail::fail(code, "it must be aligned to {} bytes, but the array starts at {:#x}; pass a copy, as with .clone(){}",
                 alignment_, array.address,
                 is_struct_ ? ", or, if the struct needs less alignment, pass cukload.Address(...)" : "");
  }
  if (is_struct_ && static_cast<std::size_t>(array.size()) * array.bits % (8 * element_size_) != 0) {
    detail::fail(code, "it points to elements of {}, and the array doesn't hold a whole number of them",
                 detail::counted(element_size_, "byte"));
  }
  if (array.is_read_only && may_write_) {
    detail::fail(code,
                 "the kernel may write through it, but the array is read-only; declare the pointer const, "
                 "or pass an array that may be changed");
  }
  placement.add(array);
  return array.address;
}

DeviceAddress PointerRule::address_of(nb::handle value, CallPlacement& placement) const {
  const DlpackExchange* const api = exchange_of(value);
  if (api == nullptr) return address_of_other(value, placement);
  ArrayView array = borrowed_view(*api, value);
  return address_of(array, placement);
}

[[gnu::noinline]] DeviceAddress PointerRule::address_of_other(nb::handle value, CallPlacement& placement) const {
  if (value.is_none()) return 0;
  if (std::optional<ArrayView> array = exported_view(value)) return address_of(*array, placement);
  if (nb::isinstance<RawAddress>(value)) return nb::cast<RawAddress>(value).value;
  detail::fail(ErrorCode::bad_argument, "it takes an array on the GPU or None, but {} was given{}", type_name_of(value),
               PyLong_Check(value.ptr()) ? "; if that is an address, pass cukload.Address(...)" : "");
}

}  // namespace cukload::python
