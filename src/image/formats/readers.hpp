#pragma once

// A reader for each format. Each fills in the format, targets, kernels and globals, and leaves the name and the
// bytes to its caller. `name` stands for the input in messages.

#include "image/image_state.hpp"

#include <string>
#include <string_view>

namespace cukload::detail {

class ElfFile;
class DemangleCache;

/// Call this after reading all of a kernel's attributes. `needs_cluster` applies only without a required cluster size,
/// and `grid_counts_clusters` only with one.
inline void reconcile_cluster_flags(KernelInfo& kernel) noexcept {
  (kernel.required_cluster.given() ? kernel.needs_cluster : kernel.grid_counts_clusters) = false;
}

/// Whether an ELF file is GPU code that has yet to be linked, as `nvcc -rdc` makes.
[[nodiscard]] bool is_relocatable_cubin(std::string_view bytes);
/// "sm_90a" and the like, for relocatable code too.
[[nodiscard]] std::string cubin_target(const ElfFile& elf);
[[nodiscard]] ImageState read_cubin(std::string_view name, std::string_view bytes);
/// Like `read_cubin`, but also accepts relocatable code, which can't be loaded. Its resources are those before linking.
[[nodiscard]] ImageState read_cubin_contents(std::string_view name, std::string_view bytes,
                                             DemangleCache* cache = nullptr);

/// The one rule for telling PTX from other text: its first token after any comments is a directive. The text must be
/// decoded, and may be only the start of a file.
[[nodiscard]] bool is_ptx(std::string_view text);
/// Whether `decode_ptx` would change nothing.
[[nodiscard]] bool is_plain_ascii(std::string_view bytes) noexcept;
/// Converts PTX in any text encoding to the plain ASCII that the driver takes.
[[nodiscard]] std::string decode_ptx(std::string_view bytes);
[[nodiscard]] ImageState read_ptx(std::string_view name, std::string_view text);

[[nodiscard]] ImageState read_fatbin(std::string_view name, std::string_view bytes);

}  // namespace cukload::detail
