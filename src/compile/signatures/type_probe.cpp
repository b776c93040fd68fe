#include "compile/signatures/type_probe.hpp"

#include "image/names/cxx_type.hpp"
#include "support/split.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

namespace cukload::detail {
namespace {

// Every name is reserved, so that none of the user's macros can touch it. The blank line ends a last
// line that ends with a backslash.
constexpr std::string_view probe_templates = R"(

#line 1 "__cukload_probe"
namespace __cukload {
struct __absent;
template <class...> struct __list;
template <class __Type, class __Element, unsigned long long __Size> struct __fact;
template <class __T> struct __same { typedef __T __type; };
template <class __T> struct __element : __same<__T> {};
template <class __T> struct __element<__T*> : __same<__T> {};
template <class __T, unsigned long __N> struct __element<__T[__N]> : __element<__T> {};
template <class __T, bool = __is_enum(__T)> struct __base : __same<__T> {};
template <class __T> struct __base<__T, true> : __same<__underlying_type(__T)> {};
template <class __T> __device__ char (&__measure(__T (*)[1]))[sizeof(__T) + 1];
template <class __T> __device__ char (&__measure(...))[1];
template <class __T, class __E = typename __element<__T>::__type>
using __describe = __fact<__T, typename __base<__E>::__type, sizeof(__measure<__E>(0)) - 1>;
template <class... __A> __device__ __list<__describe<__A>...>* __of(void (*)(__A...));
template <class __T> __device__ __list<__describe<__T>>* __of(__T*);
__device__ __absent* __of(void (*)(__absent*));
template <class> __global__ void __signature();
}
)";

/// The text between the first `open` and the last `>`.
std::optional<std::string_view> arguments_of(std::string_view text, std::string_view open) {
  const std::size_t start = text.find(open);
  const std::size_t end = text.rfind('>');
  if (start == std::string_view::npos || end == std::string_view::npos || end < start + open.size())
    return std::nullopt;
  return text.substr(start + open.size(), end - start - open.size());
}

std::optional<Type> read_fact(std::string_view fact) {
  const auto parts = split_list(arguments_of(fact, "__fact<").value_or(""));
  if (parts.size() != 3) return std::nullopt;
  Type type = describe_type(parts[0]);
  const Type element = describe_type(parts[1]);
  const bool holds_elements = type.kind == TypeKind::pointer || parts[0].ends_with(']');
  if (holds_elements && type.element_size == 0) {
    type.element_size = leading_number<std::size_t>(parts[2]);
  }
  // Only for an enum does the compiler name a number where the spelling shows none.
  if (type.scalar == Scalar::none && element.kind == TypeKind::scalar) {
    type.scalar = element.scalar;
    if (!holds_elements) type.kind = TypeKind::scalar;
  }
  return type;
}

}  // namespace

TypeProbe TypeProbe::before_compiling(const Declarations& declared, std::span<const std::string> instances) {
  // `decltype` of an overloaded name is an error. Overloads are mangled, so they have types anyway.
  std::map<std::string, int> uses;
  for (const DeclaredKernel& kernel : declared.kernels) ++uses[qualified_name(kernel.scope, kernel.name)];

  TypeProbe probe;
  for (const std::string& instance : instances) probe.subjects_.push_back({.name = instance, .is_instance = true});
  for (const DeclaredKernel& kernel : declared.kernels) {
    // A mangled name tells all there is to know of a built-in type, and asking takes a few milliseconds.
    if (!declared.mentions_c_linkage && std::ranges::all_of(kernel.params, is_built_in)) continue;
    if (!kernel.is_template && !kernel.params.empty() && uses[qualified_name(kernel.scope, kernel.name)] == 1) {
      probe.subjects_.push_back({.scope = kernel.scope, .name = kernel.name});
    }
  }
  for (const DeclaredVariable& variable : declared.variables) {
    if (++uses[qualified_name(variable.scope, variable.name)] == 1) {
      probe.subjects_.push_back({.scope = variable.scope, .name = variable.name});
    }
  }
  return probe;
}

TypeProbe TypeProbe::for_untyped_kernels(const ImageState& image, const Declarations& declared) {
  std::map<std::string_view, Scope> scopes;
  for (const DeclaredKernel& kernel : declared.kernels) scopes.emplace(kernel.name, kernel.scope);
  TypeProbe probe;
  for (const KernelInfo& kernel : image.kernels) {
    if (kernel.symbol != kernel.name || kernel.params.empty() || !kernel.params.front().type.name.empty()) continue;
    probe.subjects_.push_back({.scope = scopes[kernel.name], .name = kernel.name});
  }
  return probe;
}

bool TypeProbe::caused(std::string_view diagnostic) {
  return contains(diagnostic, "__cukload_probe") || contains(diagnostic, "__cukload::");
}

std::string TypeProbe::code() const {
  if (empty()) return {};
  std::string text(probe_templates);
  for (const Subject& subject : subjects_) {
    if (subject.is_instance) continue;
    // Declare a fallback, since a conditional may have left this name out, and one bad name fails the whole compile.
    // Qualified lookup follows a using-directive only if the namespace itself has no such name.
    for (const std::string& part : subject.scope) text += fmt::format("namespace {} {{ ", part);
    // Each fallback gets its own namespace, since a fallback inside an unnamed namespace is visible from outside too.
    text += fmt::format("namespace {0} {{ __device__ void {1}(::__cukload::__absent*); }} using namespace {0}; {2}\n",
                        fmt::format("__cukload_fallback_{}", &subject - subjects_.data()), subject.name,
                        std::string(subject.scope.size(), '}'));
  }
  return text;
}

std::vector<std::string> TypeProbe::name_expressions() const {
  std::vector<std::string> expressions;
  for (const Subject& subject : subjects_) {
    const std::string name =
        subject.is_instance ? address_of_instance(subject.name) : "&::" + qualified_name(subject.scope, subject.name);
    expressions.push_back(fmt::format("__cukload::__signature<decltype(__cukload::__of({}))>", name));
  }
  return expressions;
}

std::vector<TypeAnswer> TypeProbe::answers(std::span<const std::string> lowered,
                                           std::span<const std::string> instance_symbols) const {
  std::vector<TypeAnswer> result;
  for (std::size_t i = 0; i < subjects_.size(); ++i) {
    const Subject& subject = subjects_[i];
    result.push_back({.scope = subject.scope,
                      .name = subject.is_instance ? instance_symbols[i] : subject.name,
                      .answer = lowered[i]});
  }
  return result;
}

std::optional<std::vector<Type>> TypeProbe::read_answer(std::string_view symbol) {
  const std::string text = demangle(symbol).value_or("");
  const auto list = arguments_of(arguments_of(text, "__signature<").value_or(""), "__list<");
  if (!list) return std::nullopt;
  std::vector<Type> types;
  if (trim(*list).empty()) return types;
  for (const std::string_view fact : split_list(*list)) {
    auto type = read_fact(fact);
    if (!type) return std::nullopt;
    types.push_back(std::move(*type));
  }
  return types;
}

}  // namespace cukload::detail
