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

/// The GPU that is compiled for when the caller names no GPU and no device is available.
inline constexpr std::string_view default_gpu = "sm_90";

/// Which program compiles source.
enum class CompilerChoice {
  nvrtc,      ///< NVRTC. Source that NVRTC might compile differently from nvcc is an error.
  nvcc,       ///< An installed nvcc, as a child process.
  automatic,  ///< NVRTC for a file that needs no edit, and an installed nvcc for the rest.
};

/// A header that the application holds in memory.
struct Header {
  std::string name;  ///< As an `#include` spells it: "op.h", or "ops/add.h".
  std::string text;
};

/// How to compile a source. Fields are only ever appended.
struct CompileOptions {
  /// Exactly what to produce: "sm_90" for a cubin, "compute_90" for PTX, several for a fatbin.
  /// If empty, `gpu` decides.
  std::vector<std::string> targets{};
  /// Template kernels to instantiate, as C++ names them: "fill<int, 7>".
  std::vector<std::string> instantiate{};
  /// "NAME" or "NAME=VALUE", as for `-D`.
  std::vector<std::string> defines{};
  /// As for `-I`. The toolkit's own headers are found automatically.
  std::vector<std::filesystem::path> include_dirs{};
  /// The architecture of the GPU that will run the code, used when `targets` is empty. The result is a cubin for that
  /// architecture, with the `a` suffix if the code needs the suffix, or PTX if the GPU is newer than NVRTC. If `gpu` is
  /// empty, `Device::load` uses the device's architecture, and other calls use `default_gpu`.
  std::string gpu{};
  /// As for `-std`. If empty, an embedded source keeps the standard that it was embedded with, and other source gets
  /// C++17 with GNU's extensions.
  std::string standard{};
  bool line_info = false;  ///< As `-lineinfo`.
  bool debug = false;      ///< As `-G`.
  bool fast_math = false;  ///< As `--use_fast_math`.
  int max_registers = 0;   ///< As `-maxrregcount`; 0 sets no cap.
  /// Further options of nvcc's or NVRTC's. Options that affect only host code are ignored.
  std::vector<std::string> flags{};
  /// More code to link in: source, PTX, cubins, fatbins, LTO-IR, objects or archives.
  std::vector<Input> link{};
  /// Optimise across everything that is linked, inlining one file's functions into another's kernels.
  bool lto = false;
  /// Overrides the format that the targets imply, to get PTX for "sm_90" or a fatbin with a single target.
  std::optional<ImageFormat> format{};
  /// Give up with `timed_out` this long after the work starts; time in a queue doesn't count. 0 sets no limit.
  double timeout_seconds = 0;
  CompilerChoice compiler = CompilerChoice::nvrtc;
  /// Headers in memory, which are found before any file. Of two with the same name, the later one counts.
  std::vector<Header> headers{};
  /// Headers to read before the source, as for `-include`.
  std::vector<std::string> pre_includes{};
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
  /// The size limit of the cache folder; 0 keeps the cache in memory only. If not given: `CUKLOAD_CACHE_SIZE`, then 2
  /// GiB.
  std::optional<std::uint64_t> cache_bytes{};
  std::size_t memory_cache_bytes = std::size_t{64} << 20U;
  /// Let other users read and write the entries, as far as the umask does. They can then run code as you.
  bool shared_cache = false;
  /// Work out `Origin::cache_reason` on a miss, which requires a scan of the cache folder.
  bool explain_misses = false;
  /// Precompile the headers that a source begins with, once doing so would save time. Even `compile` then runs in a
  /// worker process where that is quicker.
  bool precompiled_headers = true;
  /// How many compiles of `compile_async` and `compile_all` run at once; 0 means one for each core.
  int workers = 0;
  /// The worker program. If empty, cukload looks beside the library. If no worker is found, compiles run in process.
  std::filesystem::path worker_program{};
  /// Folders of libraries, such as the application's own CCCL or CUTLASS. They are searched after the include folders
  /// and before the toolkit, and their warnings aren't reported.
  std::vector<std::filesystem::path> system_include_dirs{};
};

/// One item of a batch.
struct CompileJob {
  Input input;
  CompileOptions options{};
};

/// Turns source and linkable code into images, and remembers the results. A compiler needs no GPU, and opens the
/// toolkit's libraries only when the cache misses. Copies share their state, and any thread may use them.
class CUKLOAD_API Compiler {
public:
  /// The process's default compiler.
  Compiler();
  explicit Compiler(CompilerOptions options);

  /// Makes an image for the options' targets: compiles source, assembles PTX, and links what needs it. A cubin or
  /// fatbin with nothing to link to it is returned as it is. The call blocks, and waits for another thread or process
  /// that is compiling the same thing. Throws `CompileError` for wrong code, `link_failed`, and `unavailable` without a
  /// toolkit.
  [[nodiscard]] Image compile(const Input& input, const CompileOptions& options = {}) const;

  /// Returns the result of `compile` if that result is cached. Never compiles, and never waits for a compile.
  [[nodiscard]] std::optional<Image> find(const Input& input, const CompileOptions& options = {}) const;

  /// Compiles for one target and stops before linking: to LTO-IR with `lto`, or else to relocatable code.
  [[nodiscard]] Object compile_object(const Source& source, const CompileOptions& options = {}) const;

  /// Reads the files, queues `compile`, and returns. The compile runs in a worker process, so a crash or time-out
  /// affects only that job.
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
