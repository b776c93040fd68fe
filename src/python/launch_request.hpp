#pragma once

// Reads the shape and the options of a launch from Python's values.

#include <cukload/launch.hpp>

#include "python/binding.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cukload::python {

/// The shape of a launch, and the caller's choice of where it runs.
struct LaunchRequest {
  LaunchConfig config{};
  std::optional<int> device{};
  std::optional<CUstream_st*> stream{};
  nb::object stream_owner{};
};

/// Reads `kernel[grid, block, shared_bytes, stream]`, whose last two parts are optional.
void read_brackets(nb::handle key, LaunchRequest& request);

/// These read the arguments of `cover` and of `Launch`.
void read_cover(GivenArguments arguments, LaunchRequest& request);
void read_launch(GivenArguments arguments, LaunchRequest& request);

[[nodiscard]] std::string describe_request(const LaunchRequest& request);

}  // namespace cukload::python
