#pragma once

// A kernel's code, line by line. Nothing here needs a GPU. Fields are only ever appended.

#include <cukload/export.hpp>
#include <cukload/image.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload {

/// Where code came from. Without line information the file is empty and the line is 0.
struct SourceLine {
  std::string file{};
  int line = 0;

  friend bool operator==(const SourceLine&, const SourceLine&) = default;
};

/// What the assembler tells the warp scheduler about one instruction.
struct ControlCode {
  int stall = 0;                       ///< Cycles before the warp's next instruction may issue: 0 to 15.
  bool yield = false;                  ///< The scheduler should prefer another warp next.
  std::optional<int> write_barrier{};  ///< Set until the result has been written: 0 to 5.
  std::optional<int> read_barrier{};   ///< Set until the operands have been read.
  unsigned wait_mask = 0;              ///< If bit n is set, waits until barrier n is clear.

  friend bool operator==(const ControlCode&, const ControlCode&) = default;
};

/// A wait for one scoreboard barrier.
struct BarrierWait {
  int barrier = 0;
  /// The addresses of the instructions that may have set the barrier since the last wait, on any path to this
  /// instruction.
  std::vector<std::uint32_t> setters{};
};

/// One machine instruction, as nvdisasm writes it.
struct SassInstruction {
  std::uint32_t address = 0;  ///< From the kernel's start.
  std::string label{};        ///< Set if a branch or a call leads here.
  std::string predicate{};    ///< "@!P0", or empty.
  std::string opcode{};       ///< With its modifiers: "LDG.E.128".
  std::string operands{};
  ControlCode control{};
  std::vector<BarrierWait> waits{};
  SourceLine source{};     ///< The innermost place, which may be in a header.
  SourceLine call_site{};  ///< For inlined code, the outermost place: the kernel's own line. Otherwise `source`.
  bool is_spill = false;   ///< The cubin marks the instruction as a register's spill or reload.
};

/// One kernel's machine code.
struct SassListing {
  std::string symbol{};
  std::string arch{};
  std::vector<SassInstruction> instructions{};
};

struct DisassembleOptions {
  std::vector<std::string> kernels{};  ///< Named as for `Image::kernel`. By default, all.
  std::filesystem::path nvdisasm{};    ///< By default the toolkit's, or else the first on `PATH`.
};

/// The machine code of a cubin's kernels, in the order of `Image::kernels`. The text comes from running NVIDIA's
/// nvdisasm. Throws `unavailable`, naming the package to install, if nvdisasm is missing. For a fatbin, `select` a
/// member first.
[[nodiscard]] CUKLOAD_API std::vector<SassListing> disassemble(const Image& cubin,
                                                               const DisassembleOptions& options = {});

struct PtxLine {
  std::string text{};
  SourceLine source{};
  SourceLine call_site{};  ///< As in `SassInstruction`.
};

/// One kernel of a PTX image, then the functions that it calls. The `.loc` directives become each line's source.
[[nodiscard]] CUKLOAD_API std::vector<PtxLine> ptx_listing(const Image& ptx, std::string_view kernel);

/// How many of a listing's instructions are of one sort. They are counted as written, not as executed.
struct MixEntry {
  std::string group{};  ///< "load", "store", "atomic", "float", "integer", "tensor_core", "tma", "barrier", ...
  std::string kind{};   ///< "global 128-bit" or "f64". May be empty.
  std::size_t count = 0;

  friend bool operator==(const MixEntry&, const MixEntry&) = default;
};

/// Counts a listing's instructions by group and kind, with the groups in a fixed order. The padding after a kernel's
/// end isn't counted.
[[nodiscard]] CUKLOAD_API std::vector<MixEntry> instruction_mix(const SassListing& listing);

}  // namespace cukload
