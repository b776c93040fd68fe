#pragma once

// The options of nvcc and NVRTC, as the compilers spell them, and how cukload treats each.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cukload::detail {

enum class FlagKind : std::uint8_t {
  define,
  undefine,
  include_dir,
  system_dir,
  pre_include,
  standard,
  generate_code,
  host_options,     ///< `-Xcompiler`. The host compiler preprocesses device code too, so some of its options count.
  host_macros,      ///< Sets an option of the host compiler, which may change macros.
  ptxas_options,    ///< Passed to the assembler, whichever compiler is used.
  device,           ///< Passed to either compiler.
  nvcc_device,      ///< Changes the code, and exists only in nvcc.
  nvcc_extension,   ///< Lets nvcc accept code that NVRTC always accepts, and defines a macro.
  nvcc_messages,    ///< Changes only nvcc's diagnostics.
  nvrtc_extension,  ///< Exists only in NVRTC, and is dropped for nvcc.
  nvrtc_files,      ///< Makes NVRTC read or write a file by itself.
  device_link,      ///< Compile relocatable code, and link that.
  ignored,          ///< For host code, for a later build step, or for something that cukload does itself.
  command,  ///< Chooses targets or outputs. The command has its own options for these, and the library has fields.
};

struct FlagSpec {
  std::string_view long_name;   ///< Without its two dashes.
  std::string_view short_name;  ///< Without its dash.
  bool takes_value;
  FlagKind kind;
};

struct Flag {
  const FlagSpec* spec = nullptr;
  std::string value{};

  /// The flag as a single word: "--fmad=false".
  [[nodiscard]] std::string word() const;
};

/// Removes a flag and its value from the front of `words`. Removes nothing if neither compiler has such a flag. Throws
/// `bad_option` if the value is missing.
[[nodiscard]] std::optional<Flag> take_flag(std::span<const std::string>& words);

}  // namespace cukload::detail
