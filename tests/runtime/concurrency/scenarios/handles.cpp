#include "runtime/concurrency/scenarios/scenarios.hpp"

namespace cukload::test {
namespace {

std::vector<Call> device_calls(const Handles& h) {
  return {
      {"devices", [] { (void)devices(); }},
      {"Device", [&] { (void)Device(h.gpu.info().ordinal); }},
      {"Device::borrow", [&] { (void)Device::borrow(h.gpu.native()); }},
      {"Device::load", [&] { (void)h.gpu.load(h.image).kernel("vadd"); }},
      {"Device::allocate", [&] { (void)h.gpu.allocate<float>(1); }},
      {"Device::upload", [&] { (void)h.gpu.upload(std::vector{1, 2}); }},
      {"Device::synchronize", [&] { h.gpu.synchronize(); }},
      {"Module::warm_up", [&] { h.module.warm_up(); }},
      {"Kernel::warm_up", [&] { h.vadd.warm_up(); }},
      {"Kernel::launch", [&] { h.add(); }},
      {"Buffer::upload", [&] { h.sums.upload(std::vector<float>(few_floats)); }},
      {"Buffer::download", [&] { (void)h.sums.download(); }},
      {"a large Buffer::upload", [&] { h.large.upload(std::vector<float>(staged_floats)); }},
      {"a large Buffer::download", [&] { (void)h.large.download(); }},
      {"PinnedPool::allocate", [&] { h.pool.allocate<float>(1).used_by(h.stream); }},
      {"PinnedPool::trim", [&] { h.pool.trim(); }},
      {"Pinned",
       [&] {
         std::vector<float> memory(std::size_t{1} << 16);
         (void)Pinned(h.gpu, memory);
       }},
  };
}

std::vector<Call> stream_calls(const Handles& h) {
  return {
      {"Stream", [&] { Stream(h.gpu).wait(h.stream); }},
      {"Stream::borrow", [&] { Stream::borrow(h.gpu).synchronize(); }},
      {"Stream::allocate", [&] { (void)h.stream.allocate<float>(1); }},
      {"Stream::upload", [&] { h.stream.upload(h.ordered, h.block); }},
      {"Stream::download", [&] { h.stream.download(h.registered, h.ordered); }},
      {"Stream::copy", [&] { h.stream.copy(h.ordered, h.ones); }},
      {"Stream::fill", [&] { h.stream.fill(h.ordered, 2); }},
      {"Stream::is_done", [&] { (void)h.stream.is_done(); }},
      {"Event", [&] { (void)Event(h.gpu); }},
      {"Event::record", [&] { h.event.record(h.stream); }},
      {"Stream::wait", [&] { h.stream.wait(h.event); }},
      {"Event::is_done", [&] { (void)h.event.is_done(); }},
      {"Event::synchronize", [&] { h.event.synchronize(); }},
      {"Graph::record", [&] { (void)Graph::record(Stream(h.gpu), [] {}); }},
      {"Graph::update", [&] { h.graph.update(0, cover(item_count), h.ones, h.ones, h.sums, item_count); }},
      {"Graph::reshape", [&] { h.graph.reshape(0, cover(item_count, 64)); }},
      {"Graph::launch", [&] { h.graph.launch(h.stream); }},
      {"Graph::dot", [&] { (void)h.graph.dot(); }},
      {"Stream::synchronize", [&] { h.stream.synchronize(); }},
  };
}

}  // namespace

// NOLINTNEXTLINE(modernize-pass-by-value): they are handles.
Handles::Handles(const Device& device, const Image& vadd_image) : gpu(device), image(vadd_image) {}

void Handles::add() const { vadd.launch(cover(item_count, {.stream = stream}), ones, ones, sums, item_count); }

std::vector<Call> every_call(const Handles& handles) {
  std::vector<Call> calls = device_calls(handles);
  for (Call& call : stream_calls(handles)) calls.push_back(std::move(call));
  if (handles.gpu.info().arch == "sm_90") {
    calls.push_back({"TensorMap", [&] { (void)TensorMap(handles.ones, {.box = {64}}); }});
  }
  return calls;
}

}  // namespace cukload::test
