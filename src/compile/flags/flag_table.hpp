#pragma once

// The options of nvcc and NVRTC, as the compilers spell them, and what each is to cukload.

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
  ptxas_options,    ///< For the assembler, on every route.
  device,           ///< Both compilers take it.
  nvcc_device,      ///< It changes the code, and only nvcc has it.
  nvcc_extension,   ///< It lets nvcc do what NVRTC does anyway, and defines a macro.
  nvcc_messages,    ///< It changes only what nvcc says or refuses.
  nvrtc_extension,  ///< nvcc needs no such flag.
  nvrtc_files,      ///< It makes NVRTC read or write a file by itself.
  device_link,      ///< Compile relocatable code, and link that.
  ignored,          ///< It is for host code, for a later step of a build, or for what cukload does by itself.
  command,          ///< It chooses targets or outputs, which the command has options for, and the library fields.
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

  /// One word that means the same: "--fmad=false".
  [[nodiscard]] std::string word() const;
};

/// Takes a flag and its value off the front of `words`. If neither compiler has such a flag, it takes nothing.
/// Throws `bad_option` if the value is missing.
[[nodiscard]] std::optional<Flag> take_flag(std::span<const std::string>& words);

}  // namespace cukload::detail
