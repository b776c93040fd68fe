#pragma once

// The attribute records in a cubin's `.nv.info`, `.nv.info.KERNEL` and `.nv.compat` sections.

#include "image/formats/byte_view.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// The section with a function's own attributes is named by this prefix and the function's symbol.
inline constexpr std::string_view function_info_prefix = ".nv.info.";

/// The records of `.nv.info` that are read. The EIATTR names are those that `cuobjdump -elf` prints.
enum class InfoCode : std::uint8_t {
  max_threads = 0x05,          ///< EIATTR_MAX_THREADS
  parameter_bank = 0x0A,       ///< EIATTR_PARAM_CBANK
  externs = 0x0F,              ///< EIATTR_EXTERNS
  required_block = 0x10,       ///< EIATTR_REQNTID
  frame_size = 0x11,           ///< EIATTR_FRAME_SIZE
  stack_size = 0x12,           ///< EIATTR_MIN_STACK_SIZE
  parameter = 0x17,            ///< EIATTR_KPARAM_INFO
  parameter_bytes = 0x19,      ///< EIATTR_CBANK_PARAM_SIZE
  max_stack_size = 0x23,       ///< EIATTR_MAX_STACK_SIZE
  registers = 0x2F,            ///< EIATTR_REGCOUNT
  cuda_version = 0x37,         ///< EIATTR_CUDA_API_VERSION
  required_cluster = 0x3D,     ///< EIATTR_CTA_PER_CLUSTER
  explicit_cluster = 0x3E,     ///< EIATTR_EXPLICIT_CLUSTER
  max_cluster_blocks = 0x3F,   ///< EIATTR_MAX_CLUSTER_RANK
  wide_parameter = 0x45,       ///< EIATTR_KPARAM_INFO_V2, for kernels with over 4 KiB of parameters
  barriers = 0x4C,             ///< EIATTR_NUM_BARRIERS
  annotations = 0x55,          ///< EIATTR_ANNOTATIONS
  blocks_are_clusters = 0x5B,  ///< EIATTR_BLOCKS_ARE_CLUSTERS
};

struct InfoAttribute {
  std::uint8_t code = 0;
  ByteView value{};

  /// One of the 32-bit words that most values are made of.
  [[nodiscard]] std::uint32_t word(std::uint64_t index) const {
    return value.read<std::uint32_t>(4 * index, "an attribute's value");
  }
};

[[nodiscard]] std::vector<InfoAttribute> read_attributes(const ByteView& section);

}  // namespace cukload::detail
