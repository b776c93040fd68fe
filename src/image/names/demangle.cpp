#include "image/names/cxx_type.hpp"
#include "support/text.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace cukload::detail {
namespace {

/// The demangler recurses on the stack, and libstdc++'s gives up at this length by itself.
constexpr std::size_t longest_symbol = 1024;
constexpr std::size_t longest_name = 32 * std::size_t{1024};

struct FreeText {
  void operator()(char* text) const noexcept { std::free(text); }
};

std::optional<std::string> run_demangler(const std::string& symbol) {
  const std::unique_ptr<char, FreeText> text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr));
  if (!text || std::string_view(text.get()).size() > longest_name) return std::nullopt;
  return text.get();
}

/// The digits of a substitution such as `S1A_`, which refers to an earlier part of a mangled name.
struct Substitution {
  std::size_t offset = 0;
  std::size_t size = 0;
};

std::vector<Substitution> find_substitutions(std::string_view symbol) {
  std::vector<Substitution> substitutions;
  for (std::size_t s = symbol.find('S'); s != std::string_view::npos; s = symbol.find('S', s + 1)) {
    // A name within the limit has too few parts for a third digit.
    const std::size_t first = std::min(symbol.find_first_not_of('0', s + 1), symbol.size());
    const std::string_view rest = symbol.substr(first, 3);
    const std::string_view digits = rest.substr(0, rest.find('_'));
    const auto is_base36 = [](char c) { return is_digit(c) || (c >= 'A' && c <= 'Z'); };
    if (!digits.empty() && digits.size() < rest.size() && std::ranges::all_of(digits, is_base36)) {
      substitutions.push_back({.offset = first, .size = digits.size()});
    }
  }
  return substitutions;
}

/// Whether the symbol demangles to a reasonable length. Each substitution can double a name, so 300 bytes may expand to
/// terabytes, and the demangler can't be interrupted. The check therefore enables the substitutions a few at a time,
/// and points the rest at an early, short part of the name.
bool has_bounded_expansion(std::string_view symbol) {
  constexpr std::size_t step = 8;
  const std::vector<Substitution> substitutions = find_substitutions(symbol);
  for (std::size_t live = step; live < substitutions.size(); live += step) {
    std::string probe(symbol);
    for (const auto& [offset, size] : std::span(substitutions).subspan(live)) probe.replace(offset, size, size, '0');
    if (!run_demangler(probe)) return false;
  }
  return true;
}

}  // namespace

std::optional<std::string> demangle(std::string_view symbol) {
  if (!symbol.starts_with("_Z") || symbol.size() > longest_symbol || !has_bounded_expansion(symbol))
    return std::nullopt;
  return run_demangler(std::string(symbol));
}

}  // namespace cukload::detail
