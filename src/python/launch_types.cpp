#include "python/launch_types.hpp"

#include "python/dispatch.hpp"
#include "python/launch_request.hpp"
#include "support/fail.hpp"

#include <structmember.h>

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace cukload::python {
namespace {

struct CallableHead {
  PyObject object;
  vectorcallfunc call;
};

/// A `ConfiguredKernel`, or a `Launch`, which has no kernel and can't be called.
struct LaunchObject {
  CallableHead head{};
  nb::object kernel{};
  LaunchRequest request{};
};

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): each is set once, and never freed.
PyTypeObject* launch_type = nullptr;
PyTypeObject* configured_type = nullptr;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

LaunchObject& launch_object(nb::handle object) noexcept { return *reinterpret_cast<LaunchObject*>(object.ptr()); }

nb::object new_launch_object(PyTypeObject* type) {
  PyObject* const object = PyObject_GC_New(PyObject, type);
  if (object == nullptr) throw nb::python_error();
  std::construct_at(&launch_object(object).kernel);
  new (&launch_object(object).request) LaunchRequest;
  PyObject_GC_Track(object);
  return nb::steal(object);
}

int traverse_launch_object(PyObject* self, visitproc visit, void* arg) noexcept {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(launch_object(self).kernel.ptr());
  Py_VISIT(launch_object(self).request.stream_owner.ptr());
  return 0;
}

void destroy_launch_object(PyObject* self) noexcept {
  PyTypeObject* const type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  std::destroy_at(&launch_object(self));
  PyObject_GC_Del(self);
  Py_DECREF(type);
}

template <void (&Read)(GivenArguments, LaunchRequest&)>
PyObject* make_launch(PyObject* /*callable*/, PyObject* const* values, std::size_t count, PyObject* names) noexcept {
  return as_slot([&] {
    nb::object launch = new_launch_object(launch_type);
    Read(GivenArguments::of_vectorcall(values, count, names), launch_object(launch).request);
    return launch;
  });
}

PyObject* make_cover(PyObject* module, PyObject* const* values, Py_ssize_t count, PyObject* names) noexcept {
  return make_launch<read_cover>(module, values, static_cast<std::size_t>(count), names);
}

PyObject* describe_launch(PyObject* self) noexcept {
  return as_slot([&] { return nb::str(describe_request(launch_object(self).request).c_str()); });
}

PyObject* call_configured(PyObject* self, PyObject* const* values, std::size_t count, PyObject* names) noexcept {
  return as_slot([&] {
    const auto& [head, kernel, request] = launch_object(self);
    nb::inst_ptr<Dispatch>(kernel)->call(kernel, request, GivenArguments::of_vectorcall(values, count, names));
    return nb::none();
  });
}

PyTypeObject* add_type(nb::module_& module, const char* name, const char* doc, unsigned flags,
                       std::vector<PyType_Slot> slots) {
  slots.push_back({Py_tp_dealloc, reinterpret_cast<void*>(destroy_launch_object)});
  slots.push_back({Py_tp_traverse, reinterpret_cast<void*>(traverse_launch_object)});
  slots.push_back({});
  PyType_Spec spec{.name = name,
                   .basicsize = sizeof(LaunchObject),
                   .itemsize = 0,
                   .flags = flags | static_cast<unsigned>(Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC |
                                                          Py_TPFLAGS_DISALLOW_INSTANTIATION),
                   .slots = slots.data()};
  const nb::handle type = PyType_FromSpec(&spec);
  if (!type.is_valid()) throw nb::python_error();
  type.attr("__doc__") = doc;
  module.attr(nb::object(type.attr("__name__"))) = type;
  return reinterpret_cast<PyTypeObject*>(type.ptr());
}

}  // namespace

PyObject* configure_kernel(PyObject* kernel, PyObject* key) noexcept {
  return as_slot([&] {
    if (!nb::inst_ready(kernel)) detail::fail(ErrorCode::bad_launch, "a kernel must come from module.kernel()");
    nb::object object = new_launch_object(configured_type);
    LaunchObject& configured = launch_object(object);
    configured.head.call = call_configured;
    configured.kernel = nb::borrow(kernel);
    if (Py_TYPE(key) == launch_type) {
      configured.request = launch_object(key).request;
    } else {
      read_brackets(key, configured.request);
    }
    return object;
  });
}

void bind_launch_types(nb::module_& module) {
  launch_type = add_type(module, "cukload._core.Launch",
                         "Launch(grid, block, **options) is the shape of a launch, and its options, for `kernel[...]`.",
                         0, {{Py_tp_repr, reinterpret_cast<void*>(describe_launch)}});
  launch_type->tp_vectorcall = make_launch<read_launch>;

  static std::array<PyMemberDef, 2> members{
      {{"__vectorcalloffset__", T_PYSSIZET, offsetof(CallableHead, call), READONLY, nullptr}}};
  configured_type =
      add_type(module, "cukload._core.ConfiguredKernel", "A kernel with the shape of a launch. Calling it launches.",
               Py_TPFLAGS_HAVE_VECTORCALL,
               {{Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)}, {Py_tp_members, members.data()}});

  static std::array<PyMethodDef, 2> functions{
      {{"cover", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(make_cover)), METH_FASTCALL | METH_KEYWORDS,
        "cover(items, block=None, **options)\n--\n\n"
        "A launch with a thread for each of `items`, rounded up to whole blocks. It takes the options of `Launch`."}}};
  if (PyModule_AddFunctions(module.ptr(), functions.data()) != 0) throw nb::python_error();
}

}  // namespace cukload::python
