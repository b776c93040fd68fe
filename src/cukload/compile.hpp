#pragma once

#include <cukload/export.hpp>
#include <cukload/image.hpp>
#include <cukload/source.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cukload {

namespace detail {
class CompilerState;
struct Access;
}  // namespace detail

/// The GPU that is compiled for when none is named and none is at hand.
inline constexpr std::string_view default_gpu = "sm_90";

/// What to make of a source. Fields are only ever appended.
struct CompileOptions {
  /// Exactly what to produce: "sm_90" for a cubin, "compute_90" for PTX. If empty, `gpu` decides.
  std::vector<std::string> targets{};
  /// Template kernels to instantiate, as C++ names them: "fill<int, 7>".
  std::vector<std::string> instantiate{};
  /// "NAME" or "NAME=VALUE", as for `-D`.
  std::vector<std::string> defines{};
  /// As for `-I`. The toolkit's own headers need none.
  std::vector<std::filesystem::path> include_dirs{};
  /// The architecture of the GPU that will run the code, used when `targets` is empty. The result is a
  /// cubin for it, with the `a` suffix if the code needs that, or PTX if the GPU is newer than NVRTC.
  /// If empty, it is the device's own in `Device::load`, and `default_gpu` elsewhere.
  std::string gpu{};
  std::string standard = "c++17";  ///< As for `-std`.
  bool line_info = false;          ///< As `-lineinfo`.
  bool debug = false;              ///< As `-G`.
  bool fast_math = false;          ///< As `--use_fast_math`.
  int max_registers = 0;           ///< As `-maxrregcount`; 0 sets no cap.
  /// Further NVRTC options, passed on as they are.
  std::vector<std::string> flags{};
};

/// How a `Compiler` works. Fields are only ever appended.
struct CompilerOptions {
  /// The CUDA install to take NVRTC and the headers from. If empty: `CUDA_HOME`, then the usual places.
  std::filesystem::path toolkit{};
};

/// Turns source into images. It needs no GPU, and opens the toolkit only when it first compiles.
/// Copies share their state, and any thread may use them.
class CUKLOAD_API Compiler {
public:
  /// The process's default compiler.
  Compiler();
  explicit Compiler(CompilerOptions options);

  /// Throws `CompileError` if the source is wrong, and `unavailable` without a toolkit.
  [[nodiscard]] Image compile(const Source& source, const CompileOptions& options = {}) const;
  /// Makes an image of any file, told apart by content: compiles source, and reads PTX, cubin and fatbin.
  [[nodiscard]] Image load(const std::filesystem::path& path, const CompileOptions& options = {}) const;

private:
  friend struct detail::Access;

  std::shared_ptr<detail::CompilerState> state_;
};

/// Compiles with the default compiler.
[[nodiscard]] CUKLOAD_API Image compile(const Source& source, const CompileOptions& options = {});

}  // namespace cukload
