#include "job/spec/formula.hpp"

#include <fmt/format.h>

namespace cukload::job {

std::string extents_text(Dim3 extents) {
  if (extents.z != 1) return fmt::format("{},{},{}", extents.x, extents.y, extents.z);
  return extents.y == 1 ? std::to_string(extents.x) : fmt::format("{},{}", extents.x, extents.y);
}

}  // namespace cukload::job
