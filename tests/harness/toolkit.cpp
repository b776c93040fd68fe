#include "harness/toolkit.hpp"

#include "compile/nvrtc/nvrtc.hpp"
#include "support/toolkit/toolkit.hpp"

namespace cukload::test {

int nvrtc_version() {
  static const int version = detail::Nvrtc(detail::find_toolkit({})).version();
  return version;
}

bool has_device_runtime() {
  return std::filesystem::exists(detail::find_toolkit({}).nvrtc.parent_path() / "libcudadevrt.a");
}

}  // namespace cukload::test
