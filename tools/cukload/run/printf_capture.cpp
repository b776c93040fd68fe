#include "run/printf_capture.hpp"

#include "support/fail.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace cukload::cli {

PrintfCapture::PrintfCapture(std::string& into)
    : into_(into), file_(detail::memory_file()), real_output_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) {
  std::fflush(stdout);
  if (!real_output_ || ::dup2(file_.get(), STDOUT_FILENO) < 0) {
    detail::fail(ErrorCode::io, "can't capture the kernel's output: {}", detail::system_message(errno));
  }
}

PrintfCapture::~PrintfCapture() {
  std::fflush(stdout);
  ::dup2(real_output_.get(), STDOUT_FILENO);
  try {
    into_ += detail::read_from_start(file_, "the kernel's output");
  } catch (const std::exception& error) {
    into_ = error.what();
  }
}

}  // namespace cukload::cli
