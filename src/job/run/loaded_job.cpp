#include "job/run/loaded_job.hpp"

#include "job/capture/fixed_memory.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstring>

namespace cukload::job {

LoadedJob::LoadedJob(const Device& device, const Job& job) : device_(device), job_(job) {
  if (job.capture) map_captured_addresses(device, *job.capture);
  for (const Launch& launch : job.launches) {
    const BuiltFile* const build = launch.build.get();
    if (!modules_.contains(build)) modules_.emplace(build, device.load(launch.image));
    launches_.push_back({.kernel = modules_.at(build).kernel(launch.kernel->symbol)});
  }
}

Memory LoadedJob::memory_of(const GlobalInfo& global) const {
  return modules_.at(job_.launch_with(global).build.get()).global(global.symbol);
}

void LoadedJob::settle_shapes() {
  for (std::size_t i = 0; i < launches_.size(); ++i) {
    try {
      launches_[i].shape = launches_[i].kernel.plan(job_.launches[i].plan.config);
    } catch (const Error& error) {
      if (launches_.size() == 1) throw;
      detail::fail(error.code(), "in {}: {}", job_.step_name(i), error.what());
    }
  }
}

void LoadedJob::allocate(Guards guards) {
  for (const PlannedBuffer& planned : job_.buffers) {
    const std::size_t bytes = planned.data.bytes().size();
    if (planned.address != 0) {
      memories_.push_back(memory_at(device_, planned.address, bytes));
      continue;
    }
    memories_.push_back(guards == Guards::on
                            ? guarded_.emplace_back(device_, planned, memories_.size()).inside()
                            : device_.allocate<std::byte>(std::max<std::size_t>(bytes, 1)).view_bytes(0, bytes));
  }
  for (std::size_t i = 0; i < launches_.size(); ++i) {
    for (const Binding& param : job_.launches[i].plan.params)
      launches_[i].arguments.add_bytes(textures_.bind(param, job_.buffers, memories_));
  }
  for (std::size_t i = 0; i < memories_.size(); ++i) {
    const PlannedBuffer& planned = job_.buffers[i];
    if (planned.places.empty()) continue;
    const Binding content{.bytes = {planned.data.bytes().begin(), planned.data.bytes().end()},
                          .places = planned.places};
    with_addresses_[i] = textures_.bind(content, job_.buffers, memories_);
  }
}

std::span<const std::byte> LoadedJob::initial_bytes(std::size_t buffer) const {
  const auto found = with_addresses_.find(buffer);
  return found != with_addresses_.end() ? found->second : job_.buffers[buffer].data.bytes();
}

void LoadedJob::upload(AssumedOutputs outputs) {
  for (const GuardedBuffer& buffer : guarded_) buffer.upload_guards();
  for (std::size_t i = 0; i < memories_.size(); ++i) {
    if (outputs == AssumedOutputs::cleared || !job_.buffers[i].is_assumed_output) memories_[i].write(initial_bytes(i));
  }
  for (const Launch& launch : job_.launches) {
    for (const auto& [global, value, is_captured] : launch.globals)
      memory_of(*global).write(textures_.bind(value, job_.buffers, memories_));
  }
}

void LoadedJob::remember_globals() {
  for (const GlobalInfo* global : job_.globals()) {
    const auto memory = memory_of(*global).as<std::byte>();
    initial_globals_.push_back({.info = global, .memory = memory, .bytes = memory.download()});
  }
}

void LoadedJob::restore() const {
  // Const buffers are restored too: a kernel can cast const away, or write through another pointer.
  for (std::size_t i = 0; i < memories_.size(); ++i) memories_[i].write(initial_bytes(i));
  for (const auto& [info, memory, bytes] : initial_globals_) memory.write(bytes);
}

std::vector<LoadedJob::ChangedMemory> LoadedJob::changes() const {
  std::vector<ChangedMemory> changes;
  const auto add_if_changed = [&](const Memory& memory, std::span<const std::byte> before) {
    if (before.empty()) return;
    Array now = Array::uninitialized(Scalar::u8, {before.size()});
    memory.read(now.bytes());
    if (std::memcmp(now.bytes().data(), before.data(), before.size()) == 0) return;
    changes.push_back({.memory = memory, .before = before});
  };
  for (std::size_t i = 0; i < memories_.size(); ++i) add_if_changed(memories_[i], initial_bytes(i));
  for (const auto& [info, memory, bytes] : initial_globals_) add_if_changed(memory, bytes);
  return changes;
}

void LoadedJob::launch(std::size_t first, std::size_t end, StreamView stream) const {
  for (const LoadedLaunch& each : std::span(launches_).subspan(first, end - first)) {
    if (each.shape.grid.x == 0) continue;
    LaunchConfig config = each.shape;
    config.stream = stream;
    each.kernel.launch(config, each.arguments);
  }
}

Array LoadedJob::download(std::size_t buffer) const {
  const Array& before = job_.buffers[buffer].data;
  Array data = Array::uninitialized(before.type(), before.shape());
  memories_[buffer].read(data.bytes());
  // Unchanged addresses are zeroed, as in the plan, so that they don't count as results.
  for (const AddressPlace& place : job_.buffers[buffer].places) {
    const std::span<std::byte> address = data.bytes().subspan(place.at, sizeof(void*));
    if (std::ranges::equal(address, initial_bytes(buffer).subspan(place.at, address.size())))
      std::ranges::fill(address, std::byte{});
  }
  return data;
}

Array LoadedJob::download(const GlobalInfo& global, Scalar type) const {
  Array data = Array::uninitialized(type, {global.size / detail::size_of(type)});
  memory_of(global).read(data.bytes());
  return data;
}

void LoadedJob::check_guards(std::string_view suspect) const {
  std::vector<std::string> overruns;
  for (const GuardedBuffer& buffer : guarded_) {
    if (auto overrun = buffer.overrun()) overruns.push_back(std::move(*overrun));
  }
  if (overruns.empty()) return;
  detail::fail(ErrorCode::kernel_fault, "{} wrote out of bounds: {}",
               suspect.empty() ? "kernel " + job_.name() : suspect, detail::join(overruns, "; "));
}

}  // namespace cukload::job
