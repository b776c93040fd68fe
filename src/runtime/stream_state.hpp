#pragma once

#include <cukload/stream.hpp>

#include "runtime/context.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>

namespace cukload::detail {

[[nodiscard]] inline bool is_default_stream(CUstream stream) noexcept {
  return stream == nullptr || stream == CU_STREAM_LEGACY;
}

/// The state of a `Stream`.
class StreamState {
public:
  /// Creates a stream, and owns it.
  StreamState(std::shared_ptr<Context> context, const StreamOptions& options);
  /// Borrows the application's stream.
  StreamState(std::shared_ptr<Context> context, CUstream handle);
  StreamState(const StreamState&) = delete;
  StreamState(StreamState&&) = delete;
  StreamState& operator=(const StreamState&) = delete;
  StreamState& operator=(StreamState&&) = delete;
  ~StreamState();

  [[nodiscard]] const std::shared_ptr<Context>& context() const noexcept { return context_; }
  [[nodiscard]] CUstream handle() const noexcept { return handle_; }
  [[nodiscard]] bool is_owned() const noexcept { return is_owned_; }

  /// Makes this stream's later work wait for the event, or for the work that is now queued on `other`.
  void wait_for(CUevent event);
  void wait_for(const StreamState& other);
  void synchronize();
  [[nodiscard]] bool is_done();

  /// Identifies the work queued so far, for `has_passed`. Take the ticket after queuing the work.
  [[nodiscard]] std::uint64_t ticket() const noexcept { return waits_begun_.load() + 1; }
  /// Returns true if a wait has shown that the ticket's work has ended, so that no event is needed. After false, the
  /// work may or may not have ended.
  [[nodiscard]] bool has_passed(std::uint64_t ticket) const noexcept { return waits_ended_.load() >= ticket; }

private:
  void refuse_while_captured(std::string_view action) const;
  void note_wait_ended(std::uint64_t wait) noexcept;

  std::shared_ptr<Context> context_;
  CUstream handle_ = nullptr;
  bool is_owned_;
  std::atomic<std::uint64_t> waits_begun_ = 0;
  std::atomic<std::uint64_t> waits_ended_ = 0;
};

}  // namespace cukload::detail
