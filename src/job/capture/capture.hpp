#pragma once

// One launch of another program, and its stored form.

#include "attach/capture_protocol.hpp"

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace cukload::job {

/// An allocation or a global, around the launch.
struct CapturedMemory {
  std::uint64_t address = 0;
  std::string symbol{};  ///< Empty for an allocation.
  std::string before{};
  std::string changed{};  ///< All its bytes after the launch. Empty if they are as before.

  [[nodiscard]] std::string_view after() const noexcept { return changed.empty() ? before : changed; }
  static auto fields(auto& self) { return std::tie(self.address, self.symbol); }
};

struct Capture {
  std::string symbol{};
  std::string library{};
  std::string arch{};  ///< The GPU's.
  attach::LaunchShape shape{};
  std::vector<std::string> arguments{};
  std::vector<std::string> notes{};
  std::vector<CapturedMemory> allocations{};  ///< In order of their addresses, and apart.
  std::vector<CapturedMemory> globals{};
  std::string image{};  ///< A cubin or PTX.

  [[nodiscard]] bool changes_anything() const noexcept;
  [[nodiscard]] std::uint64_t memory_bytes() const noexcept;
  /// Null if no allocation holds that byte.
  [[nodiscard]] const CapturedMemory* allocation_at(std::uint64_t address) const noexcept;

  /// The image and the memories' bytes are stored apart.
  static auto fields(auto& self) {
    return std::tie(self.symbol, self.library, self.arch, self.shape, self.arguments, self.notes, self.allocations,
                    self.globals);
  }
};

/// The one file in a capture's folder.
inline constexpr const char* capture_file_name = "launch.capture";
/// The most memory that a capture may hold.
inline constexpr std::uint64_t max_capture_bytes = std::uint64_t{4} << 30U;

[[nodiscard]] std::string encode_capture(const Capture& capture);
/// Throws `bad_image`, naming `name`, unless the bytes are a whole capture of a known version.
[[nodiscard]] Capture decode_capture(std::string_view bytes, std::string_view name);
[[nodiscard]] Capture read_capture(const std::filesystem::path& folder);

}  // namespace cukload::job
