#pragma once

#include "support/os/file.hpp"

#include <cstdio>
#include <string>

namespace cukload::cli {

/// Captures kernels' printf, which the driver writes to standard output. A failed assert's message on standard error is
/// captured too, and printed afterwards with its control characters escaped.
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
  /// Sends one of the standard streams to a file in memory.
  class Diversion {
  public:
    explicit Diversion(std::FILE* stream);
    Diversion(const Diversion&) = delete;
    Diversion(Diversion&&) = delete;
    Diversion& operator=(const Diversion&) = delete;
    Diversion& operator=(Diversion&&) = delete;
    ~Diversion() { restore(); }

    void restore() const noexcept;
    [[nodiscard]] std::string text() const;

  private:
    std::FILE* stream_;
    detail::Descriptor file_;
    detail::Descriptor real_;
  };

  std::string& into_;
  Diversion output_{stdout};
  Diversion errors_{stderr};
};

}  // namespace cukload::cli
