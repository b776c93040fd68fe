#pragma once

// From a `LaunchSpec` to everything that a launch needs, with no GPU.

#include <cukload/buffer.hpp>
#include <cukload/launch.hpp>
#include <cukload/tensor_map.hpp>

#include "job/plan/buffer_set.hpp"
#include "job/plan/launch_hints.hpp"
#include "job/spec/launch_spec.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload::job {

enum class ValueSource : std::uint8_t { typed, by_file, assumed };

/// The value of a parameter or global, complete but for the addresses of buffers.
struct Binding {
  std::string name{};
  std::vector<std::byte> bytes{};
  std::vector<AddressPlace> places{};
  std::string text{};  ///< As it could be typed after `NAME=`: "2.5", "zeros:4", "@x+16".
  ValueSource given = ValueSource::typed;
  std::optional<TensorLayout> tensor{};  ///< For a tensor map, whose one place is where its tensor starts.

  /// The bytes with their addresses. `addresses` has one for each of the job's buffers.
  [[nodiscard]] std::vector<std::byte> resolved(std::span<const std::uint64_t> addresses) const;
  /// Like `resolved`, for allocated buffers. A tensor map can be encoded only then.
  [[nodiscard]] std::vector<std::byte> on_device(std::span<const Memory> memories) const;
};

/// One launch with everything decided, except what only the GPU can tell.
struct Plan {
  std::vector<Parameter> signature{};  ///< The kernel's parameters, with any types that the hints add.
  std::vector<Binding> params{};       ///< One for each parameter.
  /// Has `grid` and `block`, or else `items`, with the block not given where it is automatic.
  /// A cooperative launch may have a block alone, which leaves the grid to the GPU.
  LaunchConfig config{};
  Dim3 program{};  ///< As in `LaunchHints`.
  std::uint64_t seed = 0;
  /// For expressions over the finished plan: the specs' names, the scalar parameters, `block.x` and `grid.x`.
  NameTable names{};
  /// What nobody gave, each to be printed after the word "assumed": "n=1048576, a default length".
  std::vector<std::string> assumptions{};
  /// Conversions and warnings, each to be printed after "note:".
  std::vector<std::string> notes{};

  /// Converts a grid of blocks to what `--grid` counts, which for Triton is programs.
  [[nodiscard]] Dim3 grid_in_programs(Dim3 grid) const noexcept;
};

/// Binds what `typed` gives, then the file's defaults, and assumes the rest. See docs/arguments.md. It adds the
/// launch's own buffers to `buffers`. To avoid generating them again, it moves identical generated buffers out of
/// `previous`.
///
/// Throws `bad_argument` for what is wrong or doesn't fit the kernel, and `io` or `bad_image` for a data file.
[[nodiscard]] Plan make_plan(const KernelInfo& in_image, BufferSet& buffers, const LaunchSpec& typed,
                             const LaunchSpec& file_defaults = {}, const LaunchHints& hints = {},
                             BufferSet* previous = nullptr);

/// A global's value, of exactly the global's size. Throws as `make_plan` does. It may add notes to the plan, and a
/// buffer if the global is a pointer.
[[nodiscard]] Binding bind_global(const GlobalInfo& global, const ArgumentValue& value, Plan& plan, BufferSet& buffers,
                                  const LaunchHints& hints = {});

}  // namespace cukload::job
