// Binds kernels, and the types that may stand among their arguments.

#include "python/dispatch.hpp"
#include "python/launch_types.hpp"
#include "python/values.hpp"
#include "support/fail.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <string>

namespace cukload::python {
namespace {

MappedArray map_array(nb::handle value, std::vector<std::int64_t> box, std::vector<std::int64_t> steps, Swizzle swizzle,
                      std::size_t l2_promotion_bytes, bool fill_with_nan) {
  std::optional<ArrayView> array = view_of(value);
  if (!array)
    detail::fail(ErrorCode::bad_argument, "a tensor map describes an array, but {} was given", type_name_of(value));
  if (array->scalar() == Scalar::none)
    detail::fail(ErrorCode::bad_argument, "a tensor map can't describe {}", array->dtype());
  const TensorLayout layout{.shape = {array->shape.begin(), array->shape.end()},
                            .box = std::move(box),
                            .strides = array->is_contiguous()
                                           ? std::vector<std::int64_t>()
                                           : std::vector(array->strides.begin(), array->strides.end()),
                            .steps = std::move(steps),
                            .type = array->scalar(),
                            .swizzle = swizzle,
                            .l2_promotion_bytes = l2_promotion_bytes,
                            .fill_with_nan = fill_with_nan};
  std::int64_t reach = layout.strides.empty() ? array->size() : 1;
  for (std::size_t axis = 0; axis < layout.strides.size(); ++axis)
    reach += (layout.shape[axis] - 1) * std::max<std::int64_t>(layout.strides[axis], 0);
  const std::size_t bytes = static_cast<std::size_t>(reach) * array->bits / 8;

  CallPlacement placement(std::nullopt, std::nullopt);
  const DeviceAddress address = PointerRule({}, true).address_of(*array, placement);
  placement.settle();
  auto map = without_gil([&] {
    // The framework has vouched for the memory, which may span several of the driver's mappings.
    const auto memory =
        detail::Access::make<Memory>(detail::Access::context(device_at(placement.device())), address, bytes);
    return std::make_shared<const TensorMap>(memory, layout);
  });
  return {.map = std::move(map), .array = nb::borrow(value), .address = address};
}

/// Lets Python free an array that holds its own map.
int traverse_map(PyObject* self, visitproc visit, void* arg) noexcept {
  Py_VISIT(Py_TYPE(self));
  if (nb::inst_ready(self)) Py_VISIT(nb::inst_ptr<MappedArray>(self)->array.ptr());
  return 0;
}

void bind_argument_types(nb::module_& module) {
  nb::class_<RawAddress>(module, "Address", "A device address, which a kernel gets unchecked.")
      .def(nb::init<DeviceAddress>(), nb::arg("value"))
      .def("__repr__", [](const RawAddress& address) { return fmt::format("cukload.Address({:#x})", address.value); });
  nb::enum_<Swizzle>(module, "Swizzle")
      .value("bytes_0", Swizzle::none)
      .value("bytes_32", Swizzle::bytes_32)
      .value("bytes_64", Swizzle::bytes_64)
      .value("bytes_128", Swizzle::bytes_128);
  const std::array<PyType_Slot, 2> slots{{{Py_tp_traverse, reinterpret_cast<void*>(traverse_map)}}};
  nb::class_<MappedArray>(module, "TensorMap", "A descriptor for the Tensor Memory Accelerator, from `tensor_map`.",
                          nb::type_slots(slots.data()))
      .def_ro("array", &MappedArray::array)
      .def("__repr__", [](const MappedArray& mapped) {
        return fmt::format("<cukload.TensorMap of the array at {:#x}>", mapped.address);
      });
  module.def("map_array", map_array);
}

}  // namespace

void bind_launches(nb::module_& module) {
  bind_argument_types(module);
  nb::class_<Kernel>(module, "LoadedKernel")
      .def("costs", &Kernel::costs, nb::call_guard<nb::gil_scoped_release>())
      .def(
          "warm_up",
          [](const Kernel& kernel, std::size_t printf_bytes, std::size_t heap_bytes, std::size_t stack_bytes,
             std::size_t shared_bytes) {
            return kernel.warm_up({.printf_bytes = printf_bytes,
                                   .heap_bytes = heap_bytes,
                                   .stack_bytes = stack_bytes,
                                   .shared_bytes = shared_bytes});
          },
          nb::call_guard<nb::gil_scoped_release>());
  nb::enum_<Callee::Takes>(module, "Takes")
      .value("number", Callee::Takes::number)
      .value("array", Callee::Takes::array)
      .value("arrays", Callee::Takes::arrays)
      .value("anything", Callee::Takes::anything)
      .value("compound", Callee::Takes::compound);
  nb::class_<Callee>(module, "Callee").def("takes", &Callee::takes).def("may_write", &Callee::may_write);
  bind_launch_types(module);
  const std::array<PyType_Slot, 2> slots{{{Py_mp_subscript, reinterpret_cast<void*>(configure_kernel)}}};
  nb::class_<Dispatch>(module, "Dispatch", nb::type_slots(slots.data()))
      .def(nb::init<std::string, std::vector<std::string>, std::vector<Dispatch::Decider>>());
}

}  // namespace cukload::python
