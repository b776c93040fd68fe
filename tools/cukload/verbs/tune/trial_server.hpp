#pragma once

#include "options/options.hpp"

namespace cukload::cli {

/// Compiles, checks and times variants as the requests on standard input say, until there are no more.
void serve_sweep(const Options& options, int device);

}  // namespace cukload::cli
