#include "runtime/memory/host_memory.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace cukload::detail {

MemoryKind kind_of_memory(Context& context, const void* address) {
  // Unlike cuPointerGetAttribute, this call succeeds for memory that the driver doesn't know, and gives zeros.
  unsigned type = 0;
  unsigned is_managed = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED};
  std::array<void*, 2> values{&type, &is_managed};
  context.check(context.cuda().cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(),
                                                      reinterpret_cast<CUdeviceptr>(address)),
                "ask what kind of memory an address is in");
  if (is_managed != 0 || type == CU_MEMORYTYPE_DEVICE) return MemoryKind::managed_or_device;
  return type == CU_MEMORYTYPE_HOST ? MemoryKind::pinned : MemoryKind::pageable;
}

void copy_on_host(std::byte* to, std::span<const std::byte> from, [[maybe_unused]] Stores stores) noexcept {
  std::size_t done = 0;
#ifdef __SSE2__
  if (stores == Stores::uncached) {
    constexpr std::size_t line = 64;
    done = std::min(from.size(), (line - reinterpret_cast<std::uintptr_t>(to) % line) % line);
    std::memcpy(to, from.data(), done);
    for (; from.size() - done >= line; done += line) {
      const auto* source = reinterpret_cast<const __m128i*>(from.data() + done);
      auto* target = reinterpret_cast<__m128i*>(to + done);
      for (std::size_t i = 0; i < line / sizeof(__m128i); ++i)
        _mm_stream_si128(target + i, _mm_loadu_si128(source + i));
    }
    _mm_sfence();
  }
#endif
  std::memcpy(to + done, from.data() + done, from.size() - done);
}

}  // namespace cukload::detail
