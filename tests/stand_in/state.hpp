#pragma once

#include <cukload/signature.hpp>

#include "stand_in/stand_in.hpp"

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <atomic>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <set>

// NOLINTBEGIN(readability-identifier-naming): these names are NVIDIA's.
struct CUctx_st {
  int ordinal = 0;
  std::size_t owners = 0;  ///< At 0 it is destroyed, but its address stays valid.
  CUresult fault = CUDA_SUCCESS;
  std::set<CUstream> busy_streams{};
  std::string unprinted{};
};

struct CUfunc_st {
  cukload::KernelInfo info{};
  CUcontext context = nullptr;
  int registers = 0;
  std::size_t max_dynamic_shared = 0;
};

struct CUmod_st {
  CUcontext context = nullptr;
  std::map<std::string, CUfunc_st> functions{};
  std::map<std::string, CUdeviceptr> globals{};
};
// NOLINTEND(readability-identifier-naming)

namespace cukload::stand_in {

/// An H100's limits.
namespace limit {
inline constexpr std::size_t memory = std::size_t{80} << 30;
inline constexpr int multiprocessors = 132;
inline constexpr int threads_per_block = 1024;
inline constexpr int threads_per_sm = 2048;
inline constexpr int blocks_per_sm = 32;
inline constexpr int registers = 65536;
inline constexpr int default_shared = 48 * 1024;
inline constexpr int shared_per_block = 227 * 1024;
inline constexpr int shared_per_sm = 228 * 1024;
inline constexpr int reserved_shared = 1024;
inline constexpr std::array<int, 3> block{1024, 1024, 64};
inline constexpr std::array<int, 3> grid{2147483647, 65535, 65535};
}  // namespace limit

struct Gpu {
  int arch = 90;
  CUctx_st primary{};
};

struct Allocation {
  std::size_t size = 0;
  CUcontext context = nullptr;
  bool is_global = false;
};

struct Failure {
  CUresult result = CUDA_SUCCESS;
  int skipped = 0;
};

struct Scribble {
  std::size_t param = 0;
  long long offset = 0;
  std::size_t bytes = 0;
};

/// What a kernel does in place of running.
struct Effects {
  CUresult fault = CUDA_SUCCESS;
  unsigned wait_seconds = 0;
  std::optional<Scribble> scribble{};
  std::string print{};
  std::string launch_file{};
};

struct State {
  std::mutex mutex;
  bool initialised = false;
  int ptx_registers = 32;
  std::vector<Gpu> gpus;
  std::list<CUctx_st> created_contexts;
  std::list<CUmod_st> modules;
  std::map<CUdeviceptr, Allocation> allocations;
  std::map<std::string, Failure, std::less<>> failures;
  Effects effects;
  Record record;

  /// Records what the call in progress did wrong, and returns `result`.
  CUresult misuse(CUresult result, std::string_view what);
  /// Records the call in progress if `context` has work queued.
  void note_if_busy(const CUctx_st& context);
  /// Drops one owner of `context`. The last takes its modules and memory with it.
  void release(CUctx_st& context);

  [[nodiscard]] CUdeviceptr allocate(const Allocation& allocation);
  void free(CUdeviceptr address);
  /// The host's view of device memory; null unless all of it lies in one allocation of `context`.
  [[nodiscard]] char* bytes_at(CUdeviceptr address, std::size_t size, const CUctx_st& context) const;
};

extern std::atomic<bool> recording;

[[nodiscard]] State& state();
[[nodiscard]] CUcontext current_context() noexcept;

/// Runs an entry point under the lock: records it, and gives an injected failure in its place.
CUresult call(std::string_view name, const std::function<CUresult(State&)>& body);
/// The same for one that needs a current context, which must not have faulted.
CUresult call_in_context(std::string_view name, const std::function<CUresult(State&, CUctx_st&)>& body);

}  // namespace cukload::stand_in
