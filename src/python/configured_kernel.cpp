#include "python/configured_kernel.hpp"

#include "support/fail.hpp"

#include <structmember.h>

#include <array>
#include <cstddef>
#include <memory>

namespace cukload::python {
namespace {

struct CallableHead {
  PyObject object;
  vectorcallfunc call;
};

struct ConfiguredKernel {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): `PyObject_Init` sets the head's object.
  ConfiguredKernel(vectorcallfunc call, nb::handle owner, LaunchRequest&& shape) noexcept
      : kernel(nb::borrow(owner)), request(std::move(shape)) {
    head.call = call;
  }

  CallableHead head;
  nb::object kernel;
  LaunchRequest request;
};

PyTypeObject* configured_type = nullptr;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

PyObject* call_configured(PyObject* self, PyObject* const* args, std::size_t flagged_count, PyObject* names) noexcept {
  return as_slot([&] {
    const auto& configured = *reinterpret_cast<const ConfiguredKernel*>(self);
    const std::span keywords = names != nullptr ? items_of(names) : std::span<PyObject* const>();
    const auto count = static_cast<std::size_t>(PyVectorcall_NARGS(flagged_count)) + keywords.size();
    nb::inst_ptr<Dispatch>(configured.kernel)->call(configured.kernel, configured.request, {args, count}, keywords);
    return nb::none();
  });
}

void destroy_configured(PyObject* self) noexcept {
  std::destroy_at(reinterpret_cast<ConfiguredKernel*>(self));
  PyObject_Free(self);
  Py_DECREF(configured_type);
}

}  // namespace

void bind_configured_kernel(nb::module_& module) {
  static std::array<PyMemberDef, 2> members{
      {{"__vectorcalloffset__", T_PYSSIZET, offsetof(CallableHead, call), READONLY, nullptr}}};
  std::array<PyType_Slot, 4> slots{{{Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
                                    {Py_tp_dealloc, reinterpret_cast<void*>(destroy_configured)},
                                    {Py_tp_members, members.data()}}};
  PyType_Spec spec{.name = "cukload._core.ConfiguredKernel",
                   .basicsize = sizeof(ConfiguredKernel),
                   .itemsize = 0,
                   .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   .slots = slots.data()};
  const nb::handle type = PyType_FromSpec(&spec);
  if (!type.is_valid()) throw nb::python_error();
  type.attr("__doc__") = "A kernel with the shape of a launch. Calling it launches.";
  module.attr("ConfiguredKernel") = type;
  configured_type = reinterpret_cast<PyTypeObject*>(type.ptr());
}

nb::object configured_kernel(nb::handle kernel, LaunchRequest request) {
  if (!nb::inst_ready(kernel)) detail::fail(ErrorCode::bad_launch, "a kernel must come from module.kernel()");
  void* const memory = PyObject_Malloc(sizeof(ConfiguredKernel));
  if (memory == nullptr) throw std::bad_alloc();
  new (memory) ConfiguredKernel(call_configured, kernel, std::move(request));
  return nb::steal(PyObject_Init(static_cast<PyObject*>(memory), configured_type));
}

}  // namespace cukload::python
