#include <cukload/error.hpp>

namespace cukload {

std::string_view to_string(ErrorCode code) noexcept {
  switch (code) {
    case ErrorCode::io: return "io";
    case ErrorCode::bad_image: return "bad_image";
    case ErrorCode::compile_failed: return "compile_failed";
    case ErrorCode::wrong_target: return "wrong_target";
    case ErrorCode::not_found: return "not_found";
    case ErrorCode::ambiguous: return "ambiguous";
    case ErrorCode::bad_argument: return "bad_argument";
    case ErrorCode::bad_launch: return "bad_launch";
    case ErrorCode::bad_option: return "bad_option";
    case ErrorCode::limit_exceeded: return "limit_exceeded";
    case ErrorCode::unavailable: return "unavailable";
    case ErrorCode::out_of_memory: return "out_of_memory";
    case ErrorCode::kernel_fault: return "kernel_fault";
    case ErrorCode::timed_out: return "timed_out";
    case ErrorCode::driver: return "driver";
    case ErrorCode::link_failed: return "link_failed";
    case ErrorCode::cancelled: return "cancelled";
    case ErrorCode::compiler_crashed: return "compiler_crashed";
    case ErrorCode::bad_capture: return "bad_capture";
    case ErrorCode::forked: return "forked";
    case ErrorCode::check_failed: return "check_failed";
  }
  return "unknown";
}

Error::Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

CompileError::CompileError(const std::string& summary, const std::string& log)
    : Error(ErrorCode::compile_failed, log.empty() ? summary : summary + "\n" + log),
      log_(std::make_shared<const std::string>(log)) {}

DriverError::DriverError(ErrorCode code, int result, const std::string& message)
    : Error(code, message), result_(result) {}

}  // namespace cukload
