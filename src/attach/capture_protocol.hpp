#pragma once

// What a process says to the command while one of its launches is held. Each message is a packed struct, itself packed
// as a string. The command decides what to read, so that the process only answers.

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace cukload::attach {

/// Opens a connection, and is answered with an `OfferAnswer`.
struct LaunchOffer {
  std::string symbol{};
  bool is_recording_graph = false;  ///< Nothing can wait for the GPU now.

  static auto fields(auto& self) { return std::tie(self.symbol, self.is_recording_graph); }
};

enum class OfferAnswer : std::uint8_t { never_again, not_this_time, take };

/// A launch's shape and attributes. It is stored in a capture, so its encoding must never change.
struct LaunchShape {
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  std::array<std::uint32_t, 3> cluster{};  ///< Zeros without clusters.
  std::uint32_t shared_bytes = 0;
  bool cooperative = false;
  bool dependent = false;
  std::int32_t priority = 0;
  std::int32_t carveout = -1;  ///< -1 leaves it to the driver.

  static auto fields(auto& self) {
    return std::tie(self.grid[0], self.grid[1], self.grid[2], self.block[0], self.block[1], self.block[2],
                    self.cluster[0], self.cluster[1], self.cluster[2], self.shared_bytes, self.cooperative,
                    self.dependent, self.priority, self.carveout);
  }
};

/// Follows the answer `take`, once the GPU is idle.
struct HeldLaunch {
  std::int32_t error = 0;  ///< The `CUresult` of waiting for the GPU.
  LaunchShape shape{};
  bool has_other_attributes = false;
  std::string image{};  ///< Empty if the module's load wasn't seen.
  std::string library{};
  std::int32_t device = 0;
  std::int32_t architecture = 0;
  bool has_textures = false;  ///< The process has made a texture or surface object.
  std::string memory_map{};   ///< The text of /proc/self/maps.

  static auto fields(auto& self) {
    return std::tie(self.error, self.shape, self.has_other_attributes, self.image, self.library, self.device,
                    self.architecture, self.has_textures, self.memory_map);
  }
};

/// The command sends any number of these. Closing the connection releases the launch.
struct CaptureRequest {
  enum class Kind : std::uint8_t {
    argument,  ///< The bytes of the parameter `index`, which has `size` and lies at the offset `address`.
    locate,    ///< A `LocatedMemory` for `address`.
    global,    ///< A `LocatedMemory` for `symbol`.
    read,      ///< `size` bytes from `address`, or none if they can't be read.
    launch,    ///< Launches and waits, and gives the `CUresult`.
  };

  Kind kind = Kind::launch;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint64_t index = 0;
  std::string symbol{};

  static auto fields(auto& self) { return std::tie(self.kind, self.address, self.size, self.index, self.symbol); }
};

struct LocatedMemory {
  enum class Place : std::uint8_t { nowhere, device, managed, host };

  Place place = Place::nowhere;
  std::int32_t device = 0;
  std::uint64_t address = 0;  ///< The allocation's start.
  std::uint64_t size = 0;

  static auto fields(auto& self) { return std::tie(self.place, self.device, self.address, self.size); }
};

}  // namespace cukload::attach
