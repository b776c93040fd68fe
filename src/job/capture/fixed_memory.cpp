#include "job/capture/fixed_memory.hpp"

#include "runtime/context.hpp"
#include "support/access.hpp"
#include "support/os/shared_library.hpp"

#include <fmt/core.h>

#include <mutex>
#include <set>

namespace cukload::job {
namespace {

/// The driver heeds a wish for an address only in spans of this size.
constexpr std::uint64_t reserved_span = std::uint64_t{32} << 20U;

struct VirtualMemoryCalls {
  decltype(&cuMemAddressReserve) reserve = nullptr;
  decltype(&cuMemAddressFree) unreserve = nullptr;
  decltype(&cuMemGetAllocationGranularity) granularity = nullptr;
  decltype(&cuMemCreate) create = nullptr;
  decltype(&cuMemMap) map = nullptr;
  decltype(&cuMemSetAccess) set_access = nullptr;

  VirtualMemoryCalls() {
    const detail::SharedLibrary driver("libcuda.so.1");
    driver.require(reserve, "cuMemAddressReserve");
    driver.require(unreserve, "cuMemAddressFree");
    driver.require(granularity, "cuMemGetAllocationGranularity");
    driver.require(create, "cuMemCreate");
    driver.require(map, "cuMemMap");
    driver.require(set_access, "cuMemSetAccess");
  }
};

struct AddressRun {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
};

/// The runs of whole units that cover the allocations, without the units in `done`.
std::vector<AddressRun> missing_runs(const Capture& capture, std::uint64_t unit, const std::set<std::uint64_t>& done) {
  std::vector<AddressRun> runs;
  for (const CapturedMemory& memory : capture.allocations) {
    for (std::uint64_t at = memory.address / unit * unit; at < memory.address + memory.before.size(); at += unit) {
      const std::uint64_t end = runs.empty() ? 0 : runs.back().start + runs.back().size;
      if (at < end || done.contains(at)) continue;
      if (runs.empty() || at > end) runs.push_back({.start = at});
      runs.back().size += unit;
    }
  }
  return runs;
}

void mark_done(const AddressRun& run, std::uint64_t unit, std::set<std::uint64_t>& done) {
  for (std::uint64_t at = run.start; at < run.start + run.size; at += unit) done.insert(at);
}

}  // namespace

void map_captured_addresses(const Device& device, const Capture& capture) {
  static std::mutex mutex;
  static std::set<std::uint64_t> reserved;
  static std::set<std::uint64_t> mapped;
  const std::scoped_lock lock(mutex);
  const VirtualMemoryCalls calls;
  detail::Context& context = *detail::Access::context(device);
  const detail::Context::Scope scope(context);
  constexpr std::string_view action = "map the captured memory";

  for (const AddressRun& run : missing_runs(capture, reserved_span, reserved)) {
    CUdeviceptr given = 0;
    context.check(calls.reserve(&given, run.size, 0, run.start, 0), action);
    if (given != run.start) {
      calls.unreserve(given, run.size);
      throw AddressTaken(ErrorCode::driver,
                         fmt::format("can't replay at the captured address {:#x}, which this process "
                                     "uses itself; run the command again, or capture again",
                                     run.start));
    }
    mark_done(run, reserved_span, reserved);
  }

  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = device.info().ordinal;
  const CUmemAccessDesc access{.location = properties.location, .flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  std::size_t granule = 0;
  context.check(calls.granularity(&granule, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM), action);
  for (const AddressRun& run : missing_runs(capture, granule, mapped)) {
    CUmemGenericAllocationHandle memory = 0;
    context.check(calls.create(&memory, run.size, &properties, 0), action);
    context.check(calls.map(run.start, run.size, 0, memory, 0), action);
    context.check(calls.set_access(run.start, run.size, &access, 1), action);
    mark_done(run, granule, mapped);
  }
}

Memory memory_at(const Device& device, std::uint64_t address, std::size_t bytes) {
  return detail::Access::make<Memory>(detail::Access::context(device), DeviceAddress{address}, bytes);
}

}  // namespace cukload::job
