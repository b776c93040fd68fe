#pragma once

#include <cukload/buffer.hpp>

#include "job/plan/plan.hpp"

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace cukload::job {

/// Makes the texture objects of a launch, and keeps them and their arrays.
class Textures {
public:
  /// Returns `value.on_device(memories)`, with the handle of a new texture in each place that needs one. `memories` has
  /// an entry for each buffer.
  [[nodiscard]] std::vector<std::byte> bind(const Binding& value, const BufferSet& buffers,
                                            std::span<const Memory> memories);

private:
  class Texture;
  std::vector<std::shared_ptr<Texture>> textures_;
};

}  // namespace cukload::job
