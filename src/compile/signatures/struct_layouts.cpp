#include "compile/signatures/struct_layouts.hpp"

#include <cukload/error.hpp>

#include "compile/flags/output_flags.hpp"
#include "compile/inputs/input_state.hpp"
#include "image/arguments/debug_layouts.hpp"
#include "image/image_state.hpp"
#include "image/target.hpp"
#include "support/access.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

namespace cukload::detail {
namespace {

/// Debug information leaves out a parameter that has this attribute, which changes no layout.
constexpr std::string_view preface = "#undef __grid_constant__\n#define __grid_constant__\n#line 1\n";

std::optional<Source> source_in(const Input& input) {
  const auto& value = Access::state(input)->value;
  if (const auto* source = std::get_if<Source>(&value)) return *source;
  const auto* path = std::get_if<std::filesystem::path>(&value);
  return path != nullptr && is_source(read_file(*path)) ? std::optional(Source::file(*path)) : std::nullopt;
}

}  // namespace

StructLayouts::StructLayouts(Compiler compiler, const Input& input, CompileOptions options)
    : compiler_(std::move(compiler)), inputs_(std::exchange(options.link, {})), options_(std::move(options)) {
  inputs_.insert(inputs_.begin(), input);
  apply_output_flags(options_);
  options_.debug = true;
  options_.line_info = false;
  options_.lto = false;
  options_.max_registers = 0;
  options_.format.reset();
}

const Layout* StructLayouts::of(const KernelInfo& kernel, std::size_t param) {
  const std::vector<Layout>& all = find(kernel.symbol, kernel.arch);
  // A struct may have other fields under `__CUDACC_DEBUG__`.
  return all.size() == kernel.params.size() && all[param].size == kernel.params[param].size ? &all[param] : nullptr;
}

const Layout* StructLayouts::of(const GlobalInfo& global) {
  const std::vector<Layout>& all = find(global.symbol, global.arch);
  return all.size() == 1 && all.front().size == global.size ? &all.front() : nullptr;
}

Type StructLayouts::type_of(const KernelInfo& kernel, std::size_t param) {
  const Type& spelt = kernel.params[param].type;
  const bool is_open = spelt.kind == TypeKind::unknown || (spelt.scalar == Scalar::none && contains(spelt.name, "::"));
  const Layout* const layout = is_open ? of(kernel, param) : nullptr;
  if (layout == nullptr || layout->kind == Layout::Kind::opaque) return spelt;
  Type type = layout->type;
  if (!spelt.name.empty()) type.name = spelt.name;
  if (layout->has_fields()) type.kind = TypeKind::aggregate;
  if (layout->kind == Layout::Kind::pointer && type.element_size == 0) type.element_size = layout->parts.front().size;
  return type;
}

const std::vector<Layout>& StructLayouts::find(const std::string& symbol, const std::string& arch) {
  const auto [known, is_new] = layouts_.try_emplace({symbol, arch});
  for (std::size_t input = 0; is_new && known->second.empty() && input < inputs_.size(); ++input)
    known->second = layouts_of(entries(input, arch), symbol);
  return known->second;
}

const DebugEntries& StructLayouts::entries(std::size_t input, const std::string& arch) {
  const auto [known, is_new] = entries_.try_emplace({input, arch});
  const std::optional<Source> source = is_new ? source_in(inputs_[input]) : std::nullopt;
  if (!source) return known->second;
  Target target = parse_target(arch);
  target.is_ptx = true;
  CompileOptions options = options_;
  options.targets = {to_string(target)};
  if (input > 0) options.instantiate.clear();
  try {
    const Image ptx = compiler_.compile(Source::text(source->name(), std::string(preface) + source->code()), options);
    known->second = read_debug_entries(Access::state(ptx)->bytes);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::timed_out) throw;
  }
  return known->second;
}

bool may_have_fields(const Type& type) {
  if (type.scalar != Scalar::none || contains(type.name, "CUtensorMap")) return false;
  if (type.kind != TypeKind::pointer) return type.kind == TypeKind::aggregate;
  const std::string_view target = std::string_view(type.name).substr(0, type.name.rfind('*'));
  return type.element_size > 0 && !target.ends_with('*') && !target.ends_with("* const") && !target.ends_with("void");
}

}  // namespace cukload::detail
