#pragma once

// From the words of a command line to everything that a launch needs, with no GPU.

#include <cukload/arguments.hpp>
#include <cukload/launch.hpp>
#include <cukload/signature.hpp>
#include <cukload/tensor_map.hpp>

#include "image/arguments/layout.hpp"
#include "plan/sampling.hpp"
#include "support/enumerator.hpp"
#include "values/array.hpp"
#include "values/expression.hpp"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {
class StructLayouts;
}

namespace cukload::cli {

/// What a command line, or a file's `// cukload:` comment, says about a launch, as it was written.
struct Request {
  std::vector<std::string> arguments{};  ///< Each `[NAME=][TYPE:]VALUE`.
  std::vector<std::string> buffers{};    ///< Each `NAME=TYPE:VALUE`, from `--buffer`.
  std::optional<std::string> grid{};
  std::optional<std::string> block{};
  std::optional<std::string> shared{};
  std::optional<std::string> cluster{};
  bool cooperative = false;
  bool dependent = false;
  std::optional<std::string> priority{};
  std::optional<std::string> carveout{};
  std::optional<std::string> seed{};
  /// Where relative paths start: for a file's comment, that file's folder. Empty for the current one.
  std::filesystem::path folder{};
  /// What expressions may use besides the parameters, such as `-D` values. Those typed hold for the file's too.
  Names names{};
};

/// A value that the kernel's compiler leaves to its own launcher.
struct Implied {
  std::string value{};   ///< Empty if it is needed and isn't known.
  std::string reason{};  ///< Where the value is from, or why there is none.
};

/// What the kernel's source or metadata shows and its signature doesn't.
struct Hints {
  /// How many of x, y and z it reads from `blockIdx` and `threadIdx`; 0 if that isn't known.
  int dimensions = 0;
  bool uses_dynamic_shared = false;
  std::vector<detail::Enumerator> enumerators{};
  std::map<std::size_t, Implied> hidden{};  ///< The parameters that its author never wrote, by index.
  std::optional<Implied> shared{};
  /// For a pointer, by index, the parameter that its index is compared with, as `n` is in `if (i < n) a[i]`.
  std::map<std::size_t, std::size_t> bounds{};
  std::shared_ptr<detail::StructLayouts> layouts{};

  // The rest come only from Triton's metadata.
  std::optional<KernelInfo> kernel{};  ///< With the block and the types that its image leaves open.
  Dim3 program{};                      ///< The blocks in a program, if there are several. `--grid` counts programs.
  bool cooperative = false;
  bool dependent = false;
  std::map<std::size_t, std::uint64_t> scratch_bytes{};  ///< What each block needs, by the parameter's index.
  std::map<std::size_t, std::uint64_t> divisors{};  ///< What the code takes a number or address to be a multiple of.
  std::vector<std::filesystem::path> files{};       ///< Those that were read.
};

/// Eight bytes of a value that hold an address inside a buffer.
struct AddressPlace {
  std::size_t at = 0;                 ///< Where in the value.
  std::size_t buffer = 0;             ///< An index into `Plan::buffers`.
  std::size_t offset = 0;             ///< Bytes from the buffer's start.
  std::optional<Sampling> texture{};  ///< If they hold a texture of that buffer instead.
};

/// Device memory to allocate, and what it holds before the launch.
struct PlannedBuffer {
  std::string name{};            ///< Its parameter's name, `argN` where that has none, or the name given to `--buffer`.
  Array data{};                  ///< May hold no numbers at all.
  std::string origin{};          ///< How it was made: "rand:1048576", "weights.npy".
  bool read_only = false;        ///< Its parameter points to const.
  bool all_zero = false;         ///< Known to be zeros, so it can be cleared on the device in place of an upload.
  std::size_t element_size = 0;  ///< The bytes that `@NAME+1` moves on by.
  bool is_assumed_output = false;                  ///< Nobody said that it starts as zeros.
  std::vector<AddressPlace> places{};              ///< Of an array of pointers or structs.
  std::shared_ptr<const detail::Layout> layout{};  ///< Likewise.
};

enum class Given : std::uint8_t { typed, by_file, assumed };

/// The value of a parameter or global, complete but for the addresses of buffers.
struct Binding {
  std::string name{};
  std::vector<std::byte> bytes{};
  std::vector<AddressPlace> places{};
  std::string text{};  ///< As it could be typed after `NAME=`: "2.5", "zeros:4", "@x+16".
  Given given = Given::typed;
  std::optional<TensorLayout> tensor{};  ///< For a tensor map, whose one place is where its tensor starts.

  /// The bytes with their addresses. `addresses` has one for each of `Plan::buffers`.
  [[nodiscard]] std::vector<std::byte> resolved(std::span<const std::uint64_t> addresses) const;
  /// The same once the buffers are allocated, which a tensor map has to wait for.
  [[nodiscard]] std::vector<std::byte> on_device(std::span<const Memory> memories) const;
};

struct Plan {
  std::vector<PlannedBuffer> buffers{};
  std::vector<Parameter> signature{};  ///< The kernel's parameters, with any types that the hints add.
  std::vector<Binding> params{};       ///< One for each of those.
  /// Has `grid` and `block`, or else `items`, with the block not given where it is automatic.
  /// A cooperative launch may have a block alone, which leaves the grid to the GPU.
  LaunchConfig config{};
  Dim3 program{};  ///< As in `Hints`.
  std::uint64_t seed = 0;
  /// For expressions over the finished plan: the requests' names, the scalar parameters, `block.x` and `grid.x`.
  Names names{};
  /// What nobody gave, each to be printed after the word "assumed": "n=1048576, a default length".
  std::vector<std::string> assumptions{};
  /// Conversions and warnings, each to be printed after "note:".
  std::vector<std::string> notes{};

  /// The index of the buffer with that name. A pointer parameter's name or `argN` gives the one that it points into.
  [[nodiscard]] std::optional<std::size_t> find_buffer(std::string_view name) const;
  /// A grid of this launch, as `--grid` takes it.
  [[nodiscard]] Dim3 as_typed(Dim3 grid) const noexcept;
};

/// Binds what was typed, then the file's defaults, and assumes the rest. See docs/arguments.md.
/// A buffer that would be generated just as one of `spent` was is taken out of that plan instead.
///
/// Throws `bad_argument` for what is wrong or doesn't fit the kernel, and `io` or `bad_image` for a data file.
[[nodiscard]] Plan make_plan(const KernelInfo& in_image, const Request& typed, const Request& file_defaults = {},
                             const Hints& hints = {}, Plan* spent = nullptr);

/// The value for `--set GLOBAL=VALUE`, of exactly the global's size. Throws as `make_plan` does.
/// It may add notes to the plan, and a buffer if the global is a pointer: call it before allocating.
[[nodiscard]] Binding bind_global(const GlobalInfo& global, std::string_view value, Plan& plan,
                                  const Hints& hints = {});

}  // namespace cukload::cli
