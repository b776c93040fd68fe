#pragma once

// Turns a symbol into a name and types, for the readers of every format.

#include <cukload/signature.hpp>

#include <optional>
#include <string_view>

namespace cukload::detail {

/// Sets a kernel's name from its symbol. Also sets the parameters' types, if the symbol's types agree with the
/// parameters' sizes.
void apply_symbol(KernelInfo& kernel);

/// Sets a variable's name from its symbol. Returns nothing for the compiler's own variables, such as string literals.
[[nodiscard]] std::optional<GlobalInfo> name_global(GlobalInfo global);

/// Whether a kernel or variable is one of the dozens that linking cudadevrt adds for its own use.
[[nodiscard]] bool is_device_runtime(std::string_view symbol);

/// The number of threads in a block, capped at the largest int. Each extent must fit an int.
[[nodiscard]] int thread_count(const Dim3& block) noexcept;

}  // namespace cukload::detail
