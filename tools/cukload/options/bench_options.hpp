#pragma once

namespace cukload::cli {

/// What only `bench` takes.
struct BenchOptions {};

}  // namespace cukload::cli
