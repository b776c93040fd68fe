#include "job/plan/triton/triton_hints.hpp"

#include "image/arguments/scalar_types.hpp"
#include "image/formats/file_bytes.hpp"
#include "image/formats/ptx_floats.hpp"
#include "image/formats/readers.hpp"
#include "image/image_state.hpp"
#include "image/names/cxx_type.hpp"
#include "job/plan/triton/ttir.hpp"
#include "support/access.hpp"
#include "support/encoding.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/os/paths.hpp"
#include "support/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace cukload::job {
namespace {

using detail::contains;
using MetadataFields = std::map<std::string, std::string>;

/// The strings, numbers, truths and flat lists at the top of a JSON object, as text. Empty for anything else.
MetadataFields json_fields(std::string_view text) {
  // Deeper values aren't needed, and copying them could overflow the stack.
  const auto is_shallow = [](int depth, auto /*event*/, const auto& /*value*/) { return depth < 3; };
  const auto document = nlohmann::json::parse(text, is_shallow, false);
  MetadataFields fields;
  if (!document.is_object()) return fields;
  for (const auto& [key, value] : document.items()) {
    if (value.is_string()) fields[key] = value.get<std::string>();
    if (value.is_number() || value.is_boolean() || value.is_array()) fields[key] = value.dump();
  }
  return fields;
}

constexpr std::size_t max_metadata_bytes = std::size_t{1} << 20;
/// In the order of their parameters. Older releases have only the first, or neither.
constexpr std::array<const char*, 2> scratch_keys{"global_scratch_size", "profile_scratch_size"};

/// Empty unless the file is Triton's metadata for this kernel.
MetadataFields read_metadata(const std::filesystem::path& path, const KernelInfo& kernel) {
  std::error_code unreadable;
  if (std::filesystem::file_size(path, unreadable) > max_metadata_bytes || unreadable) return {};
  const std::string text = detail::read_file(path);
  MetadataFields fields = json_fields(text);
  if (fields.empty() && (text.starts_with(R"({"hash")") || contains(text, R"("num_warps")")))
    detail::fail(ErrorCode::bad_image, "Triton's metadata in {} is damaged; copy it again", path.string());
  const bool fits = fields.contains("num_warps") && fields.contains("shared") && fields["name"] == kernel.symbol;
  return fits ? fields : MetadataFields();
}

/// The last `count` parameters, or as many of them as can be pointers.
std::size_t first_scratch(const KernelInfo& kernel, std::size_t count) {
  std::size_t first = kernel.params.size();
  while (first > 0 && kernel.params.size() - first < count && kernel.params[first - 1].size == sizeof(void*)) --first;
  return first;
}

std::uint64_t count_in(const MetadataFields& fields, const char* key, std::uint64_t otherwise) {
  const auto found = fields.find(key);
  return found == fields.end() ? otherwise : detail::parse_integer_literal(found->second).value_or(otherwise);
}

bool is_set(const MetadataFields& fields, const char* key) { return fields.contains(key) && fields.at(key) == "true"; }

/// Older releases spread a program's blocks over `cluster_dims`, and newer ones along x.
Dim3 program_of(const MetadataFields& fields) {
  constexpr std::uint64_t too_many = 1024;
  const std::uint64_t blocks = std::min(count_in(fields, "num_ctas", 1), too_many);
  if (blocks <= 1) return {};
  const std::string list = fields.contains("cluster_dims") ? fields.at("cluster_dims") : "[";
  std::vector<std::uint64_t> extents;
  for (const std::string_view extent : detail::split(std::string_view(list).substr(list.empty() ? 0 : 1), ','))
    extents.push_back(std::min(detail::leading_number<std::uint64_t>(extent), too_many));
  const bool is_spread = extents.size() == 3 && extents[0] * extents[1] * extents[2] == blocks;
  return is_spread ? Dim3(extents[0], extents[1], extents[2]) : Dim3(blocks);
}

void add_scratch(const MetadataFields& fields, const KernelInfo& kernel, LaunchHints& hints) {
  std::vector<std::uint64_t> sizes;
  for (const char* key : scratch_keys) {
    if (fields.contains(key)) sizes.push_back(count_in(fields, key, 0));
  }
  const std::size_t first = first_scratch(kernel, sizes.size());
  for (std::size_t index = first; index < kernel.params.size(); ++index) {
    hints.hidden[index] = {.value = "null", .reason = "a scratch pointer that Triton adds and this kernel doesn't use"};
    if (sizes[index - first] != 0) hints.scratch_bytes[index] = sizes[index - first];
  }
}

/// Empty if there is no such file beside the metadata.
std::string read_beside(std::filesystem::path metadata, const char* ending, LaunchHints& hints) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(metadata.replace_extension(ending), absent)) return {};
  hints.files.push_back(metadata);
  return detail::decode_text(detail::read_file(metadata));
}

/// Triton's integers have no sign, so neither they nor pointers to them get a scalar type.
std::optional<Type> type_of(std::string_view spelling, std::size_t size) {
  for (const detail::ScalarType& type : detail::scalar_types) {
    if (type.ptx.empty()) continue;
    const std::string_view triton = type.ptx.substr(1);
    if (spelling == triton && type.size == size) return detail::describe_type(type.cxx);
    if (spelling == fmt::format("!tt.ptr<{}>", triton) && size == sizeof(void*))
      return detail::describe_type(fmt::format("{}*", type.cxx));
  }
  return spelling.starts_with('i') ? std::optional(Type{.kind = TypeKind::integer}) : std::nullopt;
}

void add_from_ttir(std::string_view ttir, KernelInfo& kernel, LaunchHints& hints) {
  const std::vector<TtirParameter> params = read_ttir_parameters(ttir, kernel.symbol);
  // A tensor descriptor becomes several parameters, so those after one have lost their places.
  for (std::size_t index = 0;
       index < std::min(params.size(), kernel.params.size()) && !contains(params[index].type, "tensordesc"); ++index) {
    if (params[index].divisor > 1) hints.divisors[index] = params[index].divisor;
    Parameter& param = kernel.params[index];
    param.type = type_of(params[index].type, param.size).value_or(param.type);
  }
}

LaunchHints hints_from(const MetadataFields& fields, const std::filesystem::path& path, KernelInfo kernel) {
  LaunchHints hints{.program = program_of(fields),
                    .cooperative = is_set(fields, "launch_cooperative_grid"),
                    .dependent = is_set(fields, "launch_pdl"),
                    .files = {path}};
  if (const auto shared = detail::parse_integer_literal(fields.at("shared"))) {
    hints.shared = {.value = std::to_string(*shared), .reason = "from " + path.string()};
  }
  add_scratch(fields, kernel, hints);
  // Older releases state only a bound. Warp specialisation, which came later, adds warps that the image counts.
  constexpr std::uint64_t warp_threads = 32;
  if (!kernel.required_block.given())
    kernel.required_block = Dim3(warp_threads * std::clamp<std::uint64_t>(count_in(fields, "num_warps", 4), 1, 1024));
  add_from_ttir(read_beside(path, ".ttir", hints), kernel, hints);
  if (const std::string ptx = kernel.registers ? read_beside(path, ".ptx", hints) : ""; !ptx.empty()) {
    for (const KernelInfo& typed : detail::read_image(hints.files.back(), ptx).kernels) {
      if (typed.symbol == kernel.symbol) detail::adopt_floats(kernel, typed);
    }
  }
  hints.kernel = std::move(kernel);
  return hints;
}

/// The file's text if it is PTX. Otherwise nothing.
std::optional<std::string> read_ptx_file(const std::filesystem::path& file) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(file, unreadable)) return std::nullopt;
  const detail::FileBytes bytes = detail::FileBytes::open(file);
  if (!detail::is_text(bytes.view())) return std::nullopt;
  std::string text = detail::decode_text(bytes.view());
  if (!detail::is_ptx(text)) return std::nullopt;
  return text;
}

}  // namespace

LaunchHints triton_hints(const Image& image, const KernelInfo& kernel) {
  if (kernel.name != kernel.symbol) return {};
  const std::filesystem::path file = image.name();
  const auto by_kernel = file.parent_path() / (kernel.symbol + ".json");
  const auto by_link = detail::resolved(file).parent_path() / by_kernel.filename();
  for (const auto& path : {std::filesystem::path(file).replace_extension(".json"), by_kernel, by_link}) {
    if (const MetadataFields fields = read_metadata(path, kernel); !fields.empty())
      return hints_from(fields, path, kernel);
  }

  if (!kernel.required_block.given()) return {};
  // Triton's PTX has these marks. Its cubins embed that PTX, but a cubin assembled here may not.
  const std::optional<std::string> ptx = read_ptx_file(file);
  const std::string& bytes = ptx ? *ptx : detail::Access::state(image)->bytes;
  const bool uses_shared = contains(bytes, ".b8 global_smem[]");
  if (!uses_shared && !contains(bytes, ".param .u64 .ptr .global .align 1 ")) return {};
  LaunchHints hints;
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

}  // namespace cukload::job
