#include "job/startup/partition.hpp"

#include <algorithm>

namespace cukload::job {
namespace {

std::string before(const StartupCost& next) {
  switch (next.phase) {
    case StartupPhase::driver_init: return "before the driver starts";
    case StartupPhase::context: return "before a context is made";
    case StartupPhase::module_load:
    case StartupPhase::ptx_compile: return "before a load from " + next.note;
    case StartupPhase::instantiate:
    case StartupPhase::graph_upload: return "before a graph is prepared";
    default: return "before " + next.note;
  }
}

bool is_drivers(const StartupCost& call) {
  return call.phase != StartupPhase::compile && call.phase != StartupPhase::link;
}

/// The program's own time. `later` are the calls that follow it within the start.
StartupCost own_work(bool has_driver, std::span<const StartupCost> later) {
  if (!has_driver) return {.phase = StartupPhase::before_cuda};
  return {.phase = StartupPhase::other, .note = later.empty() ? "before the start is over" : before(later.front())};
}

}  // namespace

std::vector<StartupCost> partition(std::span<const StartupCost> calls, double start_ms, double end_ms,
                                   std::optional<double> ready_ms) {
  std::vector<StartupCost> parts;
  std::vector<const StartupCost*> open;
  bool has_driver = false;
  for (double now = start_ms; now < end_ms;) {
    for (; !calls.empty() && calls.front().start_ms <= now; calls = calls.subspan(1)) {
      open.push_back(calls.data());
      has_driver = has_driver || is_drivers(calls.front());
    }
    while (!open.empty() && open.back()->start_ms + open.back()->ms <= now) open.pop_back();
    double until = calls.empty() ? end_ms : std::min(end_ms, calls.front().start_ms);
    StartupCost part;
    if (!open.empty()) {
      part = *open.back();
      until = std::min(until, part.start_ms + part.ms);
    } else if (ready_ms ? now >= *ready_ms : calls.empty()) {
      part.phase = StartupPhase::running;
    } else {
      const bool ends_at_ready = ready_ms && *ready_ms <= until;
      if (ends_at_ready) until = *ready_ms;
      part = own_work(has_driver, calls.first(ends_at_ready ? 0 : calls.size()));
    }
    part.start_ms = now;
    part.ms = until - now;
    parts.push_back(std::move(part));
    now = until;
  }
  return parts;
}

}  // namespace cukload::job
