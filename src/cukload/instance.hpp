#pragma once

#include <cukload/export.hpp>

#include <concepts>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>

namespace cukload {

/// Stands for the type `T` among the arguments of `instance`. Write `type<T>`.
template <class T>
struct TypeTag {};

template <class T>
inline constexpr TypeTag<T> type{};

/// One template argument, as device code spells it.
class CUKLOAD_API TemplateArgument {
public:
  // NOLINTBEGIN(*-explicit-*): the arguments of `instance` convert by themselves.
  template <class T>
  TemplateArgument(TypeTag<T> /*tag*/) : text_(type_in(signature_with<T>())) {
#ifdef __cpp_rtti
    // g++ leaves the types of a template's value arguments out of a signature.
    if (text_.find('<') != std::string::npos) text_ = type_in_tag(typeid(TypeTag<T>));
#endif
  }

  /// A type that is known only at run time, as in `typeid(*shape)`.
  TemplateArgument(const std::type_info& info);

  /// The text keeps the value's type: "4" for an `int`, "4u" for an `unsigned`, and "(short)4" for a `short`.
  template <std::integral T>
  TemplateArgument(T value) : text_(integer(type_in(signature_with<T>()), digits_of(value))) {}

  template <class T>
    requires std::is_enum_v<T>
  TemplateArgument(T value)
      : text_(integer(type_in(signature_with<T>()), digits_of(static_cast<std::underlying_type_t<T>>(value)))) {}

  /// Text is taken as it is, which suits a type that only the device code has.
  template <std::convertible_to<std::string_view> Text>
  TemplateArgument(const Text& text) : text_(std::string_view(text)) {}
  // NOLINTEND(*-explicit-*)

  [[nodiscard]] const std::string& text() const noexcept { return text_; }

private:
  /// Unlike `typeid`, this keeps `const`, takes incomplete types, and works without RTTI.
  template <class T>
  [[nodiscard]] static const char* signature_with() noexcept {
    return static_cast<const char*>(__PRETTY_FUNCTION__);
  }

  template <std::integral T>
  [[nodiscard]] static std::string digits_of(T value) {
    static_assert(sizeof(T) <= sizeof(long long), "give a 128-bit template argument as text");
    return std::to_string(static_cast<std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>>(value));
  }

  [[nodiscard]] static std::string type_in(std::string_view signature);
  [[nodiscard]] static std::string type_in_tag(const std::type_info& tag);
  [[nodiscard]] static std::string integer(std::string_view type_name, std::string_view digits);

  std::string text_;
};

/// The name of a template's instance, from arguments that are gathered at run time.
[[nodiscard]] CUKLOAD_API std::string instance(std::string_view name, std::span<const TemplateArgument> arguments);

/// The name of a template's instance: `instance("scale", type<float>, 4)` is "scale<float, 4>". The device code must
/// declare each type under the name that it has on the host. Unnamed namespaces are left out of such names.
template <std::convertible_to<TemplateArgument>... Arguments>
[[nodiscard]] std::string instance(std::string_view name, const Arguments&... arguments) {
  const std::initializer_list<TemplateArgument> list{TemplateArgument(arguments)...};
  return instance(name, std::span(list.begin(), list.end()));
}

}  // namespace cukload
