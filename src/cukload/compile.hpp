#pragma once

#include <cukload/dialect.hpp>
#include <cukload/export.hpp>
#include <cukload/image.hpp>
#include <cukload/input.hpp>
#include <cukload/object.hpp>
#include <cukload/pending_image.hpp>
#include <cukload/source.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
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

/// Which program compiles source.
enum class CompilerChoice {
  nvrtc,      ///< In process. What it might compile otherwise than nvcc is an error.
  nvcc,       ///< An installed nvcc, as a child process.
  automatic,  ///< NVRTC for a file that it takes unchanged, and an installed nvcc for the rest.
};

/// What to make of a source. Fields are only ever appended.
struct CompileOptions {
  /// Exactly what to produce: "sm_90" for a cubin, "compute_90" for PTX, several for a fatbin.
  /// If empty, `gpu` decides.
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
  /// As for `-std`. If empty, it is the one that the source was embedded with, or else C++17 with GNU's extensions.
  std::string standard{};
  bool line_info = false;  ///< As `-lineinfo`.
  bool debug = false;      ///< As `-G`.
  bool fast_math = false;  ///< As `--use_fast_math`.
  int max_registers = 0;   ///< As `-maxrregcount`; 0 sets no cap.
  /// Further options of nvcc's or NVRTC's. Those for host code alone are ignored.
  std::vector<std::string> flags{};
  /// More code to link in: source, PTX, cubins, fatbins, LTO-IR, objects or archives.
  std::vector<Input> link{};
  /// Optimise across everything that is linked, inlining one file's functions into another's kernels.
  bool lto = false;
  /// The kind of image wanted, where the targets alone would give another: PTX for "sm_90", or a fatbin of one.
  std::optional<ImageFormat> format{};
  /// Give up with `timed_out` this long after the work starts; time in a queue doesn't count. 0 never does.
  double timeout_seconds = 0;
  CompilerChoice compiler = CompilerChoice::nvrtc;
  Dialect dialect = Dialect::automatic;
  /// Headers that hold only host code, and may be left out where they aren't found: "app/log.h", or "app/*".
  std::vector<std::string> without_headers{};
};

/// How a `Compiler` works. Fields are only ever appended.
struct CompilerOptions {
  /// The CUDA install to take NVRTC and the headers from. If empty: `CUDA_HOME`, then the usual places.
  std::filesystem::path toolkit{};
  /// Whether results are kept and reused, in memory and on disk.
  bool cache = true;
  /// If empty: `CUKLOAD_CACHE_DIR`, then `cukload` in the XDG cache folder.
  std::filesystem::path cache_dir{};
  /// The most that the folder holds; 0 keeps the cache in memory. If not given: `CUKLOAD_CACHE_SIZE`, then 2 GiB.
  std::optional<std::uint64_t> cache_bytes{};
  std::size_t memory_cache_bytes = std::size_t{64} << 20U;
  /// Let other users read and write the entries, as far as the umask does. They can then run code as you.
  bool shared_cache = false;
  /// Work out `Origin::cache_reason` on a miss, which takes a look through the folder.
  bool explain_misses = false;
  /// Precompile the toolkit's headers that a source begins with, once that would pay.
  bool precompiled_headers = true;
  /// How many compiles of `compile_async` and `compile_all` run at once; 0 for one a core.
  int workers = 0;
  /// The worker program. If empty, it is looked for beside the library. Without one, compiles run in process.
  std::filesystem::path worker_program{};
};

/// One item of a batch.
struct CompileJob {
  Input input;
  CompileOptions options{};
};

/// Turns source and linkable code into images, and remembers the results. It needs no GPU, and opens the
/// toolkit's libraries only when the cache misses. Copies share their state, and any thread may use them.
class CUKLOAD_API Compiler {
public:
  /// The process's default compiler.
  Compiler();
  explicit Compiler(CompilerOptions options);

  /// Makes an image for the options' targets: compiles source, assembles PTX, and links what needs it.
  /// A cubin or fatbin with nothing to link to it is returned as it is. It waits, also for a like compile elsewhere.
  /// Throws `CompileError` for wrong code, `link_failed`, and `unavailable` without a toolkit.
  [[nodiscard]] Image compile(const Input& input, const CompileOptions& options = {}) const;

  /// What `compile` would give, if the cache has it. It never compiles, and never waits for a compile.
  [[nodiscard]] std::optional<Image> find(const Input& input, const CompileOptions& options = {}) const;

  /// Compiles for one target and stops before linking: to LTO-IR with `lto`, or else to relocatable code.
  [[nodiscard]] Object compile_object(const Source& source, const CompileOptions& options = {}) const;

  /// Reads the files, queues `compile`, and returns. It runs in a worker process, where a crash or time-out costs only
  /// that job.
  [[nodiscard]] PendingImage compile_async(const Input& input, const CompileOptions& options = {}) const;

  /// `compile_async` for each job, in order. NVRTC doesn't scale over threads, but does over workers.
  [[nodiscard]] std::vector<PendingImage> compile_all(const std::vector<CompileJob>& jobs) const;

private:
  friend struct detail::Access;

  std::shared_ptr<detail::CompilerState> state_;
};

/// Compiles with the default compiler.
[[nodiscard]] CUKLOAD_API Image compile(const Input& input, const CompileOptions& options = {});

}  // namespace cukload
