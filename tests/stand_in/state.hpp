#pragma once

#include <cukload/signature.hpp>

#include "stand_in/stand_in.hpp"
#include "stand_in/work.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <functional>
#include <limits>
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
  std::size_t queued_kernels = 0;
  bool has_unreported_kernel = false;  ///< One has run since the last wait.
  std::string unprinted{};
  std::size_t stack_limit = 1024;
  std::size_t printf_limit = 1'310'720;
  std::size_t heap_limit = std::size_t{8} << 20;
  bool has_printed = false;  ///< Its buffer is reserved, and its limit fixed. Likewise the next.
  bool has_heap = false;
};

struct CUfunc_st {
  cukload::KernelInfo info{};
  CUcontext context = nullptr;
  int registers = 0;
  std::size_t max_dynamic_shared = 0;
  bool prints = false;
  bool allocates = false;
  bool allows_large_clusters = false;
  std::optional<int> carveout{};
};

struct CUmod_st {
  CUcontext context = nullptr;
  std::map<std::string, CUfunc_st> functions{};
  std::map<std::string, CUdeviceptr> globals{};
  bool is_empty = false;
};
// NOLINTEND(readability-identifier-naming)

namespace cukload::stand_in {

/// An H100's limits.
namespace limit {
inline constexpr std::size_t memory = std::size_t{80} << 30;
inline constexpr std::size_t stack = std::size_t{512} << 10;
inline constexpr std::size_t first_stack = 1024;
inline constexpr int multiprocessors = 132;
inline constexpr int threads_per_block = 1024;
inline constexpr int threads_per_sm = 2048;
inline constexpr int blocks_per_sm = 32;
inline constexpr int registers = 65536;
inline constexpr int default_shared = 48 * 1024;
inline constexpr int shared_per_block = 227 * 1024;
inline constexpr int shared_per_sm = 228 * 1024;
inline constexpr int reserved_shared = 1024;
inline constexpr int highest_priority = -5;
inline constexpr unsigned portable_cluster = 8;
inline constexpr unsigned largest_cluster = 16;
inline constexpr std::array<int, 3> block{1024, 1024, 64};
inline constexpr std::array<int, 3> grid{2147483647, 65535, 65535};
}  // namespace limit

struct Gpu {
  int arch = 90;
  bool is_prohibited = false;
  CUctx_st primary{};
};

struct Allocation {
  std::size_t size = 0;
  CUcontext context = nullptr;
  bool is_global = false;
  bool is_of_pool = false;   ///< From cuMemAllocAsync, so cuMemFree waits for nothing.
  bool is_of_graph = false;  ///< Allocated in a capture. It stays until its context ends.
  bool is_leaving = false;   ///< Its free is queued.
};

struct PinnedRange {
  std::size_t size = 0;
  CUcontext context = nullptr;
  bool is_registered = false;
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
  std::string call_file{};
};

struct State {
  std::mutex mutex;
  bool initialised = false;
  int version = std::max(CUDA_VERSION, 13000);  ///< New enough for the stored test images.
  int ptx_registers = 32;
  std::vector<Gpu> gpus;
  std::list<CUctx_st> created_contexts;
  std::list<CUmod_st> modules;
  std::map<CUdeviceptr, Allocation> allocations;
  std::map<std::string, Failure, std::less<>> failures;
  Effects effects;
  Record record;
  std::string log;

  std::size_t device_memory = limit::memory;
  std::size_t pinnable_memory = std::numeric_limits<std::size_t>::max();
  std::optional<bool> lazy_loading;
  std::map<CUdeviceptr, PinnedRange> pinned;
  std::map<std::string, std::function<void(const Launch&)>, std::less<>> bodies;

  bool eager = false;
  std::set<CUstream> held;
  std::size_t blocked_threads = 0;
  std::condition_variable_any released;
  std::uintptr_t handles_made = 0;
  std::list<std::shared_ptr<Queue>> queues;
  std::list<std::shared_ptr<Capture>> captures;
  std::map<CUevent, EventRecord> events;
  std::map<CUgraph, GraphRecord> graphs;
  std::map<CUgraphExec, GraphRecord> executables;

  /// No handle is given twice, so a stale one is always noticed.
  template <class Handle>
  [[nodiscard]] Handle new_handle() {
    return reinterpret_cast<Handle>(first_handle + 16 * handles_made++);  // NOLINT(performance-no-int-to-ptr)
  }

  /// Records what the call in progress did wrong, and returns `result`.
  CUresult misuse(CUresult result, std::string_view what);
  /// Records the call in progress if `context` has work queued.
  void note_if_busy(const CUctx_st& context);
  /// Records the call in progress as a misuse if a queued copy uses any of these bytes.
  void require_unused(Range range);
  /// Drops one owner of `context`. The last takes its modules and memory with it.
  void release(CUctx_st& context);

  /// A GPU's allocations, and what its contexts have reserved for stacks, printf and the heap.
  [[nodiscard]] std::size_t used_bytes(int ordinal) const;
  [[nodiscard]] CUdeviceptr allocate(const Allocation& allocation);
  void free(CUdeviceptr address);
  /// The host's view of device memory; null unless all of it lies in one allocation of `context`.
  [[nodiscard]] char* bytes_at(CUdeviceptr address, std::size_t size, const CUctx_st& context) const;
  /// The pinned range that holds this byte, or `pinned.end()`.
  [[nodiscard]] std::map<CUdeviceptr, PinnedRange>::const_iterator pinned_at(CUdeviceptr address) const;
};

extern std::atomic<bool> recording;

[[nodiscard]] State& state();
[[nodiscard]] CUcontext current_context() noexcept;

[[nodiscard]] inline char* on_host(CUdeviceptr address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <class T>
CUresult give(T* out, const std::type_identity_t<T>& value) {
  if (out != nullptr) *out = value;
  return CUDA_SUCCESS;
}

/// Holds the stand-in's one lock, unseen by ThreadSanitizer. Seen, it would order every two calls into the driver,
/// and so hide the races between them.
class Lock {
public:
  Lock();
  Lock(const Lock&) = delete;
  Lock(Lock&&) = delete;
  Lock& operator=(const Lock&) = delete;
  Lock& operator=(Lock&&) = delete;
  ~Lock();
};

void append_line(const std::string& path, std::string_view line);

/// For an entry point that needs no state, and that `Record::calls` leaves out: the failure that is due, if any.
[[nodiscard]] CUresult quiet_call(std::string_view name);
/// Runs an entry point under the lock: records it, and gives an injected failure in its place.
CUresult call(std::string_view name, const std::function<CUresult(State&)>& body);
/// The same for one that needs a current context, which must not have faulted.
CUresult call_in_context(std::string_view name, const std::function<CUresult(State&, CUctx_st&)>& body);
/// The same for one that a capture may forbid: see `refuse_unsafe_call`.
CUresult unsafe_call(std::string_view name, const std::function<CUresult(State&, CUctx_st&)>& body);
/// The same for one on a stream, which must be live and of the current context.
CUresult call_on_stream(std::string_view name, CUstream stream, const std::function<CUresult(State&, Queue&)>& body);

}  // namespace cukload::stand_in
