#pragma once

#include "run/job.hpp"

#include <algorithm>

namespace cukload::cli {

/// Whether the launch still has the inputs and sizes that the file's author wrote expectations for.
[[nodiscard]] inline bool has_inputs_of_file(const Job& job, const Options& typed) {
  const Request& request = typed.request;
  // Sizes that are assumed can follow the launch's shape.
  const bool moves_sizes =
      (request.grid || request.block) && std::ranges::count(job.plan.params, Given::assumed, &Binding::given) != 0;
  return request.arguments.empty() && request.buffers.empty() && !request.seed && typed.sets.empty() &&
         typed.compile.defines.empty() && !moves_sizes;
}

}  // namespace cukload::cli
