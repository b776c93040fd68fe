#include "run/triton.hpp"

#include "image/image_state.hpp"
#include "output/json_fields.hpp"
#include "support/access.hpp"
#include "support/file.hpp"
#include "support/integer_literal.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <array>

namespace cukload::cli {
namespace {

using detail::contains;
using Fields = std::map<std::string, std::string>;

constexpr std::size_t max_metadata_bytes = std::size_t{1} << 20;
/// In the order of their parameters. Older releases have only the first, or neither.
constexpr std::array<const char*, 2> scratch_keys{"global_scratch_size", "profile_scratch_size"};

/// Empty unless the file is Triton's metadata for this kernel.
Fields read_metadata(const std::filesystem::path& path, const KernelInfo& kernel) {
  std::error_code unreadable;
  if (std::filesystem::file_size(path, unreadable) > max_metadata_bytes || unreadable) return {};
  Fields fields = json_fields(detail::read_file(path));
  const bool fits = fields.contains("num_warps") && fields.contains("shared") && fields["name"] == kernel.symbol;
  return fits ? fields : Fields();
}

/// The last `count` parameters, or as many of them as can be pointers.
std::size_t first_scratch(const KernelInfo& kernel, std::size_t count) {
  std::size_t first = kernel.params.size();
  while (first > 0 && kernel.params.size() - first < count && kernel.params[first - 1].size == sizeof(void*)) --first;
  return first;
}

Hints hints_from(const Fields& fields, const std::filesystem::path& path, const KernelInfo& kernel) {
  Hints hints;
  if (const auto shared = detail::parse_integer_literal(fields.at("shared"))) {
    hints.shared = {.value = std::to_string(*shared), .reason = "from " + path.string()};
  }
  std::vector<std::string> sizes;
  for (const char* key : scratch_keys) {
    if (const auto found = fields.find(key); found != fields.end()) sizes.push_back(found->second);
  }
  const std::size_t first = first_scratch(kernel, sizes.size());
  for (std::size_t index = first; index < kernel.params.size(); ++index) {
    const std::string& size = sizes[index - first];
    hints.hidden[index] =
        size == "0"
            ? Implied{.value = "null", .reason = "a scratch pointer that Triton adds and this kernel doesn't use"}
            : Implied{.reason = fmt::format("it is Triton's scratch memory, of {} bytes for each block", size)};
  }
  return hints;
}

}  // namespace

Hints triton_hints(const Image& image, const KernelInfo& kernel) {
  if (kernel.name != kernel.symbol) return {};
  const std::filesystem::path file = image.name();
  const auto by_kernel = file.parent_path() / (kernel.symbol + ".json");
  for (const auto& path : {std::filesystem::path(file).replace_extension(".json"), by_kernel}) {
    if (const Fields fields = read_metadata(path, kernel); !fields.empty()) return hints_from(fields, path, kernel);
  }

  if (!kernel.required_block.given()) return {};
  // These marks are in its PTX, which its cubins carry with their line information, and one assembled here may not.
  std::error_code unreadable;
  const bool is_ptx = file.extension() == ".ptx" && std::filesystem::is_regular_file(file, unreadable);
  const std::string bytes = is_ptx ? detail::read_file(file) : detail::Access::state(image)->bytes;
  const bool uses_shared = contains(bytes, ".b8 global_smem[]");
  if (!uses_shared && !contains(bytes, ".param .u64 .ptr .global .align 1 ")) return {};
  Hints hints;
  if (uses_shared) {
    hints.shared = {.reason =
                        fmt::format("only Triton's metadata tells how much. Copy that from its cache to {}, or give "
                                    "the compiled kernel's metadata.shared as --shared BYTES",
                                    by_kernel.string())};
  }
  for (std::size_t index = first_scratch(kernel, scratch_keys.size()); index < kernel.params.size(); ++index) {
    hints.hidden[index] = {.value = "null", .reason = "taken for a scratch pointer that Triton adds"};
  }
  return hints;
}

}  // namespace cukload::cli
