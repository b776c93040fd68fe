// Copies and memsets.

#include "stand_in/state.hpp"

#include <algorithm>

namespace cukload::stand_in {
namespace {

/// The driver copies up to this much pageable memory aside and returns. For more, it waits for the stream.
constexpr std::size_t small_copy = std::size_t{64} << 10;

enum class Direction : std::uint8_t { to_device, to_host };

CUresult out_of_bounds(State& driver) {
  return driver.misuse(CUDA_ERROR_INVALID_VALUE, "outside this context's allocations");
}

CUresult submit_and_wait(State& driver, Queue& queue, Work work) {
  const CUresult result = submit(driver, queue, std::move(work));
  if (result == CUDA_SUCCESS && !queue.capture) wait_for(driver, queue.end());
  return result;
}

Work copying(CUdeviceptr to, CUdeviceptr from, std::size_t size, std::vector<Range> memory) {
  return {.run = [=] { std::memmove(on_host(to), on_host(from), size); }, .memory = std::move(memory)};
}

Work copying(Direction direction, Range device, CUdeviceptr host) {
  return direction == Direction::to_device ? copying(device.start, host, device.size, {device})
                                           : copying(host, device.start, device.size, {device});
}

CUresult copy_now(std::string_view name, Direction direction, Range device, const void* host) {
  return call_on_stream(name, nullptr, [&](State& driver, Queue& queue) {
    if (device.size == 0) return CUDA_SUCCESS;
    if (driver.bytes_at(device.start, device.size, *queue.context) == nullptr) return out_of_bounds(driver);
    if (const CUresult refusal = refuse_unsafe_call(driver); refusal != CUDA_SUCCESS) return refusal;
    driver.note_if_busy(*queue.context);
    return submit_and_wait(driver, queue, copying(direction, device, reinterpret_cast<CUdeviceptr>(host)));
  });
}

CUresult copy_later(std::string_view name, Direction direction, Range device, const void* memory, CUstream stream) {
  return call_on_stream(name, stream, [&](State& driver, Queue& queue) {
    if (device.size == 0) return CUDA_SUCCESS;
    if (driver.bytes_at(device.start, device.size, *queue.context) == nullptr) return out_of_bounds(driver);
    const auto host = reinterpret_cast<CUdeviceptr>(memory);
    Work work = copying(direction, device, host);
    if (const auto pinned = driver.pinned_at(host); pinned != driver.pinned.end()) {
      if (driver.pinned_at(host + device.size - 1) != pinned) return CUDA_ERROR_INVALID_VALUE;
      work.memory.push_back({.start = host, .size = device.size});
    } else if (direction == Direction::to_host || device.size > small_copy || queue.capture) {
      return submit_and_wait(driver, queue, std::move(work));
    } else {
      work.run = [device, bytes = std::string(on_host(host), device.size)] {
        bytes.copy(on_host(device.start), device.size);
      };
    }
    return submit(driver, queue, std::move(work));
  });
}

template <class T>
CUresult fill(std::string_view name, CUdeviceptr address, T value, std::size_t count, CUstream stream) {
  return call_on_stream(name, stream, [&](State& driver, Queue& queue) {
    const Range range{.start = address, .size = count * sizeof(T)};
    if (count == 0) return CUDA_SUCCESS;
    if (address % sizeof(T) != 0) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "a misaligned address");
    if (driver.bytes_at(address, range.size, *queue.context) == nullptr) return out_of_bounds(driver);
    const auto run = [=] { std::fill_n(reinterpret_cast<T*>(on_host(address)), count, value); };
    return submit(driver, queue, {.run = run, .memory = {range}});
  });
}

}  // namespace
}  // namespace cukload::stand_in

using namespace cukload::stand_in;

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t size) {
  return copy_now("cuMemcpyHtoD", Direction::to_device, {to, size}, from);
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, std::size_t size) {
  return copy_now("cuMemcpyDtoH", Direction::to_host, {from, size}, to);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t size, CUstream stream) {
  return copy_later("cuMemcpyHtoDAsync", Direction::to_device, {to, size}, from, stream);
}

// CUDA 13's header gives this name to a second version, and headers before 12.8 lack it.
#undef cuMemcpyBatchAsync
// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter, misc-use-internal-linkage)
extern "C" [[gnu::visibility("default")]] CUresult cuMemcpyBatchAsync(CUdeviceptr* to, CUdeviceptr* from,
                                                                      std::size_t* sizes, std::size_t count,
                                                                      const void* attributes, std::size_t* /*starts*/,
                                                                      std::size_t /*attribute_count*/,
                                                                      std::size_t* /*failed*/, CUstream stream) {
  constexpr int during_call = 2;
  if (count != 1 || *static_cast<const int*>(attributes) != during_call || stream == nullptr ||
      stream == CU_STREAM_LEGACY)
    return CUDA_ERROR_INVALID_VALUE;
  return copy_later("cuMemcpyBatchAsync", Direction::to_device, {*to, *sizes}, on_host(*from), stream);
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter, misc-use-internal-linkage)

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t size, CUstream stream) {
  return copy_later("cuMemcpyDtoHAsync", Direction::to_host, {from, size}, to, stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t size, CUstream stream) {
  return call_on_stream("cuMemcpyDtoDAsync", stream, [&](State& driver, Queue& queue) {
    if (size == 0) return CUDA_SUCCESS;
    for (const CUdeviceptr address : {to, from}) {
      if (driver.bytes_at(address, size, *queue.context) == nullptr) return out_of_bounds(driver);
    }
    if (Range{to, size}.overlaps({from, size})) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "the two overlap");
    return submit(driver, queue, copying(to, from, size, {{to, size}, {from, size}}));
  });
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, std::size_t count, CUstream stream) {
  return fill("cuMemsetD8Async", address, value, count, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr address, unsigned short value, std::size_t count, CUstream stream) {
  return fill("cuMemsetD16Async", address, value, count, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, std::size_t count, CUstream stream) {
  return fill("cuMemsetD32Async", address, value, count, stream);
}
