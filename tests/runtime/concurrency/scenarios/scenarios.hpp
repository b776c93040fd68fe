#pragma once

// What threads and processes do with the library. Each runs on the stand-in and on a GPU, with an image of
// kernels/vadd.cu.

#include <cukload/cukload.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::test {

inline constexpr std::size_t few_floats = 256;
/// The same number, in the type that vadd takes.
inline constexpr int item_count = few_floats;
/// Enough for a pageable copy to be staged by several threads.
inline constexpr std::size_t staged_floats = std::size_t{6} << 20;

/// A handle of every kind.
struct Handles {
  Handles(const Device& device, const Image& vadd_image);

  /// Queues `sums = ones + ones`.
  void add() const;

  Device gpu;
  Image image;
  Module module = gpu.load(image);
  Kernel vadd = module.kernel("vadd");
  Stream stream{gpu};
  Event event{gpu, {.timing = true}};
  Buffer<float> ones = gpu.upload(std::vector<float>(few_floats, 1));
  Buffer<float> sums = gpu.allocate<float>(few_floats);
  Buffer<float> large = gpu.allocate<float>(staged_floats);
  Buffer<float> ordered = stream.allocate<float>(few_floats);
  PinnedPool pool{gpu};
  Pinned<float> block = pool.allocate<float>(few_floats);
  std::vector<float> own = std::vector<float>(few_floats);
  Pinned<float> registered{gpu, own};
  Graph graph = Graph::record(stream, [this] { add(); });
};

struct Call {
  std::string_view name;
  std::function<void()> make;
};

/// Each call that needs the driver. They may be made in this order, any number of times.
[[nodiscard]] std::vector<Call> every_call(const Handles& handles);

/// Makes each call, and drops each handle, on a new thread with `current` as its context, or none.
void check_fresh_threads(const Device& gpu, const Image& image, CUctx_st* current);
/// A thread for each device, all at once, loads the one image and checks its results.
void check_one_image(const std::vector<Device>& devices, const Image& image);
/// Many threads share a pinned pool that is too small for them all.
void check_shared_pool(const Device& gpu, const Image& image);
void check_staged_copies(const Device& gpu);
/// Some threads record and replay graphs while others load, drop and download.
void check_recording_beside_others(const Device& gpu, const Image& image);
/// Many threads make every call on the same handles.
void check_shared_handles(const Device& gpu, const Image& image);

/// Loads, launches and drops 10,000 times. `settle` is called now and then, and before each measurement.
void check_flat_memory(const Device& gpu, const Image& image, const std::function<void()>& settle);

}  // namespace cukload::test
