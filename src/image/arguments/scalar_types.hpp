#pragma once

// The project's one table of scalar types: the size of each, and its name in every language and file format.

#include <cukload/signature.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

namespace cukload::detail {

enum class ScalarFamily : std::uint8_t { other, signed_integer, unsigned_integer, floating };

/// A spelling is empty where its language has no name for the type.
struct ScalarType {
  Scalar scalar = Scalar::none;
  std::size_t size = 0;
  ScalarFamily family = ScalarFamily::other;
  std::string_view name{};         ///< On cukload's command line and in its reports.
  std::string_view cxx{};          ///< As the demangler writes it on 64-bit Linux.
  std::string_view cxx_typedef{};  ///< The standard or CUDA typedef for `cxx`.
  std::string_view vector_stem{};  ///< CUDA's vector types are this name followed by 1, 2, 3 or 4.
  std::string_view numpy{};        ///< The dtype in a .npy file, without its byte order.
  std::string_view safetensors{};
  /// In PTX, and without the dot in Triton's IR. Integers have none, because neither language keeps their sign.
  std::string_view ptx{};
  double largest = 0;  ///< The largest finite value of a floating type.
};

/// In the order of `Scalar`.
inline constexpr auto scalar_types = [] {
  using enum Scalar;
  // The families are abbreviated as in PTX.
  constexpr auto other = ScalarFamily::other;
  constexpr auto s = ScalarFamily::signed_integer;
  constexpr auto u = ScalarFamily::unsigned_integer;
  constexpr auto f = ScalarFamily::floating;
  constexpr double f32_max = std::numeric_limits<float>::max();
  constexpr double f64_max = std::numeric_limits<double>::max();
  // NumPy itself has no "f1": the package ml_dtypes saves that dtype.
  // clang-format off
  return std::to_array<ScalarType>({
      //                  name      cxx               cxx_typedef    vector    numpy safetensors ptx     largest
      {none,    0, other, "none"},
      {boolean, 1, other, "bool",   "bool",           "",            "",       "b1", "BOOL"},
      {i8,      1, s,     "i8",     "signed char",    "int8_t",      "char",   "i1", "I8"},
      {u8,      1, u,     "u8",     "unsigned char",  "uint8_t",     "uchar",  "u1", "U8"},
      {i16,     2, s,     "i16",    "short",          "int16_t",     "short",  "i2", "I16"},
      {u16,     2, u,     "u16",    "unsigned short", "uint16_t",    "ushort", "u2", "U16"},
      {i32,     4, s,     "i32",    "int",            "int32_t",     "int",    "i4", "I32"},
      {u32,     4, u,     "u32",    "unsigned int",   "uint32_t",    "uint",   "u4", "U32"},
      {i64,     8, s,     "i64",    "long",           "int64_t",     "long",   "i8", "I64"},
      {u64,     8, u,     "u64",    "unsigned long",  "uint64_t",    "ulong",  "u8", "U64"},
      {f16,     2, f,     "f16",    "__half",         "half",        "",       "f2", "F16",     ".f16",  65504},
      {bf16,    2, f,     "bf16",   "__nv_bfloat16",  "nv_bfloat16", "",       "",   "BF16",    ".bf16", 0x1.FEp127},
      {f32,     4, f,     "f32",    "float",          "",            "float",  "f4", "F32",     ".f32",  f32_max},
      {f64,     8, f,     "f64",    "double",         "",            "double", "f8", "F64",     ".f64",  f64_max},
      {f8e4m3,  1, f,     "f8e4m3", "__nv_fp8_e4m3",  "",            "",       "",   "F8_E4M3", "",      448},
      {f8e5m2,  1, f,     "f8e5m2", "__nv_fp8_e5m2",  "",            "",       "f1", "F8_E5M2", "",      57344},
  });
  // clang-format on
}();

/// The row of `Scalar::none` stands in for a value that is out of range.
[[nodiscard]] constexpr const ScalarType& scalar_type(Scalar scalar) noexcept {
  const auto index = static_cast<std::size_t>(scalar);
  return scalar_types[index < scalar_types.size() ? index : 0];
}

/// The type that has `spelling` in a column, or null: `find_scalar_type(&ScalarType::numpy, "f4")`.
[[nodiscard]] constexpr const ScalarType* find_scalar_type(std::string_view ScalarType::* column,
                                                           std::string_view spelling) noexcept {
  if (spelling.empty()) return nullptr;
  for (const ScalarType& type : scalar_types) {
    if (type.*column == spelling) return &type;
  }
  return nullptr;
}

}  // namespace cukload::detail
