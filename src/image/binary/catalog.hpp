#pragma once

// Which of a binary's modules holds a kernel or a global.

#include <cukload/binary.hpp>

#include "image/names/name_index.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// Whether a member loads as it is, must be linked first, or can't run on the GPU. Better cases come first.
enum class MemberFitness : std::uint8_t { loads, links, wrong_target };

struct MemberLocation {
  std::size_t member = 0;
  MemberFitness fitness = MemberFitness::loads;
};

struct FoundSymbol {
  MemberLocation location{};
  std::string symbol{};
};

/// An index of a binary's kernels and globals, taken from the member of each module that suits a GPU best. A name may
/// end with `@` and a module's number, since static kernels of several sources can share a symbol.
class Catalog {
public:
  /// If `gpu` is 0, each module's first member is used.
  Catalog(const Binary& binary, int gpu);

  /// Each throws `not_found`, `ambiguous` or `wrong_target`.
  [[nodiscard]] FoundSymbol kernel(const Binary& binary, std::string_view name) const;
  [[nodiscard]] FoundSymbol global(const Binary& binary, std::string_view name) const;

  /// The member to load if a single module has all the code, as in a program built from one source. Throws
  /// `wrong_target` if no module runs on the GPU.
  [[nodiscard]] std::optional<MemberLocation> only_location(const Binary& binary) const;

  /// An unambiguous name for each of up to `most` kernels. Kernels that the GPU can run come first.
  [[nodiscard]] std::vector<std::string> kernel_choices(const Binary& binary, std::size_t most) const;
  [[nodiscard]] std::size_t kernel_count() const noexcept { return kernels_.infos.size(); }

  template <class Info>
  struct SymbolList {
    std::vector<Info> infos{};
    std::vector<MemberLocation> locations{};  ///< One for each of `infos`.
  };

private:
  int gpu_;
  std::vector<MemberLocation> with_symbols_;  ///< The members that have a kernel or a global.
  SymbolList<KernelInfo> kernels_;
  SymbolList<GlobalInfo> globals_;
  std::unique_ptr<const NameIndex> kernel_index_;
  std::unique_ptr<const NameIndex> global_index_;
};

/// A binary's catalog for a GPU, which is built on first use and lasts as long as the binary. `gpu` may be empty.
[[nodiscard]] const Catalog& catalog_of(const Binary& binary, std::string_view gpu);

}  // namespace cukload::detail
