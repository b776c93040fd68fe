#pragma once

// What every part of the extension module shares.

#include <cukload/device.hpp>

#include <nanobind/nanobind.h>

#include <exception>
#include <span>
#include <string>
#include <utility>

namespace cukload::python {

namespace nb = nanobind;

/// Runs `work` while other Python threads may run. The work must touch no Python object.
template <class Work>
decltype(auto) without_gil(Work&& work) {
  const nb::gil_scoped_release released;
  return std::forward<Work>(work)();
}

/// The module `cukload._conversion`, which knows the frameworks and Python's less common kinds of value.
[[nodiscard]] nb::handle conversion();

[[nodiscard]] std::string type_name_of(nb::handle value);

[[nodiscard]] inline std::span<PyObject* const> items_of(PyObject* tuple) noexcept {
  return {&PyTuple_GET_ITEM(tuple, 0), static_cast<std::size_t>(PyTuple_GET_SIZE(tuple))};
}

/// The arguments of a call from Python.
struct GivenArguments {
  std::span<PyObject* const> positional{};
  std::span<PyObject* const> named{};
  std::span<PyObject* const> names{};  ///< One for each of `named`.

  [[nodiscard]] static GivenArguments of_vectorcall(PyObject* const* values, std::size_t flagged_count,
                                                    PyObject* names) noexcept {
    const auto count = static_cast<std::size_t>(PyVectorcall_NARGS(flagged_count));
    if (names == nullptr) return {.positional = {values, count}};
    return {.positional = {values, count}, .named = {values + count, items_of(names).size()}, .names = items_of(names)};
  }

  [[nodiscard]] std::string name(std::size_t index) const { return nb::str(nb::handle(names[index])).c_str(); }
};

/// The device's primary context, which is created on first use and then kept. Call it without the GIL.
[[nodiscard]] const Device& device_at(int ordinal);

/// The device whose context is current on this thread, or else 0.
[[nodiscard]] int current_device();

/// For a callback of the library's. If the Python exception is a `cukload.Error`, throws the same `Error`.
void throw_if_own(const nb::python_error& error);

/// Sets Python's error, as a bound function that threw this would.
void raise_in_python(const std::exception_ptr& thrown) noexcept;

/// The body of a type's slot, which Python calls directly. `work` returns an `nb::object`.
template <class Work>
PyObject* as_slot(Work work) noexcept {
  try {
    return work().release().ptr();
  } catch (...) {
    raise_in_python(std::current_exception());
    return nullptr;
  }
}

void bind_errors();
void bind_images(nb::module_& module);
void bind_programs(nb::module_& module);
void bind_launches(nb::module_& module);
void bind_measuring(nb::module_& module);

}  // namespace cukload::python
