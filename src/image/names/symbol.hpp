#pragma once

// What the readers share: turning a symbol into a name and types.

#include <cukload/signature.hpp>

#include <optional>
#include <string_view>

namespace cukload::detail {

/// Gives a kernel the name in its symbol, and the types there too if they agree with its parameters' sizes.
void apply_symbol(KernelInfo& kernel);

/// A variable with the name in its symbol; nothing if it is the compiler's own, such as a string literal.
[[nodiscard]] std::optional<GlobalInfo> name_global(GlobalInfo global);

/// Whether a kernel or variable is one of the dozens that linking cudadevrt adds for its own use.
[[nodiscard]] bool is_device_runtime(std::string_view symbol);

/// The threads in a block whose extents each fit an int, or the largest int if there are more.
[[nodiscard]] int thread_count(const Dim3& block) noexcept;

}  // namespace cukload::detail
