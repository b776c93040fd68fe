#include "source/host_headers/feature_tests.hpp"

#include "source/host_headers/real_headers.hpp"
#include "source/text_patterns.hpp"

#include <algorithm>
#include <array>

namespace cukload::detail {
namespace {

constexpr auto standards = std::to_array<std::string_view>({"c++11", "c++14", "c++17", "c++20"});

struct LanguageFeature {
  std::string_view name;
  std::array<int, standards.size()> values;
};

/// As g++ 12 has them.
constexpr auto language_features = std::to_array<LanguageFeature>({
    {"aggregate_bases", {0, 0, 201603, 201603}},
    {"aggregate_nsdmi", {0, 201304, 201304, 201304}},
    {"aggregate_paren_init", {0, 0, 0, 201902}},
    {"alias_templates", {200704, 200704, 200704, 200704}},
    {"aligned_new", {0, 0, 201606, 201606}},
    {"attributes", {200809, 200809, 200809, 200809}},
    {"binary_literals", {201304, 201304, 201304, 201304}},
    {"capture_star_this", {0, 0, 201603, 201603}},
    {"char8_t", {0, 0, 0, 201811}},
    {"concepts", {0, 0, 0, 202002}},
    {"conditional_explicit", {0, 0, 0, 201806}},
    {"consteval", {0, 0, 0, 201811}},
    {"constexpr", {200704, 201304, 201603, 202002}},
    {"constexpr_dynamic_alloc", {0, 0, 0, 201907}},
    {"constexpr_in_decltype", {0, 0, 0, 201711}},
    {"constinit", {0, 0, 0, 201907}},
    {"decltype", {200707, 200707, 200707, 200707}},
    {"decltype_auto", {0, 201304, 201304, 201304}},
    {"deduction_guides", {0, 0, 201703, 201907}},
    {"delegating_constructors", {200604, 200604, 200604, 200604}},
    {"designated_initializers", {0, 0, 0, 201707}},
    {"digit_separators", {0, 201309, 201309, 201309}},
    {"enumerator_attributes", {0, 0, 201411, 201411}},
    {"exceptions", {199711, 199711, 199711, 199711}},
    {"fold_expressions", {0, 0, 201603, 201603}},
    {"generic_lambdas", {0, 201304, 201304, 201707}},
    {"guaranteed_copy_elision", {0, 0, 201606, 201606}},
    {"hex_float", {201603, 201603, 201603, 201603}},
    {"if_constexpr", {0, 0, 201606, 201606}},
    {"impl_coroutine", {0, 0, 0, 201902}},
    {"impl_destroying_delete", {0, 0, 0, 201806}},
    {"impl_three_way_comparison", {0, 0, 0, 201907}},
    {"inheriting_constructors", {201511, 201511, 201511, 201511}},
    {"init_captures", {0, 201304, 201304, 201803}},
    {"initializer_lists", {200806, 200806, 200806, 200806}},
    {"inline_variables", {0, 0, 201606, 201606}},
    {"lambdas", {200907, 200907, 200907, 200907}},
    {"namespace_attributes", {0, 0, 201411, 201411}},
    {"nested_namespace_definitions", {0, 0, 201411, 201411}},
    {"noexcept_function_type", {0, 0, 201510, 201510}},
    {"nontype_template_args", {0, 0, 201411, 201911}},
    {"nontype_template_parameter_auto", {0, 0, 201606, 201606}},
    {"nontype_template_parameter_class", {0, 0, 0, 201806}},
    {"nsdmi", {200809, 200809, 200809, 200809}},
    {"range_based_for", {200907, 200907, 201603, 201603}},
    {"raw_strings", {200710, 200710, 200710, 200710}},
    {"ref_qualifiers", {200710, 200710, 200710, 200710}},
    {"return_type_deduction", {0, 201304, 201304, 201304}},
    {"rtti", {199711, 199711, 199711, 199711}},
    {"runtime_arrays", {198712, 198712, 198712, 198712}},
    {"rvalue_reference", {200610, 200610, 200610, 200610}},
    {"rvalue_references", {200610, 200610, 200610, 200610}},
    {"sized_deallocation", {0, 201309, 201309, 201309}},
    {"static_assert", {200410, 200410, 201411, 201411}},
    {"structured_bindings", {0, 0, 201606, 201606}},
    {"template_auto", {0, 0, 201606, 201606}},
    {"template_template_args", {0, 0, 201611, 201611}},
    {"threadsafe_static_init", {200806, 200806, 200806, 200806}},
    {"unicode_characters", {200704, 200704, 201411, 201411}},
    {"unicode_literals", {200710, 200710, 200710, 200710}},
    {"user_defined_literals", {200809, 200809, 200809, 200809}},
    {"using_enum", {0, 0, 0, 201907}},
    {"variable_templates", {0, 201304, 201304, 201304}},
    {"variadic_templates", {200704, 200704, 200704, 200704}},
    {"variadic_using", {0, 0, 201611, 201611}},
});

/// No g++ has these before C++23.
constexpr std::string_view later_features =
    "auto_cast explicit_this_parameter if_consteval implicit_move multidimensional_subscript named_character_escapes "
    "size_t_suffix modules coroutines";

struct StandardAttribute {
  std::string_view name;
  int value;
};

constexpr auto standard_attributes = std::to_array<StandardAttribute>({{"deprecated", 201309},
                                                                       {"fallthrough", 201603},
                                                                       {"likely", 201803},
                                                                       {"maybe_unused", 201603},
                                                                       {"no_unique_address", 201803},
                                                                       {"nodiscard", 201907},
                                                                       {"noreturn", 200809},
                                                                       {"unlikely", 201803}});

constexpr std::string_view gnu_attributes =
    "aligned always_inline cold const flatten format hot malloc may_alias mode noinline nonnull nothrow packed pure "
    "unused used vector_size visibility warn_unused_result weak";

constexpr std::string_view gnu_builtins =
    "__builtin_expect __builtin_unreachable __builtin_assume_aligned __builtin_addressof __builtin_bit_cast "
    "__builtin_is_constant_evaluated __builtin_launder __builtin_offsetof __builtin_constant_p __builtin_trap "
    "__builtin_clz __builtin_clzll __builtin_ctz __builtin_ctzll __builtin_popcount __builtin_popcountll "
    "__builtin_bswap32 __builtin_bswap64 __builtin_memcpy __builtin_prefetch __builtin_add_overflow "
    "__builtin_mul_overflow __builtin_sub_overflow __is_same";

constexpr std::string_view clang_builtins = "__builtin_assume __builtin_amdgcn_* __builtin_nontemporal_* __nvvm_*";

/// The oldest g++ that all of the answers here hold for.
constexpr int oldest_host_compiler = 11;

}  // namespace

std::optional<int> language_feature(std::string_view macro, std::string_view standard) {
  constexpr std::string_view start = "__cpp_";
  const auto column = static_cast<std::size_t>(std::ranges::find(standards, standard) - standards.begin());
  if (!macro.starts_with(start) || column == standards.size() || host_compiler_version() < oldest_host_compiler)
    return std::nullopt;
  macro.remove_prefix(start.size());
  if (matches_list(later_features, macro)) return 0;
  const auto* feature = std::ranges::find(language_features, macro, &LanguageFeature::name);
  const bool may_differ = standard == "c++20" && host_compiler_version() != 12 &&
                          matches_list("char8_t concepts consteval constexpr", macro);
  if (feature == language_features.end() || may_differ) return std::nullopt;
  return feature->values.at(column);
}

std::optional<int> feature_test(std::string_view test, std::string_view operand) {
  if (host_compiler_version() < oldest_host_compiler) return std::nullopt;
  if (test == "__has_builtin") {
    if (matches_list(gnu_builtins, operand)) return 1;
    return matches_list(clang_builtins, operand) ? std::optional(0) : std::nullopt;
  }
  if (test != "__has_attribute" && test != "__has_cpp_attribute") return std::nullopt;
  if (matches_list("clang::* msvc::*", operand)) return 0;
  const bool is_gnu = operand.starts_with("gnu::");
  if (is_gnu) operand.remove_prefix(std::string_view("gnu::").size());
  operand = attribute_name(operand);
  if (matches_list(gnu_attributes, operand)) return 1;
  const auto* attribute = std::ranges::find(standard_attributes, operand, &StandardAttribute::name);
  if (is_gnu || attribute == standard_attributes.end()) return std::nullopt;
  return attribute->value;
}

std::string_view attribute_name(std::string_view word) {
  return word.size() > 4 && word.starts_with("__") && word.ends_with("__") ? word.substr(2, word.size() - 4) : word;
}

}  // namespace cukload::detail
