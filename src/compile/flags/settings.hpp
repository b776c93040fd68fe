#pragma once

#include <cukload/compile.hpp>

#include "image/target.hpp"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// One target of a `-gencode`, and the architecture whose `__CUDA_ARCH__` it is compiled with.
struct GeneratedCode {
  Target arch{};
  Target code{};
};

/// Reads "arch=compute_80,code=[sm_90,compute_80]". Throws `bad_option`.
[[nodiscard]] std::vector<GeneratedCode> parse_generate_code(std::string_view value);

/// The combined settings from `CompileOptions`' fields, its flags and nvcc's environment variables, for either
/// compiler.
struct CompileSettings {
  std::vector<std::string> defines{};
  std::vector<std::string> undefines{};  ///< Macros that `-U` takes away, and no later `-D` brings back.
  std::vector<std::filesystem::path> include_dirs{};
  std::vector<std::filesystem::path> system_dirs{};  ///< From `-isystem`.
  std::vector<std::filesystem::path> cpath{};
  std::vector<std::filesystem::path> cplus_include_path{};
  std::vector<std::string> pre_includes{};
  std::string standard{};  ///< Empty for the default.
  std::vector<GeneratedCode> generated{};
  std::vector<std::string> ptxas_options{};

  /// The remaining flags, which have no field here or in `CompileOptions`, as each compiler spells them.
  std::vector<std::string> for_nvrtc{};
  std::vector<std::string> for_nvcc{};
  std::vector<std::string> nvcc_macros{};  ///< The macros that nvcc defines because of these flags.
  /// The host compiler's options that change macros, as g++ spells them.
  std::vector<std::string> host_flags{};
  /// The flags that name no file, which mean the same on another machine.
  std::vector<std::string> portable{};
  /// The flags from `NVCC_PREPEND_FLAGS` and `NVCC_APPEND_FLAGS` that affect the code.
  std::vector<std::string> from_environment{};

  /// The first flag of each kind, if there is one.
  std::string only_for_nvrtc{};
  std::string only_for_nvcc{};
  std::string reads_files{};

  bool is_for_nvrtc = false;      ///< Set by `Dialect::nvrtc` or by `-default-device`.
  bool links_separately = false;  ///< Even a lone source is compiled to relocatable code, and then linked.
  bool warnings_are_errors = false;

  /// The folders that are searched after the toolkit's, in order.
  [[nodiscard]] std::vector<std::filesystem::path> later_dirs() const;
  /// "c++17", if none was asked for.
  [[nodiscard]] std::string_view language_standard() const noexcept;
  /// The architecture that the source sees when it is compiled for `target`.
  [[nodiscard]] Target arch_for(const Target& target) const noexcept;
};

/// Throws `bad_option` for a flag that is malformed, or that neither compiler can honour.
[[nodiscard]] CompileSettings read_settings(const CompileOptions& options);

inline constexpr std::string_view default_standard = "c++17";

}  // namespace cukload::detail
