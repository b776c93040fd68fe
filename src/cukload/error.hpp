#pragma once

#include <cukload/export.hpp>

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cukload {

/// Why a call failed. New codes are only ever appended, so give a `switch` a default.
enum class ErrorCode {
  io,                ///< A file can't be read or written.
  bad_image,         ///< The input is empty, cut short, damaged, or not GPU code.
  compile_failed,    ///< The compiler rejected the source. Thrown as `CompileError`.
  wrong_target,      ///< The code is sound, but not for this GPU or driver.
  not_found,         ///< No kernel or global has that name.
  ambiguous,         ///< Several kernels or globals have that name.
  bad_argument,      ///< An argument doesn't fit the kernel's signature, or a size doesn't fit a buffer.
  bad_launch,        ///< The kernel can't run with that grid, block or shared memory.
  bad_option,        ///< An option has a value that makes no sense.
  limit_exceeded,    ///< The input is past one of cukload's stated limits.
  unavailable,       ///< The machine lacks a GPU, a driver or a part of the toolkit.
  out_of_memory,     ///< The GPU or a pinned pool has too little free memory. The GPU and the pool stay usable.
  kernel_fault,      ///< A kernel faulted, and the context is lost.
  timed_out,         ///< A deadline passed.
  driver,            ///< The driver failed in some other way.
  link_failed,       ///< A symbol is undefined or defined twice, or the parts don't belong together.
  cancelled,         ///< The caller cancelled the work.
  compiler_crashed,  ///< The worker process died during this compile. Other jobs continue.
  bad_capture,       ///< The call can't be made while a graph is recorded, or the recording itself is invalid.
  forked,            ///< The process was forked after CUDA had started, so it can't use CUDA.
  check_failed,      ///< A result differs from what was expected, or a figure is past a bound that the caller set.
};

/// The enumerator's own spelling, such as "bad_image".
[[nodiscard]] CUKLOAD_API std::string_view to_string(ErrorCode code) noexcept;

/// The base of everything that cukload throws, apart from `std::bad_alloc`.
class CUKLOAD_API Error : public std::runtime_error {
public:
  Error(ErrorCode code, const std::string& message);

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

private:
  ErrorCode code_;
};

/// Source that doesn't compile. `what()` ends with the log.
class CUKLOAD_API CompileError : public Error {
public:
  CompileError(const std::string& summary, const std::string& log);

  /// The compiler's diagnostics alone, with the user's files, lines and columns.
  [[nodiscard]] const std::string& log() const noexcept { return *log_; }

private:
  std::shared_ptr<const std::string> log_;  // Shared, so that copying the exception can't throw.
};

/// A failure that the driver reported. `code()` still gives the kind of failure.
class CUKLOAD_API DriverError : public Error {
public:
  DriverError(ErrorCode code, int result, const std::string& message);

  /// The driver's `CUresult`.
  [[nodiscard]] int result() const noexcept { return result_; }

private:
  int result_;
};

}  // namespace cukload
