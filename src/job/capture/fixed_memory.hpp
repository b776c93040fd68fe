#pragma once

// The GPU's memory at the addresses that another process had.

#include <cukload/device.hpp>

#include "job/capture/capture.hpp"

namespace cukload::job {

/// Something else of this process lies at a captured address. A new process is laid out differently.
class AddressTaken : public Error {
public:
  using Error::Error;
};

/// Maps memory at every allocation's address, unless an earlier call has. It stays until the process ends, so all the
/// jobs of one capture share it.
void map_captured_addresses(const Device& device, const Capture& capture);

/// A part of what has been mapped.
[[nodiscard]] Memory memory_at(const Device& device, std::uint64_t address, std::size_t bytes);

}  // namespace cukload::job
