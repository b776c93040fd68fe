// `kernel[...]`, and what may stand between its brackets and among its arguments.

#include "python/configured_kernel.hpp"
#include "python/dispatch.hpp"
#include "python/values.hpp"
#include "runtime/launch/launch_shape.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <bit>
#include <string>
#include <string_view>

namespace cukload::python {
namespace {

template <class Integer>
Integer integer_option(nb::handle value, std::string_view name) {
  Integer number = 0;
  if (PyIndex_Check(value.ptr()) == 0 || !nb::try_cast(value, number))
    detail::fail(ErrorCode::bad_launch, "{} must be an integer in its range, and is {}", name, nb::repr(value).c_str());
  return number;
}

[[gnu::noinline]] Dim3 any_extents(nb::handle value, std::string_view name) {
  if (value.is_none()) return {};
  if (!PyTuple_Check(value.ptr()) && !PyList_Check(value.ptr())) return integer_option<std::int64_t>(value, name);
  const std::size_t count = nb::len(value);
  if (count < 1 || count > 3) detail::fail(ErrorCode::bad_launch, "{} has one to three extents, not {}", name, count);
  std::array<std::int64_t, 3> extents{1, 1, 1};
  for (std::size_t axis = 0; axis < count; ++axis)
    extents.at(axis) = integer_option<std::int64_t>(nb::object(value[axis]), name);
  const Dim3 given(extents[0], extents[1], extents[2]);
  return given.given() ? given : Dim3(0);
}

Dim3 extents_option(nb::handle value, std::string_view name) {
  int overflow = 1;
  const std::int64_t number = PyLong_CheckExact(value.ptr()) ? PyLong_AsLongAndOverflow(value.ptr(), &overflow) : 0;
  return overflow == 0 ? Dim3(number) : any_extents(value, name);
}

void set_launch_option(LaunchRequest& request, std::string_view name, nb::handle value) {
  LaunchConfig& config = request.config;
  const bool is_given = !value.is_none();
  if (name == "shared_bytes") {
    config.shared_bytes = integer_option<std::size_t>(value, name);
  } else if (name == "stream") {
    if (!is_given) return;
    request.stream = std::bit_cast<CUstream_st*>(nb::cast<std::uintptr_t>(conversion().attr("stream_handle")(value)));
    request.stream_owner = nb::borrow(value);
  } else if (name == "device") {
    if (is_given) request.device = nb::cast<int>(conversion().attr("device_number")(value));
  } else if (name == "cluster") {
    config.cluster = extents_option(value, name);
  } else if (name == "cooperative" || name == "dependent") {
    (name == "dependent" ? config.dependent : config.cooperative) = static_cast<bool>(nb::bool_(value));
  } else if (name == "priority" || name == "carveout") {
    if (is_given) (name == "priority" ? config.priority : config.carveout) = integer_option<int>(value, name);
  } else {
    detail::fail(ErrorCode::bad_launch,
                 "a launch has no option {}; it has shared_bytes, stream, device, cluster, "
                 "cooperative, dependent, priority and carveout",
                 name);
  }
}

LaunchRequest request_with(const LaunchConfig& config, const nb::kwargs& options) {
  LaunchRequest request{.config = config};
  for (const auto [name, value] : options) set_launch_option(request, nb::str(name).c_str(), value);
  return request;
}

LaunchRequest covering(nb::handle items, nb::handle block, const nb::kwargs& options) {
  return request_with(
      cover(extents_option(items, "the number of items"), {.block = extents_option(block, "the block")}), options);
}

LaunchConfig grid_of_blocks(nb::handle grid, nb::handle block) {
  return {.grid = extents_option(grid, "the grid"), .block = extents_option(block, "the block")};
}

LaunchRequest request_in_brackets(nb::handle key) {
  const std::span parts = PyTuple_Check(key.ptr()) ? items_of(key.ptr()) : std::span<PyObject* const>();
  if (parts.size() < 2 || parts.size() > 4) {
    if (LaunchRequest* given = nullptr; nb::try_cast(key, given, false) && given != nullptr) return *given;
    detail::fail(ErrorCode::bad_launch,
                 "write kernel[grid, block], kernel[grid, block, shared_bytes, stream], "
                 "kernel[cukload.cover(n)] or kernel[cukload.Launch(...)]");
  }
  LaunchRequest request{.config = grid_of_blocks(parts[0], parts[1])};
  if (parts.size() > 2) set_launch_option(request, "shared_bytes", parts[2]);
  if (parts.size() > 3) set_launch_option(request, "stream", parts[3]);
  return request;
}

/// This is a slot, because dispatching it as a bound method would add about 100 ns to each launch.
PyObject* configure_kernel(PyObject* self, PyObject* key) noexcept {
  return as_slot([&] { return configured_kernel(self, request_in_brackets(key)); });
}

std::string describe_request(const LaunchRequest& request) {
  const LaunchConfig& config = request.config;
  std::vector<std::string> parts;
  for (const auto& [name, extents] : {std::pair("items", config.items),
                                      {"grid", config.grid},
                                      {"block", config.block},
                                      {"cluster", config.cluster}}) {
    if (extents.given()) parts.push_back(fmt::format("{}={}", name, detail::to_string(extents)));
  }
  if (config.shared_bytes != 0) parts.push_back(fmt::format("shared_bytes={}", config.shared_bytes));
  if (config.cooperative) parts.emplace_back("cooperative");
  return fmt::format("<cukload.Launch {}>", detail::join(parts, ", "));
}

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

void bind_argument_types(nb::module_& module) {
  nb::class_<RawAddress>(module, "Address", "A device address, which a kernel gets unchecked.")
      .def(nb::init<DeviceAddress>(), nb::arg("value"))
      .def("__repr__", [](const RawAddress& address) { return fmt::format("cukload.Address({:#x})", address.value); });
  nb::enum_<Swizzle>(module, "Swizzle")
      .value("bytes_0", Swizzle::none)
      .value("bytes_32", Swizzle::bytes_32)
      .value("bytes_64", Swizzle::bytes_64)
      .value("bytes_128", Swizzle::bytes_128);
  nb::class_<MappedArray>(module, "TensorMap", "A descriptor for the Tensor Memory Accelerator, from `tensor_map`.")
      .def_ro("array", &MappedArray::array)
      .def("__repr__", [](const MappedArray& mapped) {
        return fmt::format("<cukload.TensorMap of the array at {:#x}>", mapped.address);
      });
  module.def("map_array", map_array);
}

}  // namespace

void bind_launches(nb::module_& module) {
  bind_argument_types(module);
  const auto block = nb::arg("block").none() = nb::none();
  nb::class_<LaunchRequest>(module, "Launch", "The shape of a launch, and its options, for `kernel[...]`.")
      .def(
          "__init__",
          [](LaunchRequest* self, nb::handle grid, nb::handle threads, const nb::kwargs& options) {
            new (self) LaunchRequest(request_with(grid_of_blocks(grid, threads), options));
          },
          nb::arg("grid").none() = nb::none(), block, nb::arg("options"))
      .def("__repr__", describe_request);
  module.def(
      "cover", covering, nb::arg("items"), block, nb::arg("options"),
      "A launch with a thread for each of `items`, rounded up to whole blocks. It takes the options of `Launch`.");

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
  bind_configured_kernel(module);
  const std::array<PyType_Slot, 2> slots{{{Py_mp_subscript, reinterpret_cast<void*>(configure_kernel)}}};
  nb::class_<Dispatch>(module, "Dispatch", nb::type_slots(slots.data()))
      .def(nb::init<std::string, std::vector<std::string>, std::vector<Dispatch::Decider>>());
}

}  // namespace cukload::python
