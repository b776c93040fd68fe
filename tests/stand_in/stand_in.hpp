#pragma once

// A stand-in for libcuda that records what it is asked and executes no kernel. Device memory is host memory,
// and a module's globals start as zeros whatever their initialisers say.
//
// Streams keep CUDA's order, and run their work as late as they may: when something waits for it or asks whether
// it has ended. So a missing wait shows as a wrong result. Any unknown address passes for a non-blocking stream.
// A capture is spoilt by what would spoil a real one.
//
// A test program links to it and uses this header. A child process gets it from LD_LIBRARY_PATH, and is
// controlled by these variables:
//
//   CUKLOAD_STAND_IN_DEVICES   "sm_86,sm_90", or "none". By default two of sm_90. All have an H100's limits.
//   CUKLOAD_STAND_IN_RECORD    "0": record nothing; launches and context switches return at once, with no lock.
//   CUKLOAD_STAND_IN_FAIL      "cuMemAlloc:2": the first such call gives that CUresult. "cuMemAlloc:2:3": the fourth.
//   CUKLOAD_STAND_IN_CALLS     A file that gets the name of each entry point as it is called, a line each.
//   CUKLOAD_STAND_IN_VERSION   "12040": pose as that driver, and refuse the code and attributes that it doesn't know.
//   CUKLOAD_STAND_IN_FAULT     "719": each kernel faults with that CUresult.
//   CUKLOAD_STAND_IN_WAIT      "3": a wait for a kernel takes that many seconds.
//   CUKLOAD_STAND_IN_SCRIBBLE  "0:-4:2": each kernel inverts 2 bytes, from 4 before where parameter 0 points.
//   CUKLOAD_STAND_IN_PRINT     Text that each kernel prints, as with printf.
//   CUKLOAD_STAND_IN_LAUNCHES  A file that gets a line for each launch: "vadd 4,1,1 256,1,1 0 HEX HEX...".
//   CUDA_MODULE_LOADING        "EAGER" or "LAZY", as with the real driver.

#include <cukload/native.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace cukload::stand_in {

struct Launch {
  std::string symbol{};
  CUfunc_st* function = nullptr;
  CUctx_st* context = nullptr;
  std::array<unsigned, 3> grid{};
  std::array<unsigned, 3> block{};
  unsigned shared_bytes = 0;
  CUstream_st* stream = nullptr;
  std::vector<std::string> params{};  ///< Each parameter's bytes.
  std::array<unsigned, 3> cluster{};  ///< Zeros without that attribute.
  bool cooperative = false;
  bool dependent = false;
  std::optional<int> priority{};
  std::optional<int> carveout{};  ///< The launch's, or else the function's.
  bool from_graph = false;

  template <class T>
  [[nodiscard]] T param(std::size_t index) const {
    T value{};
    std::memcpy(static_cast<void*>(&value), params.at(index).data(), sizeof(T));
    return value;
  }
};

/// The arguments of a call to cuTensorMapEncodeTiled. Enumerators are given as their numbers.
struct EncodedMap {
  int data_type = 0;
  std::uintptr_t address = 0;
  std::vector<std::uint64_t> dims{};
  std::vector<std::uint64_t> strides{};  ///< In bytes; one fewer than `dims`.
  std::vector<std::uint32_t> box{};
  std::vector<std::uint32_t> element_strides{};
  int interleave = 0;
  int swizzle = 0;
  int l2_promotion = 0;
  int fill = 0;
  std::string bytes{};  ///< The map that it gave.
};

/// What has happened since `clear`. Calls are named as in CUDA's documentation, without "_v2".
struct Record {
  std::vector<std::string> calls{};
  /// The same, with those that only name an error or swap the thread's capture mode, and with cuLaunchKernelEx
  /// under its own name.
  std::vector<std::string_view> entry_points{};
  /// The last entry point that was made to fail.
  std::string_view failed{};
  /// As they were queued. A captured launch is here once for each replay.
  std::vector<Launch> launches{};
  std::vector<EncodedMap> tensor_maps{};
  /// What launches had to reserve: "printf", "heap" or "stack". The first two go by what the whole module calls.
  std::vector<std::string> reserved_by_launches{};
  /// The blocking copies that were made while a kernel could still have been running. Frees and unloads wait.
  std::vector<std::string> unwaited{};
  /// What a correct program never does: a double free, a copy out of bounds, a call in the wrong context.
  std::vector<std::string> misuses{};
};

/// What has been acquired and not yet given back.
struct Live {
  std::size_t allocations = 0;
  std::size_t modules = 0;  ///< But for the empty ones.
  std::size_t empty_modules = 0;
  std::size_t primary_retains = 0;
  std::size_t streams = 0;
  std::size_t events = 0;
  std::size_t graphs = 0;  ///< Both graphs and executable graphs.
  std::size_t device_bytes = 0;
  std::size_t pinned_bytes = 0;      ///< From cuMemHostAlloc.
  std::size_t registered_bytes = 0;  ///< From cuMemHostRegister.
};

[[nodiscard]] Record record();
[[nodiscard]] Live live();
/// Empties the record.
void clear();
/// Also forgets pending failures and what the functions below have set.
void reset();

/// Makes a later `call` give `result`, once, after `skipped` have passed. A kernel's fault then sticks.
/// "*" stands for every entry point.
void fail_next(std::string_view call, int result, int skipped = 0);
/// A kernel in `context` faults now: all later work there gives `result`.
void fault(CUctx_st* context, int result);
/// The reverse of CUKLOAD_STAND_IN_RECORD=0, or the same.
void set_recording(bool on);
/// Changes a device's architecture: 86 for sm_86.
void set_arch(int ordinal, int arch);
/// Sets a device's compute mode to the one that allows no context.
void prohibit(int ordinal);
/// The registers of each kernel that is loaded from PTX from now on; 32 by default.
void set_ptx_registers(int registers);

/// The size of each GPU's memory; 80 GiB by default.
void set_device_memory(std::size_t bytes);
/// The most that cuMemHostAlloc gives in all; unbounded by default.
void set_pinnable_memory(std::size_t bytes);
/// In place of CUDA_MODULE_LOADING.
void set_lazy_loading(bool lazy);
/// What cuLogsDumpToMemory gives; nothing by default.
void set_log(std::string text);

/// Runs `body` in stream order for each later launch of the kernel with this symbol. It may follow device pointers,
/// but not call the driver or this header's functions.
void set_body(std::string_view symbol, std::function<void(const Launch&)> body);
/// Work runs as soon as it is queued, not as late as it may.
void set_eager(bool on);
/// Nothing on this stream runs until `release`: queries give NOT_READY, and waits block. Null is every default
/// stream. A wait that a hold blocks for 20 seconds is a misuse, and ends all holds.
void hold(CUstream_st* stream);
/// Any thread may call it. The stream's work runs now.
void release(CUstream_st* stream);
/// How many threads a hold is blocking now.
[[nodiscard]] std::size_t blocked_threads();
/// The launches, copies and other work on a stream that haven't run yet.
[[nodiscard]] std::size_t queued(CUstream_st* stream);

/// A context that is not the device's primary one. It is not made current.
[[nodiscard]] CUctx_st* create_context(int ordinal);
void destroy_context(CUctx_st* context);
/// This thread's contexts, the current one last.
[[nodiscard]] std::vector<CUctx_st*> context_stack();

}  // namespace cukload::stand_in
#pragma GCC visibility pop
