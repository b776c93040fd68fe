#pragma once

#include "against/reference.hpp"
#include "output/json.hpp"
#include "run/prepare.hpp"

#include <span>

namespace cukload::cli {

/// What `--show-command` does in place of a launch.
void show_command(const Prepared& prepared, std::span<const ReferenceJob> references, const Options& options,
                  const GpuStartup& startup, Json& document);

}  // namespace cukload::cli
