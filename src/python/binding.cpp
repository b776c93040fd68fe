#include "python/binding.hpp"

#include "runtime/driver.hpp"

#include <map>
#include <mutex>

namespace cukload::python {

nb::handle conversion() {
  // Importing can release the GIL, so a static's own guard could deadlock.
  static nb::handle imported;
  if (!imported.is_valid()) imported = nb::module_::import_("cukload._conversion").release();
  return imported;
}

std::string type_name_of(nb::handle value) { return nb::str(value.type().attr("__name__")).c_str(); }

const Device& device_at(int ordinal) {
  detail::refuse_forked_child();
  static std::mutex mutex;
  static auto* const opened = new std::map<int, Device>;  // Never destroyed, because kernels may outlive it.
  const std::scoped_lock lock(mutex);
  return opened->try_emplace(ordinal, ordinal).first->second;
}

int current_device() {
  return without_gil([] {
    CUdevice device = 0;
    return detail::driver().cuCtxGetDevice(&device) == CUDA_SUCCESS ? device : 0;
  });
}

}  // namespace cukload::python

NB_MODULE(_core, module) {
  // Kernels often live in a module's variables until the interpreter ends.
  nanobind::set_leak_warnings(false);
  cukload::python::bind_errors();
  cukload::python::bind_images(module);
  cukload::python::bind_launches(module);
  cukload::python::bind_programs(module);
  cukload::python::bind_measuring(module);
}
