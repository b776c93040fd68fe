#include <cukload/cukload.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/report.hpp"
#include "runtime/driver.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <stdexcept>

namespace cukload::benchmarks {
namespace {

constexpr std::size_t kib = 1024;
constexpr std::size_t mib = kib * kib;
constexpr std::size_t gib = kib * mib;
constexpr std::array sizes{4 * kib, 16 * kib, 64 * kib, 256 * kib, mib,       2 * mib, 4 * mib,
                           8 * mib, 16 * mib, 32 * mib, 64 * mib,  256 * mib, gib};
constexpr double no_slower = 1.05;
constexpr std::size_t most_pinned = 128 * mib;

Contender timed(std::string label, std::function<void()> work, std::optional<Target> target = {}) {
  return {
      .label = std::move(label), .sample = [work = std::move(work)] { return seconds_for(work); }, .target = target};
}

void compare_copies(std::size_t bytes, const std::vector<Contender>& contenders) {
  const auto rounds = static_cast<int>(std::clamp<std::size_t>(gib / bytes, 5, 301));
  print_percentiles(interleave(contenders, rounds), bytes < mib ? microseconds : gigabytes_a_second(bytes));
}

/// Each of cukload's copies is judged against the bare calls that promise as much: when it returns, the bytes
/// have arrived, and for a `Buffer`'s, all earlier work has ended. The plain call is shown beside them.
class CopyRig {
public:
  CopyRig() {
    check(cuda_.cuCtxPushCurrent_v2(gpu_.native()));
    std::iota(words_.begin(), words_.end(), 0);
  }

  /// Copies that move nothing would be fast. This is also the traffic that staging memory grows with.
  void verify() {
    buffer_.write(host(gib));
    std::vector<std::uint64_t> back(words_.size());
    check(cuda_.cuMemcpyDtoH_v2(back.data(), buffer_.native(), gib));
    const bool is_uploaded = back == words_;
    std::ranges::fill(back, 0);
    stream_.read(std::as_writable_bytes(std::span(back)), buffer_);
    if (!is_uploaded || back != words_) throw std::runtime_error("a staged copy changed the bytes");
  }

  void uploads(std::size_t bytes) {
    const std::span<std::byte> from = host(bytes);
    const Target target = bytes == gib ? faster_by(4) : at_most(no_slower);
    const auto plain = [&] { check(cuda_.cuMemcpyHtoD_v2(buffer_.native(), from.data(), bytes)); };
    const auto bare = [&] {
      check(cuda_.cuCtxSynchronize());
      plain();
      check(cuda_.cuStreamSynchronize(nullptr));
    };
    // The plain call returns before its last bytes have arrived, which mustn't count against the next contender.
    const auto plain_alone = [&] {
      const double seconds = seconds_for(plain);
      check(cuda_.cuStreamSynchronize(nullptr));
      return seconds;
    };
    fmt::print("  {} from pageable memory\n", detail::byte_size(bytes));
    compare_copies(bytes, {timed("cuMemcpyHtoD between two waits", bare),
                           timed(
                               "Buffer::upload", [&] { buffer_.write(from); }, target),
                           {.label = "cuMemcpyHtoD alone", .sample = plain_alone}});
    stream_uploads(from, target);
  }

  void downloads(std::size_t bytes) {
    const std::span<std::byte> to = host(bytes);
    const Target target = bytes == gib ? faster_by(2.5) : at_most(no_slower);
    const auto plain = [&] { check(cuda_.cuMemcpyDtoH_v2(to.data(), buffer_.native(), bytes)); };
    const auto bare = [&] {
      check(cuda_.cuCtxSynchronize());
      plain();
    };
    fmt::print("  {} to pageable memory\n", detail::byte_size(bytes));
    compare_copies(bytes,
                   {timed("a wait, then cuMemcpyDtoH", bare),
                    timed("Buffer::download", [&] { buffer_.read(to); }, target), timed("cuMemcpyDtoH alone", plain)});
    stream_downloads(to, false, target);
  }

  void pinned() {
    const auto block = PinnedPool(gpu_, {.max_bytes = gib}).allocate<std::byte>(gib);
    std::memcpy(block.data(), words_.data(), gib);
    for (const std::size_t bytes : {4 * kib, mib, gib}) {
      const Target target = bytes == gib ? faster_by(0.98) : at_most(no_slower);
      fmt::print("  {} from and to pinned memory\n", detail::byte_size(bytes));
      stream_uploads(block.bytes().first(bytes), target);
      stream_downloads(block.bytes().first(bytes), true, target);
    }
  }

  [[nodiscard]] std::size_t peak_pinned() const { return PinnedPool::of(gpu_).usage().peak_bytes; }

private:
  void check(CUresult result) const { cuda_.check(result, "run the baseline"); }
  [[nodiscard]] std::span<std::byte> host(std::size_t bytes) {
    return std::as_writable_bytes(std::span(words_)).first(bytes);
  }

  void stream_uploads(std::span<const std::byte> from, Target target) {
    const auto bare = [&] {
      check(cuda_.cuMemcpyHtoDAsync_v2(buffer_.native(), from.data(), from.size(), stream_.native()));
      check(cuda_.cuStreamSynchronize(stream_.native()));
    };
    const auto ours = [&] {
      stream_.write(buffer_, from);
      stream_.synchronize();
    };
    compare_copies(from.size(),
                   {timed("cuMemcpyHtoDAsync and a wait", bare), timed("Stream::upload and a wait", ours, target)});
  }

  void stream_downloads(std::span<std::byte> to, bool is_pinned, Target target) {
    const auto bare = [&] {
      check(cuda_.cuMemcpyDtoHAsync_v2(to.data(), buffer_.native(), to.size(), stream_.native()));
      check(cuda_.cuStreamSynchronize(stream_.native()));
    };
    const auto ours = [&] {
      stream_.read(to, buffer_);
      if (is_pinned) stream_.synchronize();
    };
    compare_copies(to.size(),
                   {timed("cuMemcpyDtoHAsync and a wait", bare), timed("Stream::download, to its end", ours, target)});
  }

  const detail::Driver& cuda_ = detail::driver();
  Device gpu_;
  Stream stream_{gpu_};
  Memory buffer_ = gpu_.allocate<std::byte>(gib);
  std::vector<std::uint64_t> words_ = std::vector<std::uint64_t>(gib / sizeof(std::uint64_t));
};

}  // namespace

void copies() {
  CopyRig rig;
  rig.verify();
  for (const std::size_t bytes : sizes) rig.uploads(bytes);
  for (const std::size_t bytes : sizes) rig.downloads(bytes);
  const std::size_t peak = rig.peak_pinned();
  fmt::print("  staging pinned {} at most\n", detail::byte_size(peak));
  print_must_be_zero("bytes pinned beyond 128 MiB", peak - std::min(peak, most_pinned));
  rig.pinned();
}

}  // namespace cukload::benchmarks
