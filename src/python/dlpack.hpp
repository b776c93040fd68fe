#pragma once

// The parts of DLPack's binary interface, major version 1, that a consumer reads.

#include <cstdint>

namespace cukload::python {

inline constexpr std::uint32_t dlpack_major = 1;
inline constexpr std::uint64_t dlpack_read_only = 1;

// NOLINTBEGIN(performance-enum-size): the interface sets the size.
enum class DlpackPlace : std::int32_t { none = 0, cuda = 2, pinned = 3, managed = 13 };
// NOLINTEND(performance-enum-size)

enum class DlpackCode : std::uint8_t {
  signed_integer = 0,
  unsigned_integer = 1,
  floating = 2,
  opaque = 3,
  bfloat = 4,
  complex = 5,
  boolean = 6,
  f8e4m3 = 10,
  f8e5m2 = 12,
};

struct DlpackType {
  DlpackCode code;
  std::uint8_t bits;
  std::uint16_t lanes;
};

struct DlpackTensor {
  void* data;
  DlpackPlace place;
  std::int32_t device;
  std::int32_t dimensions;
  DlpackType type;
  const std::int64_t* shape;
  const std::int64_t* strides;  ///< In elements. Null for a dense tensor.
  std::uint64_t byte_offset;
};

/// What a capsule named "dltensor_versioned" holds. One named "dltensor" begins with its tensor.
struct DlpackVersionedTensor {
  std::uint32_t major;
  std::uint32_t minor;
  void* owner;
  void (*deleter)(DlpackVersionedTensor*);
  std::uint64_t flags;
  DlpackTensor tensor;
};

/// What `__dlpack_c_exchange_api__` holds. Each function returns 0, or else sets a Python exception.
struct DlpackExchange {
  std::uint32_t major;
  std::uint32_t minor;
  const DlpackExchange* older;
  void* allocate;
  void* export_owned;
  void* import_owned;
  int (*borrow)(void* object, DlpackTensor* tensor);  ///< May be null.
  int (*current_stream)(DlpackPlace place, std::int32_t device, void** stream);
};

}  // namespace cukload::python
