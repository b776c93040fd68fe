#include "harness/check.hpp"
#include "runtime/concurrency/scenarios/scenarios.hpp"
#include "runtime/driver.hpp"

#include <algorithm>
#include <latch>
#include <optional>
#include <stdexcept>
#include <thread>

namespace cukload::test {
namespace {

/// Starts the threads together. They report by throwing, since doctest's own locks would hide their races.
void on_threads(int threads, const std::function<void(int)>& work) {
  std::vector<std::string> failures(static_cast<std::size_t>(threads));
  std::latch ready(threads);
  std::vector<std::jthread> running;
  running.reserve(failures.size());
  for (int index = 0; index < threads; ++index) {
    running.emplace_back([&, index] {
      ready.arrive_and_wait();
      try {
        work(index);
      } catch (const std::exception& error) {
        failures[static_cast<std::size_t>(index)] = error.what();
      }
    });
  }
  running.clear();
  for (const std::string& failure : failures) CHECK_EQ(failure, "");
}

void require_all(std::span<const float> values, float expected) {
  for (const float& value : values) {
    if (value == expected) continue;
    throw std::runtime_error("element " + std::to_string(&value - values.data()) + " is " + std::to_string(value) +
                             ", not " + std::to_string(expected));
  }
}

void load_and_double(const Device& gpu, const Image& image, float value) {
  const auto values = gpu.upload(std::vector(few_floats, value));
  gpu.load(image).kernel("vadd").launch(cover(item_count), values, values, values, item_count);
  require_all(values.download(), 2 * value);
}

void record_and_double(const Device& gpu, const Kernel& vadd, float value) {
  const Stream stream(gpu);
  const Stream side(gpu);
  const auto block = PinnedPool::of(gpu).allocate<float>(few_floats);
  std::ranges::fill(block, value);
  const Graph graph = Graph::record(stream, [&] {
    const auto values = gpu.allocate<float>(few_floats);
    stream.upload(values, block);
    side.wait(stream);
    std::this_thread::yield();
    vadd.launch(cover(item_count, {.stream = side}), values, values, values, item_count);
    stream.wait(side);
    stream.download(block, values);
  });
  graph.launch(stream);
  graph.launch(stream);
  stream.synchronize();
  require_all(block, 4 * value);
}

}  // namespace

void check_fresh_threads(const Device& gpu, const Image& image, CUctx_st* current) {
  const detail::Driver& cuda = detail::driver();
  const auto check = [&](const Call& call) {
    INFO(std::string(call.name));
    on_threads(1, [&](int) {
      if (current != nullptr) cuda.check(cuda.cuCtxPushCurrent_v2(current), "push the test's context");
      call.make();
      CUcontext after = nullptr;
      cuda.check(cuda.cuCtxGetCurrent(&after), "read the context");
      if (after != current) throw std::runtime_error("it changed the thread's context");
    });
  };
  std::optional<Handles> handles;
  check({"making the handles", [&] { handles.emplace(gpu, image); }});
  if (!handles) return;
  for (const Call& call : every_call(*handles)) check(call);
  CHECK(handles->sums.download() == std::vector<float>(few_floats, 2));
  check({"dropping the handles", [&] { handles.reset(); }});
}

void check_one_image(const std::vector<Device>& devices, const Image& image) {
  on_threads(static_cast<int>(devices.size()), [&](int index) {
    for (int round = 1; round <= 10; ++round) {
      load_and_double(devices[static_cast<std::size_t>(index)], image, static_cast<float>(100 * index + round));
    }
  });
}

void check_shared_pool(const Device& gpu, const Image& image) {
  constexpr int threads = 8;
  constexpr int rounds = 100;
  constexpr int size = 1 << 14;
  constexpr std::size_t bound = sizeof(float) * size * threads * 4;
  const PinnedPool pool(gpu, {.max_bytes = bound});
  const Kernel vadd = gpu.load(image).kernel("vadd");
  on_threads(threads, [&](int index) {
    const Stream stream(gpu);
    const auto total = stream.allocate<float>(size);
    stream.fill(total, 0);
    // Each block is dropped in flight: one that was handed out too early would bring another thread's number.
    for (int round = 0; round < rounds; ++round) {
      const auto block = pool.allocate<float>(size);
      const auto term = stream.allocate<float>(size);
      std::fill_n(block.data(), item_count, static_cast<float>(index + 1));
      stream.upload(term, block);
      vadd.launch(cover(item_count, {.stream = stream}), total, term, total, item_count);
    }
    std::vector<float> result(few_floats);
    stream.download(result, total);
    require_all(result, static_cast<float>(rounds * (index + 1)));
  });
  CHECK_LE(pool.usage().peak_bytes, bound);
  CHECK_EQ(pool.usage().held_bytes, 0);
}

void check_staged_copies(const Device& gpu) {
  on_threads(3, [&](int index) {
    const Stream stream(gpu);
    std::string sent(staged_floats * sizeof(float) + 13, static_cast<char>('a' + index));
    for (std::size_t i = 0; i < sent.size(); i += 4093) sent[i] = static_cast<char>(i % 127);
    const auto buffer = gpu.allocate<char>(sent.size());
    std::string received(sent.size(), '?');
    stream.upload(buffer, sent);
    stream.download(received, buffer);
    if (received != sent) throw std::runtime_error("a staged copy came back changed");
  });
}

void check_recording_beside_others(const Device& gpu, const Image& image) {
  const Kernel vadd = gpu.load(image).kernel("vadd");
  on_threads(6, [&](int index) {
    for (int round = 1; round <= 30; ++round) {
      const auto value = static_cast<float>(100 * index + round);
      if (index % 2 == 0) {
        record_and_double(gpu, vadd, value);
      } else {
        load_and_double(gpu, image, value);
      }
    }
  });
}

void check_shared_handles(const Device& gpu, const Image& image) {
  const Handles handles(gpu, image);
  const std::vector<Call> calls = every_call(handles);
  on_threads(4, [&](int) {
    for (int round = 0; round < 5; ++round) {
      for (const Call& call : calls) {
        // Staged copies are slow, and have a test of their own.
        if (!call.name.starts_with("a large")) call.make();
      }
      (void)handles.vadd.costs();
      (void)handles.graph.costs();
      (void)handles.pool.usage();
    }
  });
  handles.graph.launch(handles.stream);
  CHECK(handles.sums.download() == std::vector<float>(few_floats, 2));
}

}  // namespace cukload::test
