#pragma once

// `--transfers`: three ways to copy between the host and the GPU.

#include <cukload/device.hpp>

#include "output/json.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace cukload::cli {

/// Median rates, in bytes a second.
struct Transfer {
  std::size_t bytes = 0;
  bool is_upload = false;
  double pageable = 0;  ///< Ordinary memory, handed to the driver.
  double staged = 0;    ///< The same memory through cukload, which passes a large copy through pinned chunks.
  double pinned = 0;
};

[[nodiscard]] std::vector<Transfer> measure_transfers(const Device& device);

void print_transfers(std::span<const Transfer> transfers);
[[nodiscard]] Json transfers_json(std::span<const Transfer> transfers);

}  // namespace cukload::cli
