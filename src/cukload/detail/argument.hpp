#pragma once

// Nothing in this file is public API: it carries C++ types across the library's boundary.

#include <cukload/buffer.hpp>
#include <cukload/export.hpp>
#include <cukload/native.hpp>
#include <cukload/signature.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

namespace cukload {
class TensorMap;
}  // namespace cukload

namespace cukload::detail {

template <class T>
consteval Scalar scalar_of() {
  constexpr bool is_signed = std::is_signed_v<T>;
  if constexpr (std::is_enum_v<T>) {
    return scalar_of<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return Scalar::boolean;
  } else if constexpr (std::is_same_v<T, float>) {
    return Scalar::f32;
  } else if constexpr (std::is_same_v<T, double>) {
    return Scalar::f64;
  } else if constexpr (std::is_integral_v<T>) {
    if (sizeof(T) == 1) return is_signed ? Scalar::i8 : Scalar::u8;
    if (sizeof(T) == 2) return is_signed ? Scalar::i16 : Scalar::u16;
    if (sizeof(T) == 4) return is_signed ? Scalar::i32 : Scalar::u32;
    if (sizeof(T) == 8) return is_signed ? Scalar::i64 : Scalar::u64;
  }
  return Scalar::none;
}

/// Host views are trivially copyable, but the data that they refer to would stay behind on the host.
template <class T>
inline constexpr bool is_host_view = std::is_same_v<T, std::string_view>;
template <class T, std::size_t Extent>
inline constexpr bool is_host_view<std::span<T, Extent>> = true;

/// One argument of a launch. The argument may refer to a struct's bytes or to a buffer, and owns neither.
struct Argument {
  enum class Kind : std::uint8_t {
    number,
    enumerator,
    address,  ///< An `unsigned long long`, which is both a number and `CUdeviceptr`.
    pointer,
    const_pointer,
    object,  ///< A struct.
    bytes,   ///< Laid out by the caller.
  };

  Kind kind = Kind::bytes;
  Scalar scalar = Scalar::none;  ///< The type of a number, or of a pointer's pointee.
  /// The value's size. For a pointer, the pointee's size, or 0 if the pointer is untyped.
  std::size_t size = 0;
  std::uint64_t bits = 0;  ///< A number's bytes, a pointer's address, or the address of a tensor map's tensor.
  /// For a struct, its bytes. For a buffer, its context, so that a launch can refuse a buffer from another device.
  const void* referent = nullptr;

  template <class Element>
  static Argument pointer_to(std::uint64_t address, const void* context) noexcept {
    using Plain = std::remove_cv_t<Element>;
    Argument argument{
        .kind = std::is_const_v<Element> ? Kind::const_pointer : Kind::pointer, .bits = address, .referent = context};
    if constexpr (!std::is_same_v<Plain, std::byte> && !std::is_void_v<Plain>) {
      argument.scalar = scalar_of<Plain>();
      if constexpr (requires { sizeof(Plain); }) argument.size = sizeof(Plain);
    }
    return argument;
  }

  static Argument of(const Memory& memory) noexcept { return pointer_to<void>(memory.native(), memory.context_.get()); }

  template <class T>
  static Argument of(const Buffer<T>& buffer) noexcept {
    return pointer_to<T>(buffer.native(), buffer.context_.get());
  }

  CUKLOAD_API static Argument of(const TensorMap& map) noexcept;

  template <class T>
    requires(!std::is_base_of_v<Memory, T>)
  static Argument of(const T& value) noexcept {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_array_v<T> && !is_host_view<T>,
                  "a kernel takes numbers, device pointers, buffers and plain structs: "
                  "upload a host container or array first");
    if constexpr (std::is_null_pointer_v<T>) {
      return pointer_to<void>(0, nullptr);
    } else if constexpr (std::is_pointer_v<T>) {
      return pointer_to<std::remove_pointer_t<T>>(reinterpret_cast<std::uintptr_t>(value), nullptr);
    } else if constexpr (std::is_same_v<T, long double>) {
      return of(static_cast<double>(value));
    } else if constexpr (scalar_of<T>() != Scalar::none) {
      constexpr Kind plain = std::is_enum_v<T> ? Kind::enumerator : Kind::number;
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, &value, sizeof(T));
      return {.kind = std::is_same_v<T, DeviceAddress> ? Kind::address : plain,
              .scalar = scalar_of<T>(),
              .size = sizeof(T),
              .bits = bytes};
    } else {
      return {.kind = Kind::object, .size = sizeof(T), .referent = std::addressof(value)};
    }
  }
};

}  // namespace cukload::detail
