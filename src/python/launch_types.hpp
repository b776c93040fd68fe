#pragma once

// `Launch`, `cover` and the result of `kernel[...]`. Each launch makes one or two of these objects, so they use
// Python's C API directly. Through nanobind, they would cost as much as all the checks of a call.

#include "python/binding.hpp"

namespace cukload::python {

void bind_launch_types(nb::module_& module);

/// The slot for `kernel[key]`, where `kernel` holds a `Dispatch`.
PyObject* configure_kernel(PyObject* kernel, PyObject* key) noexcept;

}  // namespace cukload::python
