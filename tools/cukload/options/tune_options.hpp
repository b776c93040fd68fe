#pragma once

namespace cukload::cli {

/// What only `tune` takes.
struct TuneOptions {};

}  // namespace cukload::cli
