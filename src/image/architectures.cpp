#include "image/architectures.hpp"

#include <algorithm>
#include <array>

namespace cukload::detail {
namespace {

constexpr bool tegra = true;

// The limits are those of the CUDA Programming Guide's tables, and of libcu++'s `arch_traits` for sm_88 and sm_107.
// The tensor cores' lanes follow from the data sheets' dense peaks, over the SMs and the clock.
// clang-format off
constexpr auto table = std::to_array<Architecture>({
    //  warps  KiB  fp32  fp64  fp16  tensor: fp16, fp64
    {50,  64,  64,  128,  4,    0,    0,    0},
    {52,  64,  96,  128,  4,    0,    0,    0},
    {53,  64,  64,  128,  4,    256,  0,    0, tegra, 32'768},
    {60,  64,  64,  64,   32,   128,  0,    0},
    {61,  64,  96,  128,  4,    2,    0,    0},
    {62,  64,  64,  128,  4,    256,  0,    0, tegra, 32'768},
    {70,  64,  96,  64,   32,   128,  512,  0},
    {72,  64,  96,  64,   0,    128,  512,  0, tegra},
    {75,  32,  64,  64,   2,    128,  512,  0},
    {80,  64,  164, 64,   32,   256,  1024, 64},
    {86,  48,  100, 128,  2,    128,  512,  0},
    {87,  48,  164, 128,  2,    0,    1024, 0, tegra},
    {88,  48,  100, 128,  2,    0,    0,    0, tegra},
    {89,  48,  100, 128,  2,    128,  512,  0},
    {90,  64,  228, 128,  64,   256,  2048, 128},
    {100, 64,  228, 128,  64,   0,    4096, 64},
    {101, 48,  228, 128,  0,    0,    0,    0, tegra},
    {103, 64,  228, 128,  2,    0,    4096, 0},
    {107, 32,  228, 128,  0,    0,    0,    0},
    {110, 48,  228, 128,  0,    0,    0,    0, tegra},
    {120, 48,  100, 128,  2,    0,    512,  0},
    {121, 48,  100, 128,  2,    0,    512,  0},
});
// clang-format on

}  // namespace

std::span<const Architecture> architectures() noexcept { return table; }

const Architecture* find_architecture(int number) noexcept {
  const auto* const found = std::ranges::find(table, number, &Architecture::number);
  return found == table.end() ? nullptr : found;
}

}  // namespace cukload::detail
