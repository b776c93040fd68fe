#include <cukload/instance.hpp>

#include "image/names/cxx_type.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

namespace cukload {
namespace {

struct Respelling {
  std::string_view from;
  std::string_view to;
};

// How g++, clang and the demangler name things. A longer spelling comes before any that it contains.
constexpr auto respellings = std::to_array<Respelling>({
    {"{anonymous}::", ""},
    {"(anonymous namespace)::", ""},
    {"<unnamed>::", ""},
    {"std::__1::", "std::"},
    {"std::__cxx11::", "std::"},
    {"long long unsigned int", "unsigned long long"},
    {"long unsigned int", "unsigned long"},
    {"short unsigned int", "unsigned short"},
    {"long int", "long"},
    {"short int", "short"},
    {"__int128 unsigned", "unsigned __int128"},
    {" *", "*"},
    {" &", "&"},
    {"> >", ">>"},
});

std::string plain_spelling(std::string name) {
  for (const auto& [from, to] : respellings) {
    for (std::size_t at = name.find(from); at != std::string::npos; at = name.find(from, at + 1))
      name.replace(at, from.size(), to);
  }
  return name;
}

std::string within_angles(std::string_view text) {
  const std::size_t start = text.find('<') + 1;
  return std::string(detail::trim(text.substr(start, text.rfind('>') - start)));
}

std::string name_of_type(const std::type_info& info) {
  // The demangler takes only a whole symbol, so the type becomes a function's parameter.
  const std::string function = detail::demangle(fmt::format("_Z1f{}", info.name())).value_or("f()");
  return info == typeid(void) ? "void" : plain_spelling(function.substr(2, function.size() - 3));
}

}  // namespace

TemplateArgument::TemplateArgument(const std::type_info& info) : text_(name_of_type(info)) {}

std::string TemplateArgument::type_in_tag(const std::type_info& tag) { return within_angles(name_of_type(tag)); }

std::string TemplateArgument::type_in(std::string_view signature) {
  constexpr std::string_view mark = "T = ";
  const std::size_t start = signature.find(mark) + mark.size();
  return plain_spelling(std::string(signature.substr(start, signature.rfind(']') - start)));
}

std::string TemplateArgument::integer(std::string_view type_name, std::string_view digits) {
  constexpr auto suffixes = std::to_array<Respelling>({{"int", ""},
                                                       {"unsigned int", "u"},
                                                       {"long", "l"},
                                                       {"unsigned long", "ul"},
                                                       {"long long", "ll"},
                                                       {"unsigned long long", "ull"}});
  if (type_name == "bool") return digits == "0" ? "false" : "true";
  // The lowest value of a type is no literal of that type, because its digits are read before its sign.
  if (digits == "-9223372036854775808") return fmt::format("({})(-9223372036854775807ll - 1)", type_name);
  const auto* suffix = std::ranges::find(suffixes, type_name, &Respelling::from);
  if (suffix != suffixes.end() && digits != "-2147483648") return fmt::format("{}{}", digits, suffix->to);
  const bool exceeds_signed = !digits.starts_with('-') && !detail::whole_number<long long>(digits);
  return fmt::format("({}){}{}", type_name, digits, exceeds_signed ? "ull" : "");
}

std::string instance(std::string_view name, std::span<const TemplateArgument> arguments) {
  std::string text = std::string(name) + '<';
  for (const TemplateArgument& argument : arguments)
    text.append(&argument == arguments.data() ? "" : ", ").append(argument.text());
  return text + '>';
}

}  // namespace cukload
