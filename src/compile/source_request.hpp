#pragma once

#include <cukload/compile.hpp>

#include "compile/dependencies.hpp"
#include "compile/inputs/unit.hpp"
#include "image/target.hpp"
#include "source/embedded_library.hpp"
#include "source/host_headers/host_environment.hpp"
#include "source/preprocess/header_summaries.hpp"
#include "support/stop.hpp"

namespace cukload::detail {

enum class Linkage : std::uint8_t {
  whole,        ///< A cubin or PTX that loads as it is.
  relocatable,  ///< Code for the linker: LTO-IR if the options ask for LTO.
};

/// One source to compile for one target.
struct SourceRequest {
  const Unit& unit;
  const CompileOptions& options;
  const Toolkit& toolkit;
  const Stop& stop;
  Dependencies& dependencies;  ///< Each compiler adds its dependencies, even if it fails.
  Target target;
  Linkage linkage = Linkage::whole;
  int cuda_version = 13000;
  bool tracks_headers = true;  ///< False if the result won't be cached.
  /// If not null, receives the last text that a compiler was given, including the user's headers.
  std::string* compiled_text = nullptr;
  HeaderSummaries* header_summaries = nullptr;

  [[nodiscard]] const CompileSettings& settings() const noexcept { return unit.settings(); }
  /// The architecture that sets `__CUDA_ARCH__`. With `-gencode`, it can be older than the target.
  [[nodiscard]] Target arch() const noexcept { return settings().arch_for(target); }
  [[nodiscard]] bool has_headers_on_disk() const noexcept { return !unit.untracked_because().empty(); }

  /// The prefixes of the paths of the libraries whose warnings aren't reported.
  [[nodiscard]] std::vector<std::string> quiet_folders() const {
    std::vector<std::string> folders;
    folders.reserve(toolkit.system_include_dirs.size() + 1);
    for (const std::filesystem::path& folder : toolkit.system_include_dirs)
      folders.push_back(label_for((folder / "").native()));
    if (!unit.library_headers().empty()) folders.emplace_back(embedded_library_folder);
    return folders;
  }

  [[nodiscard]] HostEnvironment environment(HostEnvironment::Mode mode) const {
    return HostEnvironment({.toolkit_dirs = toolkit.include_dirs,
                            .cuda_version = cuda_version,
                            .arch = arch().number,
                            .standard = std::string(settings().language_standard()),
                            .arch_suffix = static_cast<char>(arch().variant),
                            .is_relocatable = linkage == Linkage::relocatable,
                            .is_debug = options.debug,
                            .is_strict = !settings().standard.empty(),
                            .flag_macros = settings().nvcc_macros,
                            .host_flags = settings().host_flags,
                            .system_dirs = settings().later_dirs(),
                            .without_headers = options.without_headers,
                            .library_headers = unit.library_headers(),
                            .mode = mode,
                            .has_default_device = settings().is_for_nvrtc});
  }
};

/// Whether a `-D` is meant for the compiler's own headers. Other macros, such as `-DT=float`, may break those headers.
[[nodiscard]] inline bool configures_runtime(std::string_view define) noexcept {
  return define.starts_with('_') || define.starts_with("CUDA") || define.starts_with("NDEBUG");
}

}  // namespace cukload::detail
