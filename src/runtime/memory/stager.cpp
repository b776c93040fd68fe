#include "runtime/memory/stager.hpp"

#include "runtime/memory/host_memory.hpp"
#include "support/os/threads.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace cukload::detail {

std::size_t StagingSettings::default_threads() noexcept {
  constexpr std::size_t most = 12;  // Enough to fill a PCIe 5 link.
  const std::size_t cores = usable_cores();
  return std::min(most, cores - cores / 4);
}

/// What the threads of one copy share.
struct CopyStager::Copy {
  Context& context;
  CUstream stream;
  std::size_t bytes;
  std::size_t piece_bytes;
  std::atomic<std::size_t> next = 0;
};

/// One thread's two chunks. All lanes queue on the caller's stream, so the copy stays in that stream's order.
class CopyStager::Lane {
public:
  Lane(Copy& copy, std::span<std::byte> memory, std::span<const CUevent, 2> events) noexcept
      : copy_(copy), memory_(memory), events_(events) {}

  void upload(DeviceAddress to, std::span<const std::byte> from, Stores stores) {
    for (CopyPiece piece = claim(); piece.bytes != 0; piece = claim()) {
      await();
      copy_on_host(chunk(), from.subspan(piece.offset, piece.bytes), stores);
      queued(piece, cuda().cuMemcpyHtoDAsync_v2(to + piece.offset, chunk(), piece.bytes, copy_.stream));
    }
  }

  void download(std::span<std::byte> to, DeviceAddress from) {
    // Two more turns empty the chunks that are in flight when the pieces run out.
    for (int last_turns = 2; last_turns > 0;) {
      if (const CopyPiece arrived = await(); arrived.bytes != 0) {
        copy_on_host(to.data() + arrived.offset, {chunk(), arrived.bytes}, Stores::uncached);
      }
      if (const CopyPiece piece = claim(); piece.bytes != 0) {
        queued(piece, cuda().cuMemcpyDtoHAsync_v2(chunk(), from + piece.offset, piece.bytes, copy_.stream));
      } else {
        side_ ^= 1U;
        --last_turns;
      }
    }
  }

private:
  struct CopyPiece {
    std::size_t offset = 0;
    std::size_t bytes = 0;
  };

  [[nodiscard]] const Driver& cuda() const noexcept { return copy_.context.cuda(); }
  [[nodiscard]] std::byte* chunk() const noexcept { return memory_.data() + side_ * (memory_.size() / 2); }

  [[nodiscard]] CopyPiece claim() const noexcept {
    const std::size_t offset = std::min(copy_.next.fetch_add(copy_.piece_bytes), copy_.bytes);
    return {.offset = offset, .bytes = std::min(copy_.piece_bytes, copy_.bytes - offset)};
  }

  /// Waits for the current chunk's piece, if a piece is in flight.
  CopyPiece await() {
    const CopyPiece piece = std::exchange(in_flight_.at(side_), {});
    if (piece.bytes != 0) copy_.context.check(cuda().cuEventSynchronize(events_[side_]), "wait for a staged copy");
    return piece;
  }

  /// Records that `piece` is in flight, and switches to the other chunk.
  void queued(CopyPiece piece, CUresult result) {
    copy_.context.check(result, "queue a staged copy");
    copy_.context.check(cuda().cuEventRecord(events_[side_], copy_.stream), "record an event");
    in_flight_.at(side_) = piece;
    side_ ^= 1U;
  }

  Copy& copy_;
  std::span<std::byte> memory_;
  std::span<const CUevent, 2> events_;
  std::array<CopyPiece, 2> in_flight_{};
  std::size_t side_ = 0;
};

CopyStager::~CopyStager() {
  if (events_.empty()) return;
  context_.release_now([this] {
    for (const auto& pair : events_) {
      for (CUevent event : pair) {
        if (event != nullptr) context_.cuda().cuEventDestroy_v2(event);
      }
    }
  });
}

std::size_t CopyStager::lanes_for(std::span<const std::byte> host, CUstream stream) {
  // The per-thread stream can't be shared, because its handle means a different stream on each thread.
  if (stream == CU_STREAM_PER_THREAD) return 0;
  if (kind_of_memory(context_, host.data()) != MemoryKind::pageable) return 0;
  const std::size_t pinned_budget = (traffic_ += host.size()) / settings_.traffic_per_pinned_byte;
  return std::min(
      {settings_.threads, pinned_budget / (2 * settings_.chunk_bytes), host.size() / (2 * settings_.smallest_piece)});
}

bool CopyStager::run(std::span<const std::byte> host, CUstream stream, const std::function<void(Lane&)>& move) {
  const std::size_t lanes = lanes_for(host, stream);
  if (lanes < 2) return false;
  // Wait for the stream first. Otherwise every thread would spin behind a long kernel, and keep other streams from
  // staging.
  const Driver& cuda = context_.cuda();
  context_.check(cuda.cuStreamSynchronize(stream), "wait for a stream before a copy");
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;

  const auto give_back = [this](PinnedSlot* slot) { pool_.give_back(*slot); };
  std::vector<std::unique_ptr<PinnedSlot, decltype(give_back)>> slots;
  while (slots.size() < lanes) {
    PinnedSlot* slot = pool_.try_take(2 * settings_.chunk_bytes);
    if (slot == nullptr) break;
    slots.emplace_back(slot, give_back);
    if (events_.size() < slots.size()) events_.emplace_back();
    for (CUevent& event : events_[slots.size() - 1]) {
      if (event == nullptr) context_.check(cuda.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "create an event");
    }
  }
  if (slots.size() < 2) return false;

  // A few pieces for each lane, so that the host's copies and the GPU's overlap.
  constexpr std::size_t pieces_a_lane = 4;
  const std::size_t units = host.size() / (slots.size() * pieces_a_lane * settings_.smallest_piece);
  const std::size_t piece_bytes =
      std::min(std::max<std::size_t>(units, 1) * settings_.smallest_piece, settings_.chunk_bytes);
  Copy copy{.context = context_, .stream = stream, .bytes = host.size(), .piece_bytes = piece_bytes};
  try {
    threads_.run(slots.size(), [&](std::size_t member) {
      const Context::CaptureSafeScope scope(context_);
      Lane lane(copy, slots[member]->bytes, events_[member]);
      move(lane);
    });
  } catch (...) {
    cuda.cuStreamSynchronize(stream);  // The chunks must not return to the pool while a copy still uses them.
    throw;
  }
  context_.check(cuda.cuStreamSynchronize(stream), "wait for a staged copy");
  return true;
}

bool CopyStager::upload(DeviceAddress to, std::span<const std::byte> from, CUstream stream) {
  if (from.size() < settings_.upload_threshold) return false;
  const Stores stores = from.size() < settings_.cached_upload ? Stores::uncached : Stores::cached;
  return run(from, stream, [&](Lane& lane) { lane.upload(to, from, stores); });
}

bool CopyStager::download(std::span<std::byte> to, DeviceAddress from, CUstream stream) {
  if (to.size() < settings_.download_threshold) return false;
  return run(to, stream, [&](Lane& lane) { lane.download(to, from); });
}

}  // namespace cukload::detail
