#pragma once

#include <cukload/buffer.hpp>
#include <cukload/device.hpp>

#include "job/plan/buffer_set.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace cukload::job {

/// A planned buffer on the device, between two zones of known bytes that show a write past either end.
class GuardedBuffer {
public:
  static constexpr std::size_t guard_bytes = std::size_t{64} * 1024;

  /// Allocates, but uploads nothing. `planned` must outlive this object. Each `number` gives different guard bytes.
  GuardedBuffer(const Device& device, const PlannedBuffer& planned, std::size_t number);

  /// What lies between the guards.
  [[nodiscard]] Memory inside() const { return memory_.view_bytes(guard_bytes, planned_->data.bytes().size()); }

  void upload_guards() const;

  /// Says what was written outside the buffer, if anything was.
  [[nodiscard]] std::optional<std::string> overrun() const;

private:
  [[nodiscard]] std::vector<std::byte> guard() const;
  [[nodiscard]] std::size_t end() const noexcept { return guard_bytes + planned_->data.bytes().size(); }

  const PlannedBuffer* planned_;
  std::size_t number_;
  Memory memory_;
};

}  // namespace cukload::job
