#include "job/capture/take_capture.hpp"

#include <cukload/binary.hpp>
#include <cukload/listing.hpp>

#include "support/fail.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <deque>
#include <map>
#include <set>
#include <unordered_set>

namespace cukload::job {
namespace {

using attach::CaptureRequest;
using attach::LocatedMemory;
using detail::fail;
using Request = CaptureRequest::Kind;

/// The process at the other end.
class HeldProcess {
public:
  explicit HeldProcess(const detail::Channel& channel) : channel_(channel) {}

  [[nodiscard]] std::string receive() const {
    auto message = channel_.receive([] { return true; });
    if (!message) fail(ErrorCode::io, "the process ended meanwhile");
    return std::move(message->bytes);
  }

  [[nodiscard]] std::string ask(const CaptureRequest& request) const {
    static_cast<void>(channel_.send(detail::pack(request), {}, [] { return true; }));
    return receive();
  }

  template <class Reply>
  [[nodiscard]] static Reply unpacked(std::string_view bytes) {
    Reply reply{};
    if (!detail::unpack(bytes, reply)) fail(ErrorCode::io, "the process has the library of another cukload");
    return reply;
  }

  [[nodiscard]] std::string read(std::uint64_t address, std::uint64_t size) const {
    constexpr std::uint64_t most_at_once = std::uint64_t{16} << 20U;
    std::string bytes;
    bytes.reserve(size);
    while (bytes.size() < size) {
      const std::string part = ask({.kind = Request::read,
                                    .address = address + bytes.size(),
                                    .size = std::min(size - bytes.size(), most_at_once)});
      if (part.empty())
        fail(ErrorCode::driver, "the driver can't read the {} at {:#x}", detail::byte_size(size), address);
      bytes += part;
    }
    return bytes;
  }

private:
  const detail::Channel& channel_;
};

/// The process's address ranges. The GPU's memory has its place among them, so any other word is no pointer.
class AddressRanges {
public:
  explicit AddressRanges(std::string_view memory_map) {
    for (const std::string_view line : detail::split(memory_map, '\n')) {
      std::uint64_t start = 0;
      std::uint64_t end = 0;
      const char* const last = line.data() + line.size();
      const char* const dash = std::from_chars(line.data(), last, start, 16).ptr;
      if (dash == last || line.ends_with("[vsyscall]")) continue;
      std::from_chars(dash + 1, last, end, 16);
      if (start >= lowest) ends_.emplace(start, end);
    }
  }

  [[nodiscard]] bool holds(std::uint64_t word) const {
    if (word < lowest || word >= highest) return false;
    const auto after = ends_.upper_bound(word);
    return after != ends_.begin() && word < std::prev(after)->second;
  }

private:
  static constexpr std::uint64_t lowest = std::uint64_t{1} << 32U;
  static constexpr std::uint64_t highest = std::uint64_t{1} << 57U;
  std::map<std::uint64_t, std::uint64_t> ends_;
};

/// Follows every aligned word that is an address of the GPU's.
class MemoryWalk {
public:
  MemoryWalk(const HeldProcess& process, const attach::HeldLaunch& held)
      : process_(process), ranges_(held.memory_map), device_(held.device) {}

  /// `holder` names an argument, whose pointers the kernel surely uses. It is empty for other memory.
  void follow(std::string_view bytes, std::size_t offset, const std::string& holder) {
    for (std::size_t at = (8 - offset % 8) % 8; at + 8 <= bytes.size(); at += 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes.data() + at, sizeof word);
      if ((!holder.empty() && word != 0) || ranges_.holds(word)) visit(word, holder);
    }
  }

  void count(std::uint64_t bytes) {
    total_ += bytes;
    if (total_ <= max_capture_bytes) return;
    fail(ErrorCode::limit_exceeded,
         "it reaches allocations of {} or more, and a capture holds at most {}; run the "
         "program with a smaller problem",
         detail::byte_size(total_), detail::byte_size(max_capture_bytes));
  }

  void finish(Capture& capture) && {
    std::map<std::uint64_t, std::string> contents;
    while (!unread_.empty()) {
      const LocatedMemory next = unread_.front();
      unread_.pop_front();
      follow(contents[next.address] = process_.read(next.address, next.size), next.address, "");
    }
    for (auto& [address, bytes] : contents)
      capture.allocations.push_back({.address = address, .before = std::move(bytes)});
    capture.notes.insert(capture.notes.end(), notes_.begin(), notes_.end());
  }

private:
  void visit(std::uint64_t address, const std::string& holder) {
    constexpr unsigned page_bits = 12;
    const auto after = ends_.upper_bound(address);
    if (after != ends_.begin() && address < std::prev(after)->second) return;
    if (holder.empty() && unused_pages_.contains(address >> page_bits)) return;
    auto found = HeldProcess::unpacked<LocatedMemory>(process_.ask({.kind = Request::locate, .address = address}));
    if (!is_usable(found, holder)) {
      unused_pages_.insert(address >> page_bits);
      return;
    }
    // A run of mappings may end in one that is known already.
    if (after != ends_.end()) found.size = std::min(found.size, after->first - found.address);
    count(found.size);
    ends_.emplace(found.address, found.address + found.size);
    unread_.push_back(found);
  }

  bool is_usable(const LocatedMemory& found, const std::string& holder) {
    using enum LocatedMemory::Place;
    if (found.place == managed) notes_.emplace("it uses managed memory, which is replayed as the GPU's own");
    if (found.place == managed || (found.place == device && found.device == device_)) return true;
    if (found.place == nowhere) return false;
    const std::string where =
        found.place == host ? "the host's pinned memory" : fmt::format("the memory of GPU {}", found.device);
    if (!holder.empty()) fail(ErrorCode::bad_argument, "{} points into {}, which a replay can't have", holder, where);
    notes_.insert("its memory holds an address in " + where +
                  ", which is left out; the replay faults if the kernel follows it");
    return false;
  }

  const HeldProcess& process_;
  AddressRanges ranges_;
  int device_;
  std::map<std::uint64_t, std::uint64_t> ends_;
  std::unordered_set<std::uint64_t> unused_pages_;
  std::deque<LocatedMemory> unread_;
  std::set<std::string> notes_;
  std::uint64_t total_ = 0;
};

bool uses_textures(const Image& image, const KernelInfo& kernel) {
  if (image.format() == ImageFormat::ptx) {
    constexpr std::array instructions{"tex.", "tld4.", "txq.", "suld.", "sust.", "sured.", "suq."};
    return std::ranges::any_of(instructions,
                               [&](const char* each) { return detail::contains(detail::as_text(image.data()), each); });
  }
  constexpr std::array opcodes{"TEX", "TLD", "TXD", "TXQ", "TMML", "SULD", "SUST", "SURED", "SUATOM", "SUQUERY"};
  return std::ranges::any_of(
      disassemble(image, {.kernels = {kernel.symbol}}).at(0).instructions, [&](const SassInstruction& each) {
        return std::ranges::any_of(opcodes, [&](const char* opcode) { return each.opcode.starts_with(opcode); });
      });
}

Image image_of(const attach::HeldLaunch& held, const Capture& capture) {
  if (held.error != 0)
    fail(ErrorCode::kernel_fault, "earlier work on the GPU failed with the driver's error {}", held.error);
  if (held.image.empty()) fail(ErrorCode::bad_image, "its module was loaded in a way that cukload can't see");
  Image image =
      Binary::bytes(held.library, std::as_bytes(std::span(held.image))).image_with(capture.symbol, capture.arch);
  if (held.has_textures && uses_textures(image, image.kernel(capture.symbol)))
    fail(ErrorCode::bad_argument, "it uses textures or surfaces, which a capture can't hold");
  return image;
}

void read_globals(const HeldProcess& process, const Image& image, MemoryWalk& walk, Capture& capture) {
  for (const GlobalInfo& global : image.globals()) {
    // A table of virtual functions holds addresses of code, which each process has its own.
    if (global.symbol.starts_with("_ZTV")) continue;
    const auto found =
        HeldProcess::unpacked<LocatedMemory>(process.ask({.kind = Request::global, .symbol = global.symbol}));
    if (found.size != global.size || found.size == 0) continue;
    walk.count(found.size);
    capture.globals.push_back(
        {.address = found.address, .symbol = global.symbol, .before = process.read(found.address, found.size)});
    walk.follow(capture.globals.back().before, found.address, "");
  }
}

/// A replay's globals lie at new addresses, so a saved pointer to one leads to a second copy of it.
void require_unaliased(const Capture& capture, const Image& image) {
  for (const CapturedMemory& global : capture.globals) {
    if (global.changed.empty() || capture.allocation_at(global.address) == nullptr) continue;
    fail(ErrorCode::bad_argument,
         "it changes the global {}, which it also reaches through a pointer, and a replay can't give a global its old "
         "address",
         image.global(global.symbol).name);
  }
}

}  // namespace

Capture take_capture(const detail::Channel& channel, const std::string& symbol) {
  const HeldProcess process(channel);
  const auto held = HeldProcess::unpacked<attach::HeldLaunch>(process.receive());
  Capture capture{
      .symbol = symbol, .library = held.library, .arch = fmt::format("sm_{}", held.architecture), .shape = held.shape};
  const Image image = image_of(held, capture);
  capture.image = detail::as_text(image.data());
  if (held.has_other_attributes)
    capture.notes.emplace_back("it had attributes for scheduling or caching, which the replay leaves out");

  MemoryWalk walk(process, held);
  for (const Parameter& param : image.kernel(symbol).params) {
    const std::size_t index = capture.arguments.size();
    const std::string& bytes = capture.arguments.emplace_back(
        process.ask({.kind = Request::argument, .address = param.offset, .size = param.size, .index = index}));
    if (bytes.size() != param.size) fail(ErrorCode::bad_argument, "the launch has no arguments");
    walk.follow(bytes, param.offset, fmt::format("arg{}", index));
  }
  read_globals(process, image, walk, capture);
  std::move(walk).finish(capture);

  if (const int error = HeldProcess::unpacked<int>(process.ask({.kind = Request::launch})); error != 0)
    fail(ErrorCode::kernel_fault, "the launch itself failed with the driver's error {}", error);
  for (auto* memories : {&capture.allocations, &capture.globals}) {
    for (CapturedMemory& memory : *memories) {
      std::string after = process.read(memory.address, memory.before.size());
      if (after != memory.before) memory.changed = std::move(after);
    }
  }
  require_unaliased(capture, image);
  return capture;
}

}  // namespace cukload::job
