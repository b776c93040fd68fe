#include "python/launch_request.hpp"

#include "runtime/launch/launch_shape.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <array>
#include <bit>
#include <vector>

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
  if (value.is_none()) return {};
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
    request.stream =
        std::bit_cast<CUstream_st*>(integer_option<std::uintptr_t>(conversion().attr("stream_handle")(value), name));
    request.stream_owner = nb::borrow(value);
  } else if (name == "device") {
    if (is_given) request.device = integer_option<int>(conversion().attr("device_number")(value), name);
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

struct ShapeValues {
  nb::handle first{};
  nb::handle block{};
};

/// Sets the options, and returns the two values that may also come by position. One that is left out is None.
ShapeValues read_call(GivenArguments arguments, std::string_view first_name, LaunchRequest& request) {
  if (arguments.positional.size() > 2)
    detail::fail(ErrorCode::bad_launch, "only {} and block go by position; name each other option", first_name);
  ShapeValues shape{.first = arguments.positional.empty() ? Py_None : arguments.positional[0],
                    .block = arguments.positional.size() < 2 ? Py_None : arguments.positional[1]};
  for (std::size_t i = 0; i < arguments.names.size(); ++i) {
    const std::string name = arguments.name(i);
    if (name != first_name && name != "block") {
      set_launch_option(request, name, arguments.named[i]);
    } else if (!std::exchange(name == "block" ? shape.block : shape.first, arguments.named[i]).is_none()) {
      detail::fail(ErrorCode::bad_launch, "the launch got two values for {}", name);
    }
  }
  return shape;
}

}  // namespace

void read_brackets(nb::handle key, LaunchRequest& request) {
  const std::span parts = PyTuple_Check(key.ptr()) ? items_of(key.ptr()) : std::span<PyObject* const>();
  if (parts.size() < 2 || parts.size() > 4) {
    detail::fail(ErrorCode::bad_launch,
                 "write kernel[grid, block], kernel[grid, block, shared_bytes, stream], "
                 "kernel[cukload.cover(n)] or kernel[cukload.Launch(...)]");
  }
  request.config.grid = extents_option(parts[0], "the grid");
  request.config.block = extents_option(parts[1], "the block");
  if (parts.size() > 2) set_launch_option(request, "shared_bytes", parts[2]);
  if (parts.size() > 3) set_launch_option(request, "stream", parts[3]);
}

void read_cover(GivenArguments arguments, LaunchRequest& request) {
  const auto [items, block] = read_call(arguments, "items", request);
  if (items.is_none()) detail::fail(ErrorCode::bad_launch, "cover needs a number of items");
  request.config.block = extents_option(block, "the block");
  request.config = cover(extents_option(items, "the number of items"), request.config);
}

void read_launch(GivenArguments arguments, LaunchRequest& request) {
  const auto [grid, block] = read_call(arguments, "grid", request);
  request.config.grid = extents_option(grid, "the grid");
  request.config.block = extents_option(block, "the block");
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

}  // namespace cukload::python
