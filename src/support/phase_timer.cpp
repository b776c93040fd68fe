#include "support/phase_timer.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

#include <chrono>
#include <utility>

namespace cukload::detail {
namespace {

#ifdef NVTX_VERSION

nvtxDomainHandle_t domain() noexcept {
  static auto* const handle = nvtxDomainCreateA("cukload");
  return handle;
}

// Uses start and end instead of push and pop, because phases overlap without nesting.
std::uint64_t start_nvtx_range(Phase phase) noexcept {
  nvtxEventAttributes_t attributes{};
  attributes.version = NVTX_VERSION;
  attributes.size = sizeof attributes;
  attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
  attributes.message.ascii = to_string(phase).data();  // A literal, so a NUL follows it.
  return nvtxDomainRangeStartEx(domain(), &attributes);
}

void end_nvtx_range(std::uint64_t range) noexcept { nvtxDomainRangeEnd(domain(), range); }

#else

std::uint64_t start_nvtx_range(Phase /*phase*/) noexcept { return 0; }
void end_nvtx_range(std::uint64_t /*range*/) noexcept {}

#endif

}  // namespace

double now_ms() noexcept {
  using Clock = std::chrono::steady_clock;
  static const Clock::time_point origin = Clock::now();
  return std::chrono::duration<double, std::milli>(Clock::now() - origin).count();
}

PhaseTimer::PhaseTimer(Phase phase) noexcept : phase_(phase), range_(start_nvtx_range(phase)), start_ms_(now_ms()) {}

PhaseTimer::PhaseTimer(PhaseTimer&& other) noexcept
    : phase_(other.phase_), range_(std::exchange(other.range_, std::nullopt)), start_ms_(other.start_ms_) {}

PhaseTimer& PhaseTimer::operator=(PhaseTimer&& other) noexcept {
  end_range();
  phase_ = other.phase_;
  range_ = std::exchange(other.range_, std::nullopt);
  start_ms_ = other.start_ms_;
  return *this;
}

PhaseTimer::~PhaseTimer() { end_range(); }

Cost PhaseTimer::stop(std::string_view note) const noexcept {
  const double ms = now_ms() - start_ms_;
  end_range();
  return {.phase = phase_, .start_ms = start_ms_, .ms = ms, .note = note};
}

void PhaseTimer::end_range() const noexcept {
  if (const auto range = std::exchange(range_, std::nullopt)) end_nvtx_range(*range);
}

}  // namespace cukload::detail
