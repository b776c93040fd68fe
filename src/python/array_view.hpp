#pragma once

#include <cukload/native.hpp>
#include <cukload/signature.hpp>

#include "python/binding.hpp"
#include "python/dlpack.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace cukload::python {

/// What a launch needs to know about a framework's array. It is valid while the array lives and keeps its shape.
struct ArrayView {
  DeviceAddress address = 0;
  DlpackCode code = DlpackCode::opaque;
  std::size_t bits = 0;  ///< Of one element.
  std::span<const std::int64_t> shape{};
  std::span<const std::int64_t> strides{};  ///< In elements. Empty for a dense array.
  std::optional<int> device{};              ///< Nothing for memory that every device can reach.
  bool is_on_gpu = true;
  bool is_read_only = false;

  const DlpackExchange* exchange = nullptr;  ///< If set, this tells the framework's current stream.
  std::optional<CUstream_st*> stream{};      ///< Otherwise, the stream on which the array's earlier work was queued.
  bool follows_stream = true;                ///< Whether the framework's later work is queued on that stream too.

  nb::object owner{};  ///< Owns the shape and strides of an exported array.

  /// `Scalar::none` for a complex number, and for a type that cukload doesn't know.
  [[nodiscard]] Scalar scalar() const noexcept;
  /// As the frameworks name it: "float32".
  [[nodiscard]] std::string dtype() const;
  [[nodiscard]] std::int64_t size() const noexcept;
  [[nodiscard]] bool is_contiguous() const noexcept;
};

/// The table through which the value's type lends its arrays, or null if it has none.
[[nodiscard]] const DlpackExchange* exchange_of(nb::handle value);

/// The two halves of `view_of`: for a value that has such a table, and for one that has none.
[[nodiscard]] ArrayView borrowed_view(const DlpackExchange& api, nb::handle value);
[[nodiscard]] std::optional<ArrayView> exported_view(nb::handle value);

/// Returns nothing if the value is no array. Throws `bad_argument` if the framework can't export it.
[[nodiscard]] std::optional<ArrayView> view_of(nb::handle value);

/// As the frameworks name the type: "float32" or "bfloat16".
[[nodiscard]] std::string dtype_of(Scalar scalar);

}  // namespace cukload::python
