#pragma once

#include <cukload/dim3.hpp>
#include <cukload/export.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload {

/// A number's representation. New types are only ever appended.
enum class Scalar : std::uint8_t {
  none,  ///< Not a number, or not known.
  boolean,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f16,
  bf16,
  f32,
  f64,
  f8e4m3,
  f8e5m2,
};

/// The command line's spelling, such as "f32" or "bool".
[[nodiscard]] CUKLOAD_API std::string_view to_string(Scalar scalar) noexcept;

/// How much an image knows about a parameter or global.
enum class TypeKind : std::uint8_t {
  unknown,  ///< Only the size is known.
  integer,  ///< PTX's integer: the sign is unknown, and at eight bytes it may be a pointer.
  scalar,   ///< A number, or an enum whose underlying type is known.
  pointer,
  aggregate,  ///< A struct, a vector type or an array. Also an enum known by name alone.
};

/// The type of a parameter or global. A field that the image doesn't provide is empty, `none` or 0.
struct Type {
  TypeKind kind = TypeKind::unknown;
  /// As C++ writes it, with typedefs resolved: "const float*".
  std::string name{};
  /// The type of a number, or the type of the numbers in a pointee, a vector or an array.
  Scalar scalar = Scalar::none;
  /// The size of a pointer's pointee, or of one element of an array: 16 for `float4*`.
  std::size_t element_size = 0;
  /// A pointer to const.
  bool read_only = false;

  friend bool operator==(const Type&, const Type&) = default;
};

struct Parameter {
  std::string name{};  ///< Known only for a kernel compiled from source.
  Type type{};
  std::size_t offset = 0;
  std::size_t size = 0;

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

/// Registers that didn't fit, and go through local memory. The sizes count each spill instruction once for one thread,
/// as ptxas does.
struct Spills {
  std::size_t store_bytes = 0;
  std::size_t load_bytes = 0;

  friend bool operator==(const Spills&, const Spills&) = default;
};

/// What an image says about one of its kernels.
struct CUKLOAD_API KernelInfo {
  std::string name{};    ///< Qualified, with template arguments, without parameters: "geo::fill<int, 7>".
  std::string symbol{};  ///< The name that the driver knows, mangled unless the kernel is `extern "C"`.
  std::string arch{};    ///< "sm_90" or "sm_90a" for machine code, "compute_90" for PTX.
  std::vector<Parameter> params{};
  std::optional<int> registers{};  ///< For each thread. Unknown for PTX until it is assembled.
  std::size_t shared_bytes = 0;    ///< Static shared memory for each block.
  std::size_t local_bytes = 0;     ///< Stack and spills for each thread.
  int max_threads = 0;             ///< From `__launch_bounds__`; 0 without.
  Dim3 required_block{};           ///< Given if the kernel runs with this block only.
  Dim3 required_cluster{};         ///< Given if the kernel has `__cluster_dims__`.
  std::size_t constant_bytes = 0;  ///< The kernel's constant banks: parameters, the driver's fields and literals.
  int min_blocks = 0;              ///< From `__launch_bounds__`; 0 if the image doesn't record it.
  int max_cluster_blocks = 0;      ///< From `__launch_bounds__`; 0 if the image doesn't record it.
  int barriers = 0;                ///< The block-wide barriers that the kernel uses.
  std::optional<Spills> spills{};  ///< Given if the image or the compiler reports spills.
  bool needs_cluster = false;      ///< Each launch must give a cluster, of any size.
  /// A launch's grid counts clusters of `required_cluster` blocks, and not blocks, as with `__block_size__`.
  bool grid_counts_clusters = false;

  /// "gain(float* out, float factor, long long count)", as far as the image knows it.
  [[nodiscard]] std::string signature() const;

  friend bool operator==(const KernelInfo&, const KernelInfo&) = default;
};

enum class MemorySpace : std::uint8_t { device, constant, managed };

/// The enumerator's own spelling.
[[nodiscard]] constexpr std::string_view to_string(MemorySpace space) noexcept {
  if (space == MemorySpace::constant) return "constant";
  return space == MemorySpace::managed ? "managed" : "device";
}

/// What an image says about one of its `__device__`, `__constant__` or `__managed__` variables.
struct GlobalInfo {
  std::string name{};
  std::string symbol{};
  std::string arch{};
  MemorySpace space = MemorySpace::device;
  Type type{};
  std::size_t size = 0;

  friend bool operator==(const GlobalInfo&, const GlobalInfo&) = default;
};

}  // namespace cukload
