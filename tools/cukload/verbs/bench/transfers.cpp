#include "verbs/bench/transfers.hpp"

#include <cukload/pinned.hpp>
#include <cukload/timing.hpp>

#include "output/console.hpp"
#include "runtime/driver.hpp"
#include "support/text.hpp"
#include "verbs/bench/units.hpp"

#include <fmt/core.h>

#include <array>
#include <chrono>

namespace cukload::cli {
namespace {

constexpr std::array sizes{std::size_t{1} << 20U, std::size_t{32} << 20U, std::size_t{256} << 20U};
constexpr int rounds = 5;

/// `copy` returns when the bytes have arrived.
template <class Copy>
double rate_of(std::size_t bytes, const Copy& copy) {
  copy();  // The first one pays for pinning and for threads.
  std::array<double, rounds> seconds{};
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    copy();
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  return static_cast<double>(bytes) / distribution(seconds).p50;
}

void upload_directly(const Memory& to, std::span<const std::byte> from) {
  const detail::Driver& cuda = detail::driver();
  cuda.check(cuda.cuMemcpyHtoD_v2(to.native(), from.data(), from.size()), "upload");
  // From pageable memory, that call returns once the bytes are staged.
  cuda.check(cuda.cuStreamSynchronize(nullptr), "upload");
}

void download_directly(std::span<std::byte> to, const Memory& from) {
  const detail::Driver& cuda = detail::driver();
  cuda.check(cuda.cuMemcpyDtoH_v2(to.data(), from.native(), to.size()), "download");
}

const char* direction(const Transfer& transfer) { return transfer.is_upload ? "upload" : "download"; }

}  // namespace

std::vector<Transfer> measure_transfers(const Device& device) {
  const CurrentContext current(device);
  const Memory memory = device.allocate<std::byte>(sizes.back());
  std::vector<std::byte> all_pageable(sizes.back(), std::byte{1});
  const auto all_pinned = PinnedPool(device, {.max_bytes = sizes.back()}).allocate<std::byte>(sizes.back());

  std::vector<Transfer> uploads;
  std::vector<Transfer> downloads;
  for (const std::size_t bytes : sizes) {
    const std::span<std::byte> pageable = std::span(all_pageable).first(bytes);
    const std::span<std::byte> pinned = all_pinned.bytes().first(bytes);
    uploads.push_back({.bytes = bytes,
                       .is_upload = true,
                       .pageable = rate_of(bytes, [&] { upload_directly(memory, pageable); }),
                       .staged = rate_of(bytes, [&] { memory.write(pageable); }),
                       .pinned = rate_of(bytes, [&] { upload_directly(memory, pinned); })});
    downloads.push_back({.bytes = bytes,
                         .pageable = rate_of(bytes, [&] { download_directly(pageable, memory); }),
                         .staged = rate_of(bytes, [&] { memory.read(pageable); }),
                         .pinned = rate_of(bytes, [&] { download_directly(pinned, memory); })});
  }
  uploads.insert(uploads.end(), downloads.begin(), downloads.end());
  return uploads;
}

void print_transfers(std::span<const Transfer> transfers) {
  print_heading(fmt::format("transfers: the median of {}", rounds));
  TableRows rows{{"", "", "pageable", "staged", "pinned"}};
  for (const Transfer& transfer : transfers) {
    rows.push_back({direction(transfer), detail::byte_size(transfer.bytes), rate_text(transfer.pageable, "B/s"),
                    rate_text(transfer.staged, "B/s"), rate_text(transfer.pinned, "B/s")});
  }
  print(table(rows));
  print("  Staged is cukload's own copy of pageable memory; it leaves a small one to the driver.\n");
}

Json transfers_json(std::span<const Transfer> transfers) {
  Json list = Json::array();
  for (const Transfer& transfer : transfers) {
    Json json;
    json.set("direction", direction(transfer)).set("bytes", transfer.bytes);
    json.set("pageable_gb_s", transfer.pageable / 1e9).set("staged_gb_s", transfer.staged / 1e9);
    list.push(json.set("pinned_gb_s", transfer.pinned / 1e9));
  }
  return list;
}

}  // namespace cukload::cli
