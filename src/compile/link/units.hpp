#pragma once

#include "compile/link/linker.hpp"
#include "compile/link/symbols.hpp"
#include "image/target.hpp"

#include <string>
#include <vector>

namespace cukload::detail {

/// One translation unit, in the one form that will be linked.
struct LinkUnit {
  std::string name{};
  /// Usually PTX, a cubin or LTO-IR. `fatbin` means LTO-IR in a fatbin, which only nvJitLink can extract, and `archive`
  /// means cudadevrt.
  ObjectFormat format = ObjectFormat::ptx;
  std::string bytes{};
  SymbolTable table{};  ///< Empty for LTO-IR.

  [[nodiscard]] bool is_lto() const noexcept {
    return format == ObjectFormat::lto_ir || format == ObjectFormat::fatbin;
  }
};

[[nodiscard]] LinkUnit ptx_unit(std::string name, std::string text);

/// Whether a part has code that links only into the `a` target of that number.
[[nodiscard]] bool needs_specific_target(std::string_view name, ObjectFormat format, std::string_view bytes,
                                         int number);

/// Opens the job's containers, and picks each unit's best code for the target. Throws `wrong_target` if a unit has no
/// such code, since nvJitLink would silently skip that unit. Throws `link_failed` for a cubin that is already linked,
/// unless it is the only unit.
[[nodiscard]] std::vector<LinkUnit> choose_units(const LinkJob& job, const Target& target);

}  // namespace cukload::detail
