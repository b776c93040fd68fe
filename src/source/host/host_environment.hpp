#pragma once

#include "source/snapshot.hpp"
#include "support/os/tracked_files.hpp"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace cukload::detail {

/// What becomes of an `#include` of a header that isn't the user's.
enum class HeaderRole : std::uint8_t {
  toolkit,    ///< NVRTC reads it from the toolkit.
  stand_in,   ///< NVRTC gets cukload's own text under that name.
  host_only,  ///< nvcc would read it, but NVRTC can't, so it is left out.
  unknown,    ///< A third party's, in the system's folders. NVRTC can't read it, and it may hold anything.
  missing,    ///< It is nowhere on this machine.
};

/// Whether NVRTC gets no text for the header.
[[nodiscard]] constexpr bool is_omitted(HeaderRole role) noexcept {
  return role != HeaderRole::toolkit && role != HeaderRole::stand_in;
}

/// What nvcc gives a file and NVRTC doesn't: the host's headers, predefined macros, and the names that need no include.
/// Copies share a cache of the headers read, so an environment and its copies are for one thread.
class HostEnvironment {
public:
  enum class Mode : std::uint8_t {
    nvcc,
    /// The same, but a macro that only a real header could define is taken to be undefined. It reads far less.
    nvcc_roughly,
    bare_nvrtc,  ///< For finding the declarations in a source that is compiled as written.
  };

  struct Settings {
    std::vector<std::filesystem::path> toolkit_dirs{};
    int cuda_version = 0;                              ///< 13000 for 13.0.
    int arch = 0;                                      ///< 90 for sm_90.
    std::string standard{};                            ///< "c++17".
    char arch_suffix = '\0';                           ///< 'a' for sm_90a, 'f' for sm_100f.
    bool is_relocatable = false;                       ///< -rdc
    bool is_debug = false;                             ///< -G
    bool is_strict = false;                            ///< `-std` was given, which turns GNU's extensions off.
    std::vector<std::string> flag_macros{};            ///< What nvcc defines for its other flags.
    std::vector<std::filesystem::path> system_dirs{};  ///< From `-isystem`, `CPATH` and their kin.
    std::vector<std::string> without_headers{};
    Mode mode = Mode::nvcc;
  };

  /// The text to compile beside the user's.
  struct StandInFiles {
    std::string prelude{};  ///< To come before the source. Empty if it needs none.
    std::vector<NamedText> headers{};
  };

  explicit HostEnvironment(Settings settings);

  [[nodiscard]] const Settings& settings() const noexcept;

  [[nodiscard]] HeaderRole role(std::string_view header) const;
  /// Whether the header is known, or declared by the user, to hold only host code.
  [[nodiscard]] bool may_leave_out(std::string_view header) const;
  /// Whether the last of `included` is the first of CCCL's headers, and so includes <assert.h> again.
  [[nodiscard]] bool reincludes_assert(std::span<const std::string> included) const;
  /// Whether it is one of CUDA's headers for device code, and not installed in this toolkit.
  [[nodiscard]] bool toolkit_lacks(std::string_view header) const;

  /// The name that the user's text is to include a stand-in by, where that isn't its own.
  [[nodiscard]] std::optional<std::string> private_name(std::string_view header) const;

  /// The `#define` lines for what nvcc's device pass has defined before the file's first line, and that the file
  /// therefore sees here too, whether from NVRTC or from the prelude.
  [[nodiscard]] std::string_view predefined() const;
  /// The `#define` lines that a stand-in adds to those. Empty for any other header.
  [[nodiscard]] std::string_view macros_of(std::string_view header) const;

  /// Only what the file can need, since every line costs compile time. `words` are all the identifiers in the text
  /// that is compiled, before renaming; `included` are the headers that it includes and that aren't the user's.
  /// `own_types` are names that the file gives to types itself, as files written for NVRTC do with `int64_t`.
  [[nodiscard]] StandInFiles stand_ins_for(const std::unordered_set<std::string_view>& words,
                                           std::span<const std::string> included,
                                           const std::unordered_set<std::string_view>& own_types = {}) const;

  /// For a macro that the file tests and that isn't defined here: a header through which nvcc may have defined it.
  /// That is one of `included`, or "cuda_runtime.h" for what nvcc includes by itself. It may read those headers.
  [[nodiscard]] std::optional<std::string> may_define(std::string_view macro,
                                                      std::span<const std::string> included) const;
  /// For such a macro: its `#define` under nvcc, if that is certain, or an empty text if it certainly has none.
  [[nodiscard]] std::optional<std::string> definition(std::string_view macro,
                                                      std::span<const std::string> included) const;

  /// The real headers that were read or looked for.
  [[nodiscard]] TrackedFiles tracked() const;

private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace cukload::detail
