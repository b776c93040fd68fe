#include "python/array_view.hpp"

#include "image/arguments/scalar.hpp"
#include "runtime/driver.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <array>
#include <functional>
#include <numeric>
#include <unordered_map>

namespace cukload::python {
namespace {

using detail::fail;

struct KnownExchange {
  PyObject* type = nullptr;
  const DlpackExchange* api = nullptr;
};

const DlpackExchange* look_up_exchange(nb::handle type) {
  constexpr const char* capsule_name = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), capsule_name) == 0) return nullptr;
  const auto* api = static_cast<const DlpackExchange*>(PyCapsule_GetPointer(capsule.ptr(), capsule_name));
  while (api != nullptr && api->major != dlpack_major) api = api->older;
  return api != nullptr && api->borrow != nullptr ? api : nullptr;
}

/// Each type that has the table is kept alive, so that no other type can get its address.
[[gnu::noinline]] KnownExchange known_exchange(nb::handle type) {
  static auto* const known = new std::unordered_map<PyObject*, const DlpackExchange*>;
  if (const auto found = known->find(type.ptr()); found != known->end()) return {type.ptr(), found->second};
  const DlpackExchange* api = look_up_exchange(type);
  if (api == nullptr) return {};
  known->emplace(type.inc_ref().ptr(), api);
  return {type.ptr(), api};
}

[[noreturn]] void refuse_array(nb::handle value, nb::python_error error) {
  if (!error.matches(PyExc_Exception)) {
    error.restore();
    nb::raise_python_error();
  }
  fail(ErrorCode::bad_argument, "the {} can't be passed to a kernel: {}", type_name_of(value),
       detail::first_line(nb::str(error.value()).c_str()));
}

[[gnu::noinline]] void require_resolved(nb::handle value) {
  try {
    conversion().attr("require_resolved")(value);
  } catch (const nb::python_error& error) {
    refuse_array(value, error);
  }
}

/// The fields are assigned one by one, because g++ would first clear the whole view, which takes longer.
[[gnu::always_inline]] inline ArrayView view_of_tensor(const DlpackTensor& tensor) {
  const auto dimensions = static_cast<std::size_t>(tensor.dimensions);
  ArrayView view;
  if (tensor.data != nullptr) view.address = reinterpret_cast<std::uintptr_t>(tensor.data) + tensor.byte_offset;
  if (tensor.type.lanes == 1) view.code = tensor.type.code;
  view.bits = std::size_t{tensor.type.bits} * tensor.type.lanes;
  view.shape = {tensor.shape, dimensions};
  if (tensor.strides != nullptr) view.strides = {tensor.strides, dimensions};
  if (tensor.place == DlpackPlace::cuda) view.device = tensor.device;
  view.is_on_gpu = view.device || tensor.place == DlpackPlace::pinned || tensor.place == DlpackPlace::managed;
  return view;
}

ArrayView view_of_capsule(const nb::object& capsule) {
  ArrayView view;
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor") != 0) {
    view = view_of_tensor(*static_cast<const DlpackTensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor")));
  } else if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0) {
    const auto& held =
        *static_cast<const DlpackVersionedTensor*>(PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned"));
    if (held.major != dlpack_major)
      fail(ErrorCode::bad_argument, "the array has DLPack {}, and cukload reads version 1", held.major);
    view = view_of_tensor(held.tensor);
    view.is_read_only = (held.flags & dlpack_read_only) != 0;
  } else {
    fail(ErrorCode::bad_argument, "the array's __dlpack__ returned no DLPack capsule");
  }
  view.owner = capsule;
  return view;
}

/// The CUDA array interface names no device, so the driver is asked.
void locate(ArrayView& view) {
  const detail::Driver& cuda = detail::driver();
  unsigned type = 0;
  unsigned is_managed = 0;
  int ordinal = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 3> values{&type, &is_managed, &ordinal};
  cuda.check(cuda.cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(), view.address),
             "look up an array's address");
  view.is_on_gpu = type != 0;
  if (type == CU_MEMORYTYPE_DEVICE && is_managed == 0) view.device = ordinal;
}

/// `facts` is an `Interface` of `_conversion.py`.
ArrayView view_of_interface(nb::handle facts) {
  ArrayView view{.address = nb::cast<DeviceAddress>(facts.attr("address")),
                 .code = static_cast<DlpackCode>(nb::cast<std::uint8_t>(facts.attr("code"))),
                 .bits = nb::cast<std::size_t>(facts.attr("bits"))};
  const auto extents = nb::cast<nb::bytearray>(facts.attr("extents"));
  const std::span both(static_cast<const std::int64_t*>(extents.data()), extents.size() / sizeof(std::int64_t));
  view.shape = both.first(nb::cast<std::size_t>(facts.attr("dimensions")));
  view.strides = both.subspan(view.shape.size());
  view.owner = extents;
  if (view.address != 0) without_gil([&] { locate(view); });
  return view;
}

std::optional<ArrayView> view_of_export(nb::handle value) {
  const nb::object exported = conversion().attr("export")(value);
  if (exported.is_none()) return std::nullopt;
  const nb::object data = exported.attr("data");
  ArrayView view = PyCapsule_CheckExact(data.ptr()) ? view_of_capsule(data) : view_of_interface(data);
  view.is_read_only = view.is_read_only || nb::cast<bool>(exported.attr("read_only"));
  view.follows_stream = nb::cast<bool>(exported.attr("follows_stream"));
  if (const nb::object stream = exported.attr("stream"); !stream.is_none())
    view.stream =
        reinterpret_cast<CUstream_st*>(nb::cast<std::uintptr_t>(stream));  // NOLINT(performance-no-int-to-ptr)
  return view;
}

}  // namespace

Scalar ArrayView::scalar() const noexcept {
  using enum DlpackCode;
  switch (code) {
    case signed_integer:
    case unsigned_integer:
      return bits % 8 == 0 ? detail::integer_of_size(bits / 8, code == signed_integer) : Scalar::none;
    case floating:
      if (bits == 32) return Scalar::f32;
      if (bits == 16) return Scalar::f16;
      return bits == 64 ? Scalar::f64 : Scalar::none;
    case bfloat: return bits == 16 ? Scalar::bf16 : Scalar::none;
    case boolean: return bits == 8 ? Scalar::boolean : Scalar::none;
    case f8e4m3: return Scalar::f8e4m3;
    case f8e5m2: return Scalar::f8e5m2;
    default: return Scalar::none;
  }
}

std::string ArrayView::dtype() const {
  if (scalar() != Scalar::none) return dtype_of(scalar());
  return code == DlpackCode::complex ? fmt::format("complex{}", bits) : fmt::format("another {}-bit type", bits);
}

std::int64_t ArrayView::size() const noexcept {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

bool ArrayView::is_contiguous() const noexcept {
  std::int64_t dense = 1;
  for (std::size_t axis = strides.size(); axis-- > 0; dense *= shape[axis]) {
    if (shape[axis] != 1 && strides[axis] != dense) return size() == 0;
  }
  return true;
}

const DlpackExchange* exchange_of(nb::handle value) {
  static constinit KnownExchange latest;  // The GIL guards this.
  if (latest.type != value.type().ptr()) latest = known_exchange(value.type());
  return latest.api;
}

ArrayView borrowed_view(const DlpackExchange& api, nb::handle value) {
  DlpackTensor tensor{};
  if (api.borrow(value.ptr(), &tensor) != 0) refuse_array(value, nb::python_error());
  ArrayView view = view_of_tensor(tensor);
  view.exchange = &api;
  // A negated tensor is the imaginary part of a conjugated one, so it has gaps or one element.
  if (view.code == DlpackCode::complex || !view.is_contiguous() || view.size() == 1) require_resolved(value);
  return view;
}

std::optional<ArrayView> exported_view(nb::handle value) {
  try {
    return view_of_export(value);
  } catch (const nb::python_error& error) {
    refuse_array(value, error);
  }
}

std::optional<ArrayView> view_of(nb::handle value) {
  const DlpackExchange* const api = exchange_of(value);
  return api != nullptr ? borrowed_view(*api, value) : exported_view(value);
}

std::string dtype_of(Scalar scalar) {
  if (scalar == Scalar::boolean) return "bool";
  if (scalar == Scalar::bf16) return "bfloat16";
  if (scalar == Scalar::f8e4m3) return "float8_e4m3fn";
  if (scalar == Scalar::f8e5m2) return "float8_e5m2";
  const std::size_t bits = 8 * detail::size_of(scalar);
  if (detail::is_floating(scalar)) return fmt::format("float{}", bits);
  return fmt::format("{}int{}", detail::is_signed_integer(scalar) ? "" : "u", bits);
}

}  // namespace cukload::python
