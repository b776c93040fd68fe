#pragma once

namespace cukload::cli {

/// What only `profile` takes.
struct ProfileOptions {};

}  // namespace cukload::cli
