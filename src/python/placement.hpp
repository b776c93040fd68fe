#pragma once

#include "python/array_view.hpp"

#include <optional>
#include <vector>

namespace cukload::python {

/// Works out from a call's arrays which device and stream the launch belongs on, and what it must wait for.
class CallPlacement {
public:
  /// The caller's own choices, if there are any.
  CallPlacement(std::optional<int> device, std::optional<CUstream_st*> stream) noexcept
      : device_(device), stream_(stream), is_stream_given_(stream.has_value()) {}

  /// Throws `bad_argument` if the array is on another device than the call.
  void add(ArrayView& array);

  /// Call this after the last `add`. Without arrays, the launch goes where the framework's own work would.
  void settle();

  [[nodiscard]] int device() const noexcept { return device_.value_or(0); }
  [[nodiscard]] CUstream_st* stream() const noexcept { return stream_.value_or(nullptr); }

  /// These two surround the launch, and wait only if some array's framework uses another stream. Call them without the
  /// GIL.
  void wait_before() const;
  void wait_after() const;

private:
  void add_other(ArrayView& array);
  void use_stream(CUstream_st* stream, bool is_followed);

  std::optional<int> device_;
  std::optional<CUstream_st*> stream_;
  bool is_stream_given_;
  bool must_finish_ = false;
  const DlpackExchange* last_asked_ = nullptr;
  std::vector<CUstream_st*> other_streams_;
  std::vector<nb::object> owners_;  // An exported array's memory lasts only as long as its owner.
};

/// While it lives, this thread's launches go to a timer's stream and wait for nothing.
class TimedStream {
public:
  TimedStream(int device, StreamView stream) noexcept;
  TimedStream(const TimedStream&) = delete;
  TimedStream(TimedStream&&) = delete;
  TimedStream& operator=(const TimedStream&) = delete;
  TimedStream& operator=(TimedStream&&) = delete;
  ~TimedStream();

private:
  friend class CallPlacement;

  int device_;
  CUstream_st* stream_;
  const TimedStream* outer_;
};

}  // namespace cukload::python
