#include "image/names/symbol.hpp"

#include "image/arguments/scalar.hpp"
#include "image/names/cxx_text.hpp"
#include "image/names/cxx_type.hpp"
#include "support/split.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <limits>

namespace cukload::detail {
namespace {

/// Takes a decimal length from the front of `text`; 0 if there is none.
std::size_t take_length(std::string_view& text) noexcept {
  std::size_t length = 0;
  const char* const stop = std::from_chars(text.data(), text.data() + text.size(), length).ptr;
  text.remove_prefix(static_cast<std::size_t>(stop - text.data()));
  return length;
}

/// Under -rdc, nvcc writes a file-local symbol as `__nv_static_LENGTH_MODULE_SYMBOL`.
std::string_view without_module_prefix(std::string_view symbol) noexcept {
  constexpr std::string_view prefix = "__nv_static_";
  if (!symbol.starts_with(prefix)) return symbol;
  std::string_view rest = symbol.substr(prefix.size());
  const std::size_t length = take_length(rest);
  const bool fits = length < rest.size() && length + 2 < rest.size() && rest[length + 1] == '_';
  return fits ? rest.substr(length + 2) : symbol;
}

/// Reads the scopes and name at the front of a symbol that the demangler rejects.
std::string leading_name(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return std::string(symbol);
  const bool nested = symbol.starts_with("_ZN");
  std::string_view rest = symbol.substr(nested ? 3 : 2);
  std::vector<std::string> parts;
  while (nested || parts.empty()) {
    const std::size_t length = take_length(rest);
    if (length == 0 || length > rest.size()) break;
    parts.emplace_back(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  if (parts.empty()) return std::string(symbol);
  return without_hidden_scopes(join(parts, "::")) + (rest.starts_with('I') ? "<...>" : "");
}

bool has_size(const Type& type, std::size_t size) noexcept {
  switch (type.kind) {
    case TypeKind::scalar: return size == size_of(type.scalar);
    case TypeKind::pointer: return size == sizeof(void*);
    default: return type.element_size == 0 || size == type.element_size;
  }
}

/// The demangler writes `typename T::value` as `Options::value`, which looks like a struct but may be any type.
bool is_member_of_argument(std::string_view type, std::string_view kernel_name) {
  const std::size_t open = kernel_name.find('<');
  if (open == std::string_view::npos || !contains(type, "::")) return false;
  return std::ranges::any_of(split_list(kernel_name.substr(open + 1, kernel_name.size() - open - 2)),
                             [&](std::string_view argument) {
                               return type.starts_with(argument) && type.substr(argument.size()).starts_with("::");
                             });
}

void apply_types(KernelInfo& kernel, std::string_view list) {
  std::vector<Type> types;
  for (const std::string_view text : split_list(list)) {
    if (text.empty()) continue;  // An empty pack.
    if (types.size() == kernel.params.size()) return;
    Type type = describe_type(text);
    if (!has_size(type, kernel.params[types.size()].size)) return;
    if (type.kind == TypeKind::aggregate && is_member_of_argument(text, kernel.name)) type.kind = TypeKind::unknown;
    types.push_back(std::move(type));
  }
  if (types.size() != kernel.params.size()) return;

  for (std::size_t index = 0; index < types.size(); ++index) {
    Type& known = kernel.params[index].type;
    if (types[index].kind == TypeKind::unknown) {
      known.name = std::move(types[index].name);  // Keeps any kind that the PTX declared.
    } else {
      known = std::move(types[index]);
    }
  }
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

/// Reads the mangled name directly, because demangling so many symbols would take most of a cache hit's time.
bool is_in_toolkit_namespace(std::string_view symbol) {
  if (!symbol.starts_with("_ZN")) return false;
  for (symbol.remove_prefix(3);;) {
    const std::size_t length = take_length(symbol);
    const std::string_view scope = symbol.substr(0, length);
    symbol.remove_prefix(scope.size());
    if (!starts_with_any(scope, {"_INTERNAL_", "_GLOBAL__N"}))
      return scope == "cuda" || scope == "thrust" || scope == "cub";
  }
}

}  // namespace

void apply_symbol(KernelInfo& kernel) {
  const std::string_view symbol = without_module_prefix(kernel.symbol);
  const std::optional<std::string> demangled = demangle(symbol);
  if (!demangled) {
    kernel.name = leading_name(symbol);
    return;
  }
  const std::string text = without_hidden_scopes(*demangled);
  const auto [name, parameters] = split_function(text);
  kernel.name = name;
  if (parameters) apply_types(kernel, *parameters);
}

std::optional<GlobalInfo> name_global(GlobalInfo global) {
  const std::string_view symbol = without_module_prefix(global.symbol);
  // Literals, the math library's tables, virtual tables, guards, and the statics inside functions.
  if (starts_with_any(symbol, {"$", ".", "__unnamed_", "__const_", "__constant_", "__cudart_", "__nv_", "__T2", "_ZT",
                               "_ZG", "_ZZ"})) {
    return std::nullopt;
  }
  // The toolkit's headers define hundreds of empty tag objects in every file that includes them.
  if (global.size == 1 && is_in_toolkit_namespace(symbol)) return std::nullopt;
  if (contains(symbol, "18cooperative_groups4__v17details")) return std::nullopt;
  const std::optional<std::string> demangled = demangle(symbol);
  global.name = demangled ? without_hidden_scopes(*demangled) : leading_name(symbol);
  return global;
}

bool is_device_runtime(std::string_view symbol) {
  if (symbol.starts_with("__nv_static_")) return contains(symbol, "_cuda_device_runtime_cu_");
  return starts_with_any(symbol, {"cudartErrorTable", "cudartErrorCnpMap", "__CNPRT_"});
}

int thread_count(const Dim3& block) noexcept {
  constexpr std::int64_t most = std::numeric_limits<int>::max();
  return static_cast<int>(std::min(std::min(block.x * block.y, most) * block.z, most));
}

}  // namespace cukload::detail
