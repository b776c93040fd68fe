#include "output/printf_capture.hpp"

#include "output/console.hpp"
#include "support/fail.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace cukload::cli {

PrintfCapture::Diversion::Diversion(std::FILE* stream)
    : stream_(stream), file_(detail::memory_file()), real_(::fcntl(::fileno(stream), F_DUPFD_CLOEXEC, 0)) {
  std::fflush(stream_);
  if (!real_ || ::dup2(file_.get(), ::fileno(stream_)) < 0) {
    detail::fail(ErrorCode::io, "can't capture the kernel's output: {}", detail::system_message(errno));
  }
}

void PrintfCapture::Diversion::restore() const noexcept {
  std::fflush(stream_);
  ::dup2(real_.get(), ::fileno(stream_));
}

std::string PrintfCapture::Diversion::text() const { return detail::read_from_start(file_, "the kernel's output"); }

PrintfCapture::PrintfCapture(std::string& into) : into_(into) {}

PrintfCapture::~PrintfCapture() {
  output_.restore();
  errors_.restore();
  try {
    into_ += output_.text();
    print_log(errors_.text());
  } catch (const std::exception& error) {
    into_ = error.what();
  }
}

}  // namespace cukload::cli
