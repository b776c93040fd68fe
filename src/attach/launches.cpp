#include "attach/launches.hpp"

#include "attach/held_launch.hpp"
#include "attach/journal.hpp"
#include "attach/own_calls.hpp"
#include "attach/ready_order.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <mutex>

namespace cukload::attach {
namespace {

/// A kernel or graph that has been launched in one context.
struct LaunchedKernel {
  std::shared_ptr<SeenKernel> kernel;
  MachineWord handle = 0;
  MachineWord context = 0;
  LaunchCounts* counts = nullptr;
  std::atomic<LaunchedKernel*>* place = nullptr;
};

/// A hash table that is read without a lock. A key is never removed, and at most half of the places are ever taken.
struct LaunchTable {
  static constexpr unsigned bits = 17;
  static_assert((std::size_t{1} << bits) >= 2 * max_counted_kernels);

  struct Place {
    std::atomic<MachineWord> key = 0;
    std::atomic<LaunchedKernel*> launched = nullptr;
  };

  std::array<Place, std::size_t{1} << bits> places{};

  /// The place that has the key, or else the one where it belongs.
  Place& find(MachineWord key) {
    std::size_t at = (key * 0x9E37'79B9'7F4A'7C15U) >> (64 - bits);
    while (places.at(at).key != key && places.at(at).key != 0) at = (at + 1) % places.size();
    return places.at(at);
  }
};

constinit LaunchTable launch_table;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

struct LaunchRegistry {
  std::mutex mutex;
  std::deque<LaunchedKernel> launched;
  LaunchCounts* counts = nullptr;
};

LaunchRegistry& launch_registry() {
  static auto* const registry = new LaunchRegistry;
  return *registry;
}

LaunchCounts* map_counts() {
  constexpr std::size_t bytes = max_counted_kernels * sizeof(LaunchCounts);
  const int file = ::open(own_counts_file().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);  // NOLINT(*-vararg)
  if (file < 0) return nullptr;
  void* const mapped =
      ::ftruncate(file, bytes) == 0 ? ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  ::close(file);
  if (mapped == MAP_FAILED) return nullptr;
  auto* const counts = static_cast<LaunchCounts*>(mapped);
  counts->launches = 0;  // The first write takes a millisecond, which no launch should pay.
  return counts;
}

void add_launched(MachineWord key, LaunchedKernel launched, JournalEntry entry) {
  LaunchRegistry& registry = launch_registry();
  const std::scoped_lock lock(registry.mutex);
  LaunchTable::Place& place = launch_table.find(key);
  if (const LaunchedKernel* const other = place.launched) {
    ++std::atomic_ref(other->counts->launches);  // Another thread's launch came first.
    return;
  }
  if (registry.launched.size() == max_counted_kernels) return;
  entry.number = static_cast<std::int32_t>(registry.launched.size());
  write_entry(std::move(entry));
  if (registry.counts == nullptr) return;
  launched.counts = registry.counts + registry.launched.size();
  launched.counts->launches = 1;
  launched.place = &place.launched;
  place.key = key;
  place.launched = &registry.launched.emplace_back(std::move(launched));
}

int launch_first(const HookedCall& call, LaunchCall kind, MachineWord handle, MachineWord key) {
  prepare_to_count();
  note_output_route();
  const std::shared_ptr<SeenKernel> kernel = kind == LaunchCall::graph ? nullptr : resolve_kernel(handle).kernel;
  const std::int64_t start = begin_cost();
  if (const int result = is_capturing() ? launch_or_hold(call, kind, handle, kernel.get()) : call.forward();
      result != CUDA_SUCCESS)
    return result;
  JournalEntry entry{.kind = EntryKind::first_launch, .start_ns = start, .end_ns = clock_ns()};
  if (kind == LaunchCall::graph) entry.name = graph_symbol;
  if (kernel) {
    kernel->was_launched = true;
    entry.name = kernel->symbol;
    entry.kernel = kernel->number;
    entry.module = kernel->module ? kernel->module->number : 0;
  }
  add_launched(key, {.kernel = kernel, .handle = handle, .context = current_context()}, std::move(entry));
  return CUDA_SUCCESS;
}

template <class Predicate>
void forget_launches(const Predicate& is_gone) {
  const std::scoped_lock lock(launch_registry().mutex);
  for (LaunchedKernel& launched : launch_registry().launched) {
    LaunchedKernel* expected = &launched;
    if (is_gone(launched)) launched.place->compare_exchange_strong(expected, nullptr);
  }
}

}  // namespace

void prepare_to_count() {
  LaunchRegistry& registry = launch_registry();
  const std::scoped_lock lock(registry.mutex);
  if (registry.counts == nullptr) registry.counts = map_counts();
}

int on_launch(const HookedCall& call, LaunchCall kind) {
  note_launch_for_gate();
  const MachineWord handle = call.arguments.at(kind == LaunchCall::extended ? 1 : 0);
  const MachineWord key = (handle + current_context() * 0xD6E8'FEB8'6659'FD93U) | (MachineWord{1} << 63U);
  const LaunchedKernel* const launched = launch_table.find(key).launched;
  if (launched == nullptr) return launch_first(call, kind, handle, key);
  const std::uint64_t earlier = std::atomic_ref(launched->counts->launches).fetch_add(1, std::memory_order_relaxed);
  if (is_capturing()) return launch_or_hold(call, kind, handle, launched->kernel.get());
  if (earlier > launched->counts->later_ns.size()) return call.forward();
  const std::int64_t start = clock_ns();
  const int result = call.forward();
  launched->counts->later_ns.at(earlier - 1) =
      static_cast<std::uint32_t>(std::clamp<std::int64_t>(clock_ns() - start, 1, UINT32_MAX));
  return result;
}

void forget_launches_of(const SeenModule& module) {
  forget_launches([&](const LaunchedKernel& each) { return each.kernel && each.kernel->module.get() == &module; });
}

int on_graph_destroy(const HookedCall& call) {
  forget_launches([&](const LaunchedKernel& each) { return each.handle == call.arguments[0]; });
  return call.forward();
}

int on_context_end(const HookedCall& call) {
  const MachineWord context = call.arguments[0];
  forget_launches([&](const LaunchedKernel& each) { return each.context == context; });
  return call.forward();
}

}  // namespace cukload::attach
