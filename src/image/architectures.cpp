#include "image/architectures.hpp"

#include <algorithm>
#include <array>

namespace cukload::detail {
namespace {

constexpr bool tegra = true;

// The limits are those of the CUDA Programming Guide's tables, and of libcu++'s `arch_traits` for sm_88 and sm_107.
constexpr auto table = std::to_array<Architecture>({
    {50, 64, 64, 128, 4},         {52, 64, 96, 128, 4},          {53, 64, 64, 128, 4, tegra, 32'768},
    {60, 64, 64, 64, 32},         {61, 64, 96, 128, 4},          {62, 64, 64, 128, 4, tegra, 32'768},
    {70, 64, 96, 64, 32},         {72, 64, 96, 64, 0, tegra},    {75, 32, 64, 64, 2},
    {80, 64, 164, 64, 32},        {86, 48, 100, 128, 2},         {87, 48, 164, 128, 2, tegra},
    {88, 48, 100, 128, 2, tegra}, {89, 48, 100, 128, 2},         {90, 64, 228, 128, 64},
    {100, 64, 228, 128, 64},      {101, 48, 228, 128, 0, tegra}, {103, 64, 228, 128, 2},
    {107, 32, 228, 128, 0},       {110, 48, 228, 128, 0, tegra}, {120, 48, 100, 128, 2},
    {121, 48, 100, 128, 2},
});

}  // namespace

std::span<const Architecture> architectures() noexcept { return table; }

const Architecture* find_architecture(int number) noexcept {
  const auto* const found = std::ranges::find(table, number, &Architecture::number);
  return found == table.end() ? nullptr : found;
}

}  // namespace cukload::detail
