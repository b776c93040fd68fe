#pragma once

// A stand-in for libcuda that records what it is asked and executes no kernel. Device memory is host memory,
// and a module's globals start as zeros whatever their initialisers say.
//
// A test program links to it and uses this header. A child process gets it from LD_LIBRARY_PATH, and is
// controlled by these variables:
//
//   CUKLOAD_STAND_IN_DEVICES   "sm_86,sm_90", or "none". By default two of sm_90. All have an H100's limits.
//   CUKLOAD_STAND_IN_RECORD    "0": record nothing; launches and context switches return at once, with no lock.
//   CUKLOAD_STAND_IN_FAIL      "cuMemAlloc:2": the first such call gives that CUresult.
//   CUKLOAD_STAND_IN_FAULT     "719": each kernel faults with that CUresult.
//   CUKLOAD_STAND_IN_WAIT      "3": a wait for a kernel takes that many seconds.
//   CUKLOAD_STAND_IN_SCRIBBLE  "0:-4:2": each kernel inverts 2 bytes, from 4 before where parameter 0 points.
//   CUKLOAD_STAND_IN_PRINT     Text that each kernel prints, as with printf.
//   CUKLOAD_STAND_IN_LAUNCHES  A file that gets a line for each launch: "vadd 4,1,1 256,1,1 0 HEX HEX...".

#include <cukload/native.hpp>

#include <array>
#include <cstddef>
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
};

/// What has happened since `clear`. Calls are named as in CUDA's documentation, without "_v2".
struct Record {
  std::vector<std::string> calls{};
  std::vector<Launch> launches{};
  /// The copies, frees and unloads that were made while a kernel could still have been running.
  std::vector<std::string> unwaited{};
  /// What a correct program never does: a double free, a copy out of bounds, a call in the wrong context.
  std::vector<std::string> misuses{};
};

/// What has been acquired and not yet given back.
struct Live {
  std::size_t allocations = 0;
  std::size_t modules = 0;
  std::size_t primary_retains = 0;
};

[[nodiscard]] Record record();
[[nodiscard]] Live live();
/// Empties the record.
void clear();
/// Also forgets pending failures and what the functions below have set.
void reset();

/// Makes a later `call` give `result`, once, after `skipped` have passed. A kernel's fault then sticks.
void fail_next(std::string_view call, int result, int skipped = 0);
/// A kernel in `context` faults now: all later work there gives `result`.
void fault(CUctx_st* context, int result);
/// The reverse of CUKLOAD_STAND_IN_RECORD=0, or the same.
void set_recording(bool on);
/// Changes a device's architecture: 86 for sm_86.
void set_arch(int ordinal, int arch);
/// The registers of each kernel that is loaded from PTX from now on; 32 by default.
void set_ptx_registers(int registers);

/// A context that is not the device's primary one. It is not made current.
[[nodiscard]] CUctx_st* create_context(int ordinal);
void destroy_context(CUctx_st* context);
/// This thread's contexts, the current one last.
[[nodiscard]] std::vector<CUctx_st*> context_stack();

}  // namespace cukload::stand_in
#pragma GCC visibility pop
