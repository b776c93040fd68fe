#pragma once

#include <cukload/native.hpp>
#include <cukload/signature.hpp>

#include "image/arguments/layout.hpp"
#include "python/array_view.hpp"
#include "python/placement.hpp"

#include <cstddef>
#include <optional>

namespace cukload::python {

/// An address that the caller vouches for, which is passed unchecked.
struct RawAddress {
  DeviceAddress value = 0;
};

/// "const float*" for "const float* const*". Nothing unless the type points to a pointer.
[[nodiscard]] std::optional<detail::Layout> pointed_pointer(const detail::Layout& pointer);

/// Which arrays a pointer of one type may point to.
class PointerRule {
public:
  /// Takes any array, as for a parameter whose type isn't known.
  PointerRule() = default;
  /// `takes_strides` says that the kernel handles arrays that aren't contiguous.
  PointerRule(const detail::Layout& pointer, bool takes_strides);

  /// The address of an array, of a `RawAddress`, or of `None`. Throws `bad_argument` with the reason and the cure.
  [[nodiscard]] DeviceAddress address_of(nb::handle value, CallPlacement& placement) const;
  [[nodiscard]] DeviceAddress address_of(ArrayView& array, CallPlacement& placement) const;

private:
  [[nodiscard]] bool takes_dtype(const ArrayView& array) const noexcept;
  [[nodiscard]] bool takes_other_dtype(const ArrayView& array) const noexcept;
  [[nodiscard]] DeviceAddress address_of_other(nb::handle value, CallPlacement& placement) const;
  [[noreturn]] void refuse_dtype(const ArrayView& array) const;

  Scalar scalar_ = Scalar::none;  // The type of every number in the pointee, if they have one type.
  std::size_t element_size_ = 0;
  std::size_t alignment_ = 1;
  bool is_table_ = false;
  bool is_struct_ = false;
  bool has_known_fields_ = false;
  bool ignores_sign_ = false;
  bool may_write_ = false;
  bool takes_strides_ = false;
};

}  // namespace cukload::python
