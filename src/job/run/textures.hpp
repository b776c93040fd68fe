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
  /// What `Binding::on_device` gives, with a new texture's handle wherever the value has one.
  /// `memories` has one for each of the buffers.
  [[nodiscard]] std::vector<std::byte> bind(const Binding& value, const BufferSet& buffers,
                                            std::span<const Memory> memories);

private:
  class Texture;
  std::vector<std::shared_ptr<Texture>> textures_;
};

}  // namespace cukload::job
