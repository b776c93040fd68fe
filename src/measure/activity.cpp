#include "measure/activity.hpp"

#include "measure/activity_log.hpp"
#include "measure/activity_span.hpp"
#include "measure/cupti.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/toolkit/toolkit.hpp"

#include <atomic>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

struct ActivityRecorder {
  ActivityLog log{};
  std::unique_ptr<Cupti> cupti{};
  // One moment on both clocks.
  std::uint64_t origin = 0;
  double origin_ms = 0;
  std::atomic<bool> started = false;
};

/// Never destroyed: CUPTI hands its last buffers over while the process exits.
ActivityRecorder& recorder() noexcept {
  static ActivityRecorder& instance = *new ActivityRecorder;  // NOLINT(bugprone-unhandled-exception-at-new)
  return instance;
}

fs::path find_cupti(const fs::path& chosen) {
  const Toolkit toolkit = find_toolkit(chosen);
  if (const auto beside = toolkit.library("cupti")) return *beside;
  // NVIDIA's installer puts CUPTI under extras/.
  const std::string file = "libcupti.so" + toolkit.nvrtc.extension().string();
  const fs::path folder = toolkit.root / "extras/CUPTI/lib64";
  std::error_code ignored;
  if (fs::exists(folder / file, ignored)) return folder / file;
  fail(ErrorCode::unavailable, "no CUPTI ({}) in {}; install the toolkit's cuda-cupti package", file,
       toolkit.root.string());
}

template <class Use>
ActivitySupport with_cupti(const fs::path& toolkit, const Use& use) {
  ActivitySupport support;
  try {
    support.library = find_cupti(toolkit);
    std::unique_ptr<Cupti> cupti = Cupti::open(support.library);
    support.version = cupti->version();
    use(std::move(cupti));
    support.available = true;
  } catch (const Error& error) {
    support.reason = error.what();
  }
  return support;
}

void start_recorder(std::unique_ptr<Cupti> cupti) {
  ActivityRecorder& state = recorder();
  state.cupti = std::move(cupti);
  state.cupti->start(state.log);
  // The first reading is slow, and any may be interrupted: keep the quickest reading.
  double quickest_ms = 1e9;
  for (int reading = 0; reading < 5; ++reading) {
    const double before_ms = now_ms();
    const std::uint64_t timestamp = state.cupti->timestamp();
    const double took_ms = now_ms() - before_ms;
    if (took_ms >= quickest_ms) continue;
    quickest_ms = took_ms;
    state.origin = timestamp;
    state.origin_ms = before_ms + (took_ms / 2);
  }
  state.started = true;
}

}  // namespace

ActivitySupport probe_activity(const fs::path& toolkit) {
  return with_cupti(toolkit, [](const std::unique_ptr<Cupti>&) {});
}

ActivitySupport start_activity(const fs::path& toolkit) {
  static const ActivitySupport support = with_cupti(toolkit, start_recorder);
  return support;
}

bool activity_started() noexcept { return recorder().started; }

double activity_ms(std::uint64_t timestamp) noexcept {
  return recorder().origin_ms + (microseconds_between(recorder().origin, timestamp) / 1e3);
}

std::vector<Activity> drain_activity() {
  if (!activity_started()) return {};
  recorder().cupti->flush();
  return recorder().log.drain();
}

void keep_activity(std::size_t limit) { recorder().log.keep(limit); }

KeptActivity take_kept_activity() {
  static_cast<void>(drain_activity());
  return recorder().log.take_kept();
}

ActivityTag::ActivityTag(std::uint64_t tag) noexcept : pushed_(activity_started() && recorder().cupti->push_tag(tag)) {}

ActivityTag::~ActivityTag() {
  if (pushed_) recorder().cupti->pop_tag();
}

}  // namespace cukload::detail
