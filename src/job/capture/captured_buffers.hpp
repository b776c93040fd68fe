#pragma once

// A capture's allocations as a job's buffers. An allocation may hold many arrays, so it is cut wherever an argument
// points.

#include "job/capture/capture.hpp"
#include "job/plan/buffer_set.hpp"

#include <span>
#include <string>
#include <vector>

namespace cukload::job {

/// An address among the captured arguments.
struct CapturedPointer {
  std::string name{};  ///< "arg2", or "arg0_16" for the one 16 bytes into a struct.
  std::size_t param = 0;
  std::uint64_t address = 0;
  Scalar type = Scalar::none;  ///< Of the numbers there, if known.
};

[[nodiscard]] std::vector<CapturedPointer> pointers_in(const Capture& capture, const KernelInfo& kernel);

/// A buffer from each pointer up to the next. One of numbers ends at the last that the launch changed, so that its
/// neighbours can't sway its tolerance. Whatever is left over becomes buffers of bytes.
[[nodiscard]] BufferSet captured_buffers(const Capture& capture, std::span<const CapturedPointer> pointers);

/// For 4 or 8 bytes. A small integer has the bits of a subnormal float or of a NaN, and every tolerance would let it
/// pass as one.
[[nodiscard]] bool is_small_integer(std::string_view bytes);

}  // namespace cukload::job
