#include "runtime/driver.hpp"

#include "support/fail.hpp"
#include "support/os/shared_library.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

#include <pthread.h>

#include <type_traits>

namespace cukload::detail {
namespace {

ErrorCode code_of(CUresult result) noexcept {
  switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY: return ErrorCode::out_of_memory;
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_INVALID_SOURCE: return ErrorCode::bad_image;
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION: return ErrorCode::wrong_target;
    case CUDA_ERROR_NOT_FOUND: return ErrorCode::not_found;
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE:
    case CUDA_ERROR_INVALID_CLUSTER_SIZE: return ErrorCode::bad_launch;
    case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
    case CUDA_ERROR_STREAM_CAPTURE_INVALIDATED:
    case CUDA_ERROR_STREAM_CAPTURE_MERGE:
    case CUDA_ERROR_STREAM_CAPTURE_UNMATCHED:
    case CUDA_ERROR_STREAM_CAPTURE_UNJOINED:
    case CUDA_ERROR_STREAM_CAPTURE_ISOLATION:
    case CUDA_ERROR_STREAM_CAPTURE_IMPLICIT:
    case CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD:
    case CUDA_ERROR_CAPTURED_EVENT: return ErrorCode::bad_capture;
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
    case CUDA_ERROR_DEVICE_NOT_LICENSED:
    case CUDA_ERROR_SYSTEM_NOT_READY:
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
    case CUDA_ERROR_MPS_CONNECTION_FAILED:
    case CUDA_ERROR_MPS_RPC_FAILURE:
    case CUDA_ERROR_MPS_SERVER_NOT_READY:
    case CUDA_ERROR_MPS_MAX_CLIENTS_REACHED:
    case CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND: return ErrorCode::unavailable;
    default: return is_fault(result) ? ErrorCode::kernel_fault : ErrorCode::driver;
  }
}

SharedLibrary open_libcuda() {
  try {
    return SharedLibrary("libcuda.so.1");
  } catch (const Error& error) {
    fail(ErrorCode::unavailable, "no NVIDIA driver was found ({})", error.what());
  }
}

[[noreturn]] void fail_to_initialise(const Driver& table, CUresult result) {
  std::string message = "the NVIDIA driver can't start: " + table.describe(result);
  if (result == CUDA_ERROR_STUB_LIBRARY) message = "no NVIDIA driver was found (libcuda.so.1 is the toolkit's stub)";
  if (result == CUDA_ERROR_NO_DEVICE) {
    message = "the NVIDIA driver sees no GPU";
    if (const auto visible = environment("CUDA_VISIBLE_DEVICES")) message += " with CUDA_VISIBLE_DEVICES=" + *visible;
  }
  throw DriverError(ErrorCode::unavailable, result, message);
}

Driver open_driver() {
  const PhaseTimer timer(Phase::driver_init);
  const SharedLibrary library = open_libcuda();
  Driver table;
#define CUKLOAD_RESOLVE(name) library.require(table.name, #name);
  CUKLOAD_DRIVER_FUNCTIONS(CUKLOAD_RESOLVE)
#undef CUKLOAD_RESOLVE
  library.find(table.dump_logs, "cuLogsDumpToMemory");
  library.find(table.context_resource, "cuCtxGetDevResource");
  library.find(table.copy_batch, "cuMemcpyBatchAsync");

  if (const CUresult result = table.cuInit(0); result != CUDA_SUCCESS) fail_to_initialise(table, result);
  pthread_atfork(nullptr, nullptr, [] { forked_after_start.store(true, std::memory_order_relaxed); });
  table.check(table.cuDriverGetVersion(&table.version), "read the driver's version");
  table.init_cost = timer.stop();
  return table;
}

}  // namespace

std::string Driver::describe(CUresult result) const {
  const char* name = nullptr;
  const char* text = nullptr;
  if (cuGetErrorName(result, &name) != CUDA_SUCCESS || cuGetErrorString(result, &text) != CUDA_SUCCESS) {
    return fmt::format("CUDA error {}", static_cast<int>(result));
  }
  return fmt::format("{} ({})", text, name);
}

std::string Driver::last_log_line() const {
  // cuda.h gives this as the most that the log holds.
  std::string log(25'600, '\0');
  std::size_t size = log.size();
  if (dump_logs == nullptr || dump_logs(nullptr, log.data(), &size, 0) != CUDA_SUCCESS) return {};
  log.resize(std::min(size, log.find('\0')));
  std::string_view reason;
  bool follows_code = false;
  for (const std::string_view line : split(log, '\n')) {
    if (trim(line).empty()) continue;
    // The log ends each failure with a "Returning" line. Some failures have no reason before that line, and must not
    // get the reason of an earlier failure.
    const bool is_code = contains(line, "Returning ");
    if (follows_code) reason = {};
    if (!is_code) reason = line.substr(line.find("] ") + 1);
    follows_code = is_code;
  }
  return std::string(trim(reason));
}

void Driver::fail(CUresult result, std::string_view action, std::string_view advice) const {
  if (is_fault(result)) advice = "a kernel faulted earlier, and its context is lost";
  throw DriverError(code_of(result), result,
                    fmt::format("can't {}: {}{}{}", action, describe(result), advice.empty() ? "" : "; ", advice));
}

std::atomic<bool> forked_after_start = false;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

void fail_in_forked_child() {
  fail(ErrorCode::forked,
       "can't use CUDA in this process: it was forked after its parent had started CUDA. "
       "Fork before making the first Device, or start the child with exec or posix_spawn");
}

const Driver& driver() {
  refuse_forked_child();
  static_assert(std::is_trivially_destructible_v<Driver>, "handles in static storage use the table at exit");
  static const Driver table = open_driver();
  return table;
}

bool is_fault(CUresult result) noexcept {
  constexpr int contained = 226;           // CUDA_ERROR_CONTAINED, which older headers lack.
  constexpr int tensor_memory_leak = 721;  // CUDA_ERROR_TENSOR_MEMORY_LEAK, likewise.
  switch (static_cast<int>(result)) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case contained:
    case tensor_memory_leak: return true;
    default: return false;
  }
}

}  // namespace cukload::detail
