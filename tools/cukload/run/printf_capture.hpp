#pragma once

#include "support/file.hpp"

#include <string>

namespace cukload::cli {

/// While it lives, what the driver writes to standard output for a kernel's printf is kept aside.
class PrintfCapture {
public:
  /// The text is appended to `into` when the capture ends, even by an exception.
  explicit PrintfCapture(std::string& into);
  PrintfCapture(const PrintfCapture&) = delete;
  PrintfCapture(PrintfCapture&&) = delete;
  PrintfCapture& operator=(const PrintfCapture&) = delete;
  PrintfCapture& operator=(PrintfCapture&&) = delete;
  ~PrintfCapture();

private:
  std::string& into_;
  detail::Descriptor file_;
  detail::Descriptor real_output_;
};

}  // namespace cukload::cli
