#include "attach/held_launch.hpp"

#include "attach/images.hpp"
#include "attach/journal.hpp"
#include "attach/launch_words.hpp"
#include "attach/own_calls.hpp"
#include "support/serialise.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <optional>
#include <shared_mutex>

namespace cukload::attach {
namespace {

struct CaptureState {
  /// A held launch keeps other launches off its GPU. Those on other GPUs go on, since its GPU may be waiting for them.
  std::array<std::shared_mutex, 64> launches;
  std::atomic<int> recordings = 0;
  std::atomic<bool> has_textures = false;
};

CaptureState& capture_state() {
  static auto* const state = new CaptureState;
  return *state;
}

std::shared_mutex& launch_mutex() {
  return capture_state().launches.at(static_cast<std::size_t>(current_device()) % capture_state().launches.size());
}

/// A connection to the command. Once anything has failed, every call fails.
class CommandLink {
public:
  CommandLink() : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    in_folder(socket_file).copy(static_cast<char*>(address.sun_path), sizeof address.sun_path - 1);
    while (socket_ >= 0 && ::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
           errno == EINTR)
      continue;
  }
  CommandLink(const CommandLink&) = delete;
  CommandLink(CommandLink&&) = delete;
  CommandLink& operator=(const CommandLink&) = delete;
  CommandLink& operator=(CommandLink&&) = delete;
  ~CommandLink() { ::close(socket_); }

  void send_bytes(std::string_view bytes) const {
    const std::string size = detail::pack(std::uint64_t{bytes.size()});
    for (std::string_view rest : {std::string_view(size), bytes}) {
      while (socket_ >= 0 && !rest.empty()) {
        const ssize_t sent = ::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return;
        rest.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
      }
    }
  }

  template <class Message>
  [[nodiscard]] bool receive(Message& message) const {
    std::uint64_t size = 0;
    return socket_ >= 0 && detail::unpack(read(sizeof size), size) && detail::unpack(read(size), message);
  }

private:
  [[nodiscard]] std::string read(std::size_t size) const {
    std::string bytes(size, '\0');
    for (std::size_t filled = 0; filled < size;) {
      // NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): the lock is there to keep other launches waiting.
      const ssize_t got = ::read(socket_, bytes.data() + filled, size - filled);
      if (got == 0 || (got < 0 && errno != EINTR)) return {};
      filled += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
    }
    return bytes;
  }

  int socket_;
};

int wait_for_gpu() {
  static const OwnCall<> synchronize("cuCtxSynchronize");
  return synchronize();
}

/// PyTorch's expandable segments are one reservation of many mappings, and a tensor may span several.
void take_mapped_run(std::uint64_t address, LocatedMemory& found) {
  static const OwnCall<std::uint64_t*, std::uint64_t*, std::uint64_t> range_of("cuMemGetAddressRange_v2");
  const std::uint64_t reserved_end = found.address + found.size;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  if (range_of(&start, &size, address) != CUDA_SUCCESS) return;
  found.address = start;
  found.size = size;
  while (start + size < reserved_end && range_of(&start, &size, start + size) == CUDA_SUCCESS)
    found.size = start + size - found.address;
}

LocatedMemory locate(std::uint64_t address) {
  static const OwnCall<unsigned, const CUpointer_attribute*, void* const*, std::uint64_t> describe(
      "cuPointerGetAttributes");
  constexpr std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                  CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                  CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  LocatedMemory found;
  unsigned type = 0;
  unsigned is_managed = 0;
  const std::array<void*, attributes.size()> values{&type, &is_managed, &found.device, &found.address, &found.size};
  if (describe(attributes.size(), attributes.data(), values.data(), address) != CUDA_SUCCESS || type == 0) return {};
  using enum LocatedMemory::Place;
  found.place = type == CU_MEMORYTYPE_HOST ? host : device;
  if (is_managed != 0) found.place = managed;
  if (found.place == device) take_mapped_run(address, found);
  return found;
}

LocatedMemory locate_global(MachineWord module, const std::string& symbol) {
  static const OwnCall<std::uint64_t*, std::uint64_t*, MachineWord, const char*> get_global("cuModuleGetGlobal_v2");
  LocatedMemory found{.place = LocatedMemory::Place::device};
  return get_global(&found.address, &found.size, module, symbol.c_str()) == CUDA_SUCCESS ? found : LocatedMemory();
}

std::string read_memory(std::uint64_t address, std::uint64_t size) {
  static const OwnCall<void*, std::uint64_t, std::uint64_t> copy("cuMemcpyDtoH_v2");
  std::string bytes(size, '\0');
  return copy(bytes.data(), address, size) == CUDA_SUCCESS ? bytes : std::string();
}

HeldLaunch describe_launch(const HookedCall& call, LaunchCall kind, const ResolvedKernel& resolved) {
  HeldLaunch held{.error = wait_for_gpu(),
                  .device = current_device(),
                  .architecture = current_architecture(),
                  .has_textures = capture_state().has_textures,
                  .memory_map = file_text("/proc/self/maps")};
  read_shape(call, kind, resolved.function, held);
  if (const std::shared_ptr<SeenModule>& module = resolved.kernel->module; module && module->image != nullptr) {
    held.image = module->copy.empty() ? image_bytes(module->image) : module->copy;
    held.library = module->library;
  }
  return held;
}

int serve(const CommandLink& link, const HookedCall& call, LaunchCall kind, MachineWord handle) {
  const std::unique_lock lock(launch_mutex());
  const ResolvedKernel resolved = resolve_kernel(handle);
  link.send_bytes(detail::pack(describe_launch(call, kind, resolved)));
  std::optional<int> launched;
  for (CaptureRequest request; link.receive(request);) {
    switch (request.kind) {
      using enum CaptureRequest::Kind;
      case argument: link.send_bytes(read_argument(call, kind, request)); break;
      case locate: link.send_bytes(detail::pack(attach::locate(request.address))); break;
      case global: link.send_bytes(detail::pack(locate_global(resolved.module, request.symbol))); break;
      case read: link.send_bytes(read_memory(request.address, request.size)); break;
      case launch:
        launched = call.forward();
        link.send_bytes(detail::pack(launched == CUDA_SUCCESS ? wait_for_gpu() : *launched));
        break;
    }
  }
  return launched ? *launched : call.forward();
}

}  // namespace

int launch_or_hold(const HookedCall& call, LaunchCall kind, MachineWord handle, SeenKernel* kernel) {
  if (kernel != nullptr && !kernel->is_unwanted) {
    const CommandLink link;
    link.send_bytes(
        detail::pack(LaunchOffer{.symbol = kernel->symbol, .is_recording_graph = capture_state().recordings > 0}));
    OfferAnswer answer = OfferAnswer::never_again;
    if (link.receive(answer) && answer == OfferAnswer::take) return serve(link, call, kind, handle);
    kernel->is_unwanted = answer == OfferAnswer::never_again;
  }
  const std::shared_lock lock(launch_mutex());
  return call.forward();
}

int on_begin_recording(const HookedCall& call) {
  const std::shared_lock lock(launch_mutex());
  const int result = call.forward();
  if (result == CUDA_SUCCESS) ++capture_state().recordings;
  return result;
}

int on_end_recording(const HookedCall& call) {
  const int result = call.forward();
  if (result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED) --capture_state().recordings;
  return result;
}

int on_texture(const HookedCall& call) {
  capture_state().has_textures = true;
  return call.forward();
}

}  // namespace cukload::attach
