#include "output/trace/trace.hpp"

#include "measure/activity.hpp"
#include "output/console.hpp"
#include "output/protected_files.hpp"
#include "output/trace/timeline.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"
#include "support/toolkit/build_info.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace cukload::cli {
namespace {

using detail::Activity;
using detail::ActivityKind;

constexpr std::size_t most_records = 50'000;

std::string kernel_name(const std::string& symbol) {
  // An extern "C" name such as "f" would be read as a type.
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return name ? name.get() : symbol;
}

std::string name_of(const Activity& work) {
  switch (work.kind) {
    case ActivityKind::kernel: return kernel_name(work.name);
    case ActivityKind::copy_to_device: return "copy to the GPU";
    case ActivityKind::copy_to_host: return "copy to the host";
    case ActivityKind::copy_on_device: return "copy on the GPU";
    case ActivityKind::memset: return "fill";
    case ActivityKind::other_copy: break;
  }
  return "copy";
}

void add_work(const Activity& work, std::vector<Slice>& slices) {
  const bool is_kernel = work.kind == ActivityKind::kernel;
  Json details;
  details.set("correlation", work.correlation).set("in_graph", work.in_graph);
  details.set(is_kernel ? "symbol" : "bytes", is_kernel ? Json(work.name) : Json(work.bytes));
  const auto add = [&](std::string track, const char* category, std::uint64_t start, std::uint64_t end) {
    if (start == 0 || end < start) return;
    slices.push_back({.track = std::move(track),
                      .category = work.housekeeping ? "housekeeping" : category,
                      .name = (work.housekeeping ? "untimed: " : "") + name_of(work),
                      .start_ms = detail::activity_ms(start),
                      .ms = static_cast<double>(end - start) / 1e6,
                      .details = details});
  };
  add(fmt::format("GPU stream {}", work.stream), is_kernel ? "kernel" : "copy", work.start, work.end);
  // All of a graph's work comes of one call.
  if (!work.in_graph) add("driver calls", "call", work.api_start, work.api_end);
}

}  // namespace

struct Trace::State {
  std::filesystem::path file{};
  std::vector<std::string> command{};
  std::vector<Cost> phases{};
  bool may_replace = false;

  void write() const {
    std::vector<Slice> slices;
    slices.reserve(phases.size());
    for (const Cost& cost : phases) {
      slices.push_back({.track = "host",
                        .category = "phase",
                        .name = std::string(to_string(cost.phase)),
                        .start_ms = cost.start_ms,
                        .ms = cost.ms,
                        .details = Json().set("note", cost.note)});
    }
    const bool shows_gpu = detail::activity_started();
    const detail::KeptActivity kept = shows_gpu ? detail::take_kept_activity() : detail::KeptActivity();
    for (const Activity& work : kept.records) add_work(work, slices);

    Json metadata;
    metadata.set("cukload", detail::version()).set("command", command);
    metadata.set("cupti", shows_gpu).set("left_out", kept.left_out);
    write_output(file, timeline_text(slices, metadata));
    if (kept.left_out == 0) return;
    print_diagnostic("note", fmt::format("the trace holds the GPU's first {} kernels and copies, and leaves out {}",
                                         detail::grouped(kept.records.size()), detail::grouped(kept.left_out)));
  }
};

Trace::Trace(const Options& options) {
  if (!options.trace) return;
  state_ = std::make_unique<State>(State{.file = *options.trace, .command = options.words});
  if (options.dry_run || options.show_command) return;
  // The clock starts when it is first read, and no record may come before that.
  static_cast<void>(detail::now_ms());
  const detail::ActivitySupport support = detail::start_activity();
  if (support.available) {
    detail::keep_activity(most_records);
  } else {
    print_diagnostic("note", "the trace shows only the host: " + support.reason);
  }
}

Trace::~Trace() {
  try {
    std::error_code ignored;
    if (state_ && (state_->may_replace || !std::filesystem::is_regular_file(state_->file, ignored))) state_->write();
  } catch (const std::exception& error) {
    print_diagnostic("warning", error.what());
  }
}

void Trace::note_inputs_read() {
  if (state_) state_->may_replace = true;
}

void Trace::add(const Costs& costs) {
  if (!state_) return;
  for (const Cost& cost : costs.phases()) {
    const auto is_it = [&](const Cost& known) { return known.phase == cost.phase && known.start_ms == cost.start_ms; };
    if (std::ranges::none_of(state_->phases, is_it)) state_->phases.push_back(cost);
  }
}

void Trace::finish(const Costs& costs) {
  add(costs);
  if (const std::unique_ptr<State> state = std::move(state_)) state->write();
}

}  // namespace cukload::cli
