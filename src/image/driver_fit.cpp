#include "image/driver_fit.hpp"

#include "image/image_state.hpp"
#include "image/target.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <elf.h>

namespace cukload::detail {
namespace {

/// The newest PTX that a driver reads, as 87 for 8.7. CUDA 12.6 had no new PTX version, so from 12.6 on the minor
/// versions of CUDA 12 and PTX 8 differ by one.
int newest_ptx(int driver_version) {
  const int major = driver_version / 1000;
  const int minor = driver_version % 1000 / 10;
  return (major - 4) * 10 + (major == 12 && minor >= 6 ? minor - 1 : minor);
}

}  // namespace

void require_readable_ptx(const Image& image, int driver_version) {
  const int version = Access::state(image)->ptx_version;
  const int newest = newest_ptx(driver_version);
  // The rule is known up to CUDA 13. A later driver is left to accept or reject the PTX.
  if (version <= newest || driver_version >= 14000) return;
  fail(ErrorCode::wrong_target,
       "can't load {}: it is PTX {}.{}, and the newest that this driver (CUDA {}) supports is {}.{}; "
       "update the driver, or build with an older toolkit",
       image.name(), version / 10, version % 10, cuda_version(driver_version), newest / 10, newest % 10);
}

bool is_cubin_too_new(const Image& image, int driver_version) {
  // Before sm_100, only CUDA 13 and later write version 8 of the format.
  return driver_version < 13000 && image.format() == ImageFormat::cubin &&
         std::to_integer<int>(image.data()[EI_ABIVERSION]) >= 8 && parse_target(image.targets().front()).number < 100;
}

}  // namespace cukload::detail
