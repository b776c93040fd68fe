#pragma once

#include "image/arguments/layout.hpp"
#include "job/plan/arguments/texture_sampling.hpp"
#include "job/values/array.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cukload::job {

/// Eight bytes of a value that hold an address inside a buffer.
struct AddressPlace {
  std::size_t at = 0;                        ///< The address's offset in the value.
  std::size_t buffer = 0;                    ///< An index into the `BufferSet`.
  std::size_t offset = 0;                    ///< Bytes from the buffer's start.
  std::optional<TextureSampling> texture{};  ///< Set if the bytes hold a texture of the buffer instead.
};

/// Device memory to allocate, and what it holds before the launch.
struct PlannedBuffer {
  std::string name{};            ///< Its parameter's name, `argN` where that has none, or the name given to `--buffer`.
  Array data{};                  ///< May hold no numbers at all.
  std::string origin{};          ///< How it was made: "rand:1048576", "weights.npy".
  bool read_only = false;        ///< Its parameter points to const.
  bool all_zero = false;         ///< Known to be zeros, so it can be cleared on the device in place of an upload.
  std::size_t element_size = 0;  ///< The bytes that `@NAME+1` moves on by.
  bool is_assumed_output = false;                  ///< It starts as zeros that the user didn't ask for.
  std::optional<std::uint64_t> seed{};             ///< Set if the numbers were generated.
  std::vector<AddressPlace> places{};              ///< The addresses in an array of pointers or structs.
  std::shared_ptr<const detail::Layout> layout{};  ///< The layout of such an array.
  std::uint64_t address = 0;                       ///< For captured memory, where it must lie.
};

/// A job's buffers, which all of its launches share. A buffer keeps its index.
class BufferSet {
public:
  /// Returns the new buffer's index. Throws `bad_argument` if another has its name.
  std::size_t add(PlannedBuffer buffer);
  /// Lets `find` know a buffer by a parameter that points into it. A name keeps its first meaning.
  void add_alias(std::string name, const AddressPlace& place) { aliases_.emplace(std::move(name), place); }
  /// Marks the names so far as those of earlier launches.
  void end_launch() noexcept { has_earlier_launch_ = true; }
  [[nodiscard]] bool has_earlier_launch() const noexcept { return has_earlier_launch_; }

  /// The start of the buffer with that name, or where the parameter with that name points.
  [[nodiscard]] std::optional<AddressPlace> locate(std::string_view name) const;
  /// The index of the buffer with that name or alias.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::size_t total_bytes() const noexcept;

  [[nodiscard]] std::size_t size() const noexcept { return buffers_.size(); }
  [[nodiscard]] PlannedBuffer& operator[](std::size_t index) { return buffers_.at(index); }
  [[nodiscard]] const PlannedBuffer& operator[](std::size_t index) const { return buffers_.at(index); }
  [[nodiscard]] auto begin() noexcept { return buffers_.begin(); }
  [[nodiscard]] auto end() noexcept { return buffers_.end(); }
  [[nodiscard]] auto begin() const noexcept { return buffers_.begin(); }
  [[nodiscard]] auto end() const noexcept { return buffers_.end(); }

private:
  std::vector<PlannedBuffer> buffers_;
  std::map<std::string, AddressPlace, std::less<>> aliases_;
  bool has_earlier_launch_ = false;
};

}  // namespace cukload::job
