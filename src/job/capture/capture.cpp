#include "job/capture/capture.hpp"

#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"

#include <zstd.h>

#include <algorithm>
#include <memory>

namespace cukload::job {
namespace {

constexpr std::string_view capture_magic = "cukload capture ";
constexpr int capture_version = 1;
/// Memory before and after, and the image.
constexpr std::uint64_t max_decoded_bytes = 2 * max_capture_bytes + detail::max_input_bytes;

/// The strings that follow the manifest, each as a frame of its own.
template <class AnyCapture>
auto frames_of(AnyCapture& capture) {
  std::vector frames{&capture.image};
  for (auto* memories : {&capture.allocations, &capture.globals}) {
    for (auto& memory : *memories) frames.insert(frames.end(), {&memory.before, &memory.changed});
  }
  return frames;
}

void append_frame(std::string_view bytes, std::string& file) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  const std::size_t start = file.size();
  file.resize(start + ZSTD_compressBound(bytes.size()));
  const std::size_t size = ZSTD_compress2(context.get(), &file[start], file.size() - start, bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) detail::fail(ErrorCode::io, "can't compress the capture: {}", ZSTD_getErrorName(size));
  file.resize(start + size);
}

class FrameReader {
public:
  FrameReader(std::string_view bytes, std::string_view name) : rest_(bytes), name_(name) {}

  void require(bool holds, std::string_view otherwise) const {
    if (!holds)
      detail::fail(ErrorCode::bad_image, "the capture {} is damaged: {}; capture the launch again", name_, otherwise);
  }

  [[nodiscard]] std::string next() {
    constexpr std::uint64_t best_ratio = 32'768;
    const std::size_t stored = ZSTD_findFrameCompressedSize(rest_.data(), rest_.size());
    require(ZSTD_isError(stored) == 0, "a part is cut short or garbled");
    const std::uint64_t size = ZSTD_getFrameContentSize(rest_.data(), stored);
    require(size <= std::min(stored * best_ratio, budget_), "a part claims more bytes than it can have");
    budget_ -= size;
    std::string bytes(size, '\0');
    require(ZSTD_decompress(bytes.data(), size, rest_.data(), stored) == size, "a part fails its checksum");
    rest_.remove_prefix(stored);
    return bytes;
  }

  [[nodiscard]] bool is_at_end() const noexcept { return rest_.empty(); }

private:
  std::string_view rest_;
  std::string_view name_;
  std::uint64_t budget_ = max_decoded_bytes;
};

void validate(const Capture& capture, const FrameReader& reader) {
  constexpr std::uint64_t highest_address = std::uint64_t{1} << 57U;
  std::uint64_t free_from = 1;
  for (const CapturedMemory& memory : capture.allocations) {
    reader.require(memory.address >= free_from && memory.address < highest_address && !memory.before.empty(),
                   "its allocations overlap or are empty");
    free_from = memory.address + memory.before.size();
  }
  for (const auto* memories : {&capture.allocations, &capture.globals}) {
    for (const CapturedMemory& memory : *memories)
      reader.require(memory.after().size() == memory.before.size(), "a memory changes its size");
  }
  const auto is_extent = [](std::uint32_t extent) { return extent > 0 && extent < std::uint32_t{1} << 31U; };
  const attach::LaunchShape& shape = capture.shape;
  reader.require(std::ranges::all_of(shape.grid, is_extent) && std::ranges::all_of(shape.block, is_extent) &&
                     (shape.cluster == decltype(shape.cluster){} || std::ranges::all_of(shape.cluster, is_extent)),
                 "no launch has that shape");
}

}  // namespace

bool Capture::changes_anything() const noexcept {
  const auto has_changed = [](const CapturedMemory& memory) { return !memory.changed.empty(); };
  return std::ranges::any_of(allocations, has_changed) || std::ranges::any_of(globals, has_changed);
}

std::uint64_t Capture::memory_bytes() const noexcept {
  std::uint64_t bytes = 0;
  for (const auto* memories : {&allocations, &globals}) {
    for (const CapturedMemory& memory : *memories) bytes += memory.before.size();
  }
  return bytes;
}

const CapturedMemory* Capture::allocation_at(std::uint64_t address) const noexcept {
  const auto after = std::ranges::upper_bound(allocations, address, {}, &CapturedMemory::address);
  if (after == allocations.begin()) return nullptr;
  const CapturedMemory& memory = *std::prev(after);
  return address - memory.address < memory.before.size() ? &memory : nullptr;
}

std::string encode_capture(const Capture& capture) {
  std::string file = fmt::format("{}{}\n", capture_magic, capture_version);
  append_frame(detail::pack(capture), file);
  for (const std::string* frame : frames_of(capture)) append_frame(*frame, file);
  return file;
}

Capture decode_capture(std::string_view bytes, std::string_view name) {
  const std::string_view line = detail::first_line(bytes.substr(0, 32));
  FrameReader reader(bytes.substr(std::min(line.size() + 1, bytes.size())), name);
  const auto version =
      line.starts_with(capture_magic) ? detail::whole_number<int>(line.substr(capture_magic.size())) : 0;
  if (version > capture_version) {
    detail::fail(ErrorCode::bad_image,
                 "the capture {} has format {}, and this cukload reads only format {}. Upgrade cukload", name,
                 version.value_or(0), capture_version);
  }
  reader.require(version == capture_version, "it doesn't begin as a capture does");
  Capture capture;
  reader.require(detail::unpack(reader.next(), capture), "its description of the launch can't be read");
  for (std::string* frame : frames_of(capture)) *frame = reader.next();
  reader.require(reader.is_at_end(), "it goes on after its end");
  validate(capture, reader);
  return capture;
}

Capture read_capture(const std::filesystem::path& folder) {
  return decode_capture(detail::read_file(folder / capture_file_name, max_decoded_bytes), folder.string());
}

}  // namespace cukload::job
