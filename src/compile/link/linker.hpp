#pragma once

#include <cukload/image.hpp>
#include <cukload/object.hpp>

#include "support/toolkit/toolkit.hpp"

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace cukload::detail {

struct LinkPart {
  std::string name{};
  ObjectFormat format = ObjectFormat::ptx;
  std::string bytes{};

  static auto fields(auto& self) { return std::tie(self.name, self.format, self.bytes); }
};

/// Parts to link into one module; or one piece of PTX to assemble.
struct LinkJob {
  std::vector<LinkPart> parts{};
  std::string target{};  ///< "sm_90a" for a cubin, or "compute_90" for PTX, which takes LTO.
  bool lto = false;      ///< LTO was requested. LTO-IR among the parts also turns LTO on.
  bool debug = false;
  bool line_info = false;
  bool fast_math = false;
  int max_registers = 0;
  /// NVRTC's options. LTO-IR doesn't carry `--fmad` and its like, so LTO takes those from here.
  std::vector<std::string> flags{};
  std::vector<std::string> ptxas_options{};
  bool may_want_libdevice = false;  ///< The caller will look at `LinkResult::wanted_from_libdevice`.
  int lto_ir_version = 0;           ///< The version of the NVRTC that made LTO-IR for this job, or 0.

  static auto fields(auto& self) {
    return std::tie(self.parts, self.target, self.lto, self.debug, self.line_info, self.fast_math, self.max_registers,
                    self.flags, self.ptxas_options, self.may_want_libdevice, self.lto_ir_version);
  }
};

struct LinkResult {
  std::string output{};
  std::vector<std::string> warnings{};
  /// Undefined libdevice functions. If there are any, `output` is empty.
  std::vector<std::string> wanted_from_libdevice{};

  static auto fields(auto& self) { return std::tie(self.output, self.warnings, self.wanted_from_libdevice); }
};

/// One toolkit's nvJitLink, opened at run time. Any thread may use it.
class Linker {
public:
  /// Throws `unavailable` if the library is missing.
  explicit Linker(const Toolkit& toolkit);

  /// Adds cudadevrt if the code needs it. Throws `link_failed`, naming each symbol that is undefined or
  /// defined twice; `CompileError` for PTX that doesn't assemble; and `wrong_target` for a target or a PTX
  /// version that this toolkit doesn't know, or a part with no code for the target.
  [[nodiscard]] LinkResult run(const LinkJob& job) const;

  /// 13000 for 13.0.
  [[nodiscard]] int version() const noexcept;

private:
  struct Api;
  std::shared_ptr<const Api> api_;
};

/// Returns the format of a linkable file, and checks its bounds, because nvJitLink trusts its input. PTX is decoded in
/// place. Throws `bad_image` for any other file.
[[nodiscard]] ObjectFormat read_object(std::string_view name, std::string& bytes);

/// Whether a file can only be linked, and not loaded as it is: LTO-IR, relocatable code, an object or archive.
[[nodiscard]] bool must_be_linked(std::string_view bytes);

/// Packs cubins and PTX for different targets into a fatbin. Throws `unavailable` if nvFatbin is missing.
[[nodiscard]] std::string make_fatbin(const Toolkit& toolkit, std::span<const Image> members);

/// The message for an nvJitLink that is older than NVRTC.
[[nodiscard]] std::string too_old_for_nvrtc(int nvjitlink_version, int nvrtc_version);

/// The file that `Linker` would open, if there is one.
[[nodiscard]] std::optional<std::filesystem::path> find_nvjitlink(const Toolkit& toolkit);

/// The file that `make_fatbin` would open, if there is one: the toolkit's, the build's, or else the system's.
[[nodiscard]] std::optional<std::filesystem::path> find_nvfatbin(const Toolkit& toolkit);

}  // namespace cukload::detail
