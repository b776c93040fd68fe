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

/// How a member can be used, from the best way to the worst.
enum class MemberFitness : std::uint8_t { loads, links, wrong_target };

struct MemberLocation {
  std::size_t member = 0;
  MemberFitness fitness = MemberFitness::loads;
};

struct FoundSymbol {
  MemberLocation location{};
  std::string symbol{};
};

/// The kernels and globals of one member from each module: the one that suits a GPU best.
/// A name may end with `@` and a module's number, since static kernels of several sources can share a symbol.
class Catalog {
public:
  /// With a `gpu` of 0, each module's first member stands for it.
  Catalog(const Binary& binary, int gpu);

  /// Each throws `not_found`, `ambiguous` or `wrong_target`.
  [[nodiscard]] FoundSymbol kernel(const Binary& binary, std::string_view name) const;
  [[nodiscard]] FoundSymbol global(const Binary& binary, std::string_view name) const;

  /// Where the code is, if one module has it all, as in a program built from one source.
  /// Throws `wrong_target` if no module runs on the GPU.
  [[nodiscard]] std::optional<MemberLocation> only_location(const Binary& binary) const;

  /// A name for each kernel that finds it alone, up to `most` of them. Those that the GPU can run come first.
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

/// It is read once for each GPU, and lasts as long as the binary. `gpu` may be empty.
[[nodiscard]] const Catalog& catalog_of(const Binary& binary, std::string_view gpu);

}  // namespace cukload::detail
