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
  unknown,    ///< A third party's header in the system's folders, which NVRTC doesn't read. It may hold device code.
  missing,    ///< The header isn't on this machine.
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
    /// As `nvcc`, but macros from real headers count as undefined, which reads far fewer files.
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
    std::vector<std::string> host_flags{};             ///< The host compiler's options that change macros.
    std::vector<std::filesystem::path> system_dirs{};  ///< From `-isystem`, `CPATH` and their kin.
    std::vector<std::string> without_headers{};
    std::span<const NamedText> library_headers{};  ///< Those that were embedded with the source.
    Mode mode = Mode::nvcc;
    bool has_default_device = false;  ///< -default-device
  };

  /// The text to compile beside the user's.
  struct StandInFiles {
    std::string prelude{};  ///< Included before the source. Empty if the source needs no prelude.
    std::vector<NamedText> headers{};
  };

  explicit HostEnvironment(Settings settings);

  [[nodiscard]] const Settings& settings() const noexcept;

  [[nodiscard]] HeaderRole role(std::string_view header) const;
  /// Whether the header is known, or declared by the user, to hold only host code.
  [[nodiscard]] bool may_leave_out(std::string_view header) const;
  /// Whether the last of `included` is the first of CCCL's headers, and so includes <assert.h> again.
  [[nodiscard]] bool reincludes_assert(std::span<const std::string> included) const;
  /// Whether the header is one of CUDA's device headers, and this toolkit doesn't have it installed.
  [[nodiscard]] bool toolkit_lacks(std::string_view header) const;

  /// The name under which the edited text includes a stand-in, if that differs from the header's own name.
  [[nodiscard]] std::optional<std::string> private_name(std::string_view header) const;

  /// The `#define` lines for the macros that nvcc's device pass predefines. Under NVRTC, these macros are either built
  /// in or come from the prelude.
  [[nodiscard]] std::string_view predefined() const;
  /// The `#define` lines of a stand-in header. Empty for any other header.
  [[nodiscard]] std::string_view macros_of(std::string_view header) const;

  /// The prelude and stand-in headers, cut down to what the source can use, since every line costs compile time.
  /// `words` are all the identifiers in the compiled text, before respelling. `included` are the outside headers that
  /// the text includes. `own_types` are the types that the source declares itself, as sources for NVRTC do with
  /// `int64_t`.
  [[nodiscard]] StandInFiles stand_ins_for(const std::unordered_set<std::string_view>& words,
                                           std::span<const std::string> included,
                                           const std::unordered_set<std::string_view>& own_types = {}) const;

  /// The header that may define `macro` under nvcc: one of `included`, or "cuda_runtime.h" for nvcc's implicit
  /// includes. Nothing if no header can define the macro. This may read the real headers.
  [[nodiscard]] std::optional<std::string> may_define(std::string_view macro,
                                                      std::span<const std::string> included) const;
  /// The macro's `#define` under nvcc, or an empty string if the macro is certainly undefined. Nothing if neither is
  /// certain.
  [[nodiscard]] std::optional<std::string> definition(std::string_view macro,
                                                      std::span<const std::string> included) const;

  /// Why a macro's definition under nvcc isn't known, if an option of the host compiler may change it.
  [[nodiscard]] std::optional<std::string> why_changed_by_flag(std::string_view macro) const;

  /// Whether nvcc may read a header whose name matches the pattern, for a source with these outside includes.
  [[nodiscard]] bool may_read(std::string_view pattern, std::span<const std::string> included) const;

  /// The real headers that were read or looked for.
  [[nodiscard]] TrackedFiles tracked() const;

private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace cukload::detail
