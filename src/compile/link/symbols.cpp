#include "compile/link/symbols.hpp"

#include "image/names/cxx_type.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace cukload::detail {
namespace {

struct SymbolMention {
  std::string_view part{};
  const LinkSymbol* symbol = nullptr;
};

std::string readable(std::string_view symbol) { return demangle(symbol).value_or(std::string(symbol)); }

std::string without_parameters(std::string_view symbol) {
  const std::string name = readable(symbol);
  return name.substr(0, name.find('('));
}

std::string describe_function(const std::vector<std::uint64_t>& sizes) {
  if (sizes.empty()) return "a device function";
  std::vector<std::string> parameters;
  for (const std::uint64_t size : std::span(sizes).subspan(1)) parameters.push_back(std::to_string(size));
  return fmt::format("a function that takes {} and returns {}",
                     parameters.empty() ? "nothing" : join(parameters, " + ") + " bytes",
                     sizes.front() == 0 ? "nothing" : counted(sizes.front(), "byte"));
}

std::string describe(const LinkSymbol& symbol) {
  const std::string size = symbol.sizes.empty() ? "" : " of " + counted(symbol.sizes.front(), "byte");
  switch (symbol.kind) {
    case LinkSymbol::Kind::function: return describe_function(symbol.sizes);
    case LinkSymbol::Kind::kernel: return "a kernel";
    case LinkSymbol::Kind::global: return "a __device__ variable" + size;
    case LinkSymbol::Kind::constant: return "a __constant__ variable" + size;
    case LinkSymbol::Kind::shared: break;
  }
  return "a __shared__ variable" + size;
}

bool agree(const LinkSymbol& first, const LinkSymbol& second) {
  if (first.kind != second.kind) return false;
  // Of PTX's `.common` variables, the largest is kept.
  const bool merged = first.kind != LinkSymbol::Kind::function && first.role == LinkSymbol::Role::weak &&
                      second.role == LinkSymbol::Role::weak;
  return merged || first.sizes.empty() || second.sizes.empty() || first.sizes == second.sizes;
}

std::optional<std::string> conflict(const SymbolMention& first, const SymbolMention& second) {
  if (first.symbol->role == LinkSymbol::Role::defined && second.symbol->role == LinkSymbol::Role::defined) {
    return fmt::format("'{}' is defined twice, in {} and in {}; remove one, or make it static or inline",
                       readable(first.symbol->name), first.part, second.part);
  }
  if (agree(*first.symbol, *second.symbol)) return std::nullopt;
  return fmt::format("'{}' is {} in {}, but {} in {}; declare it the same way in both", readable(first.symbol->name),
                     describe(*first.symbol), first.part, describe(*second.symbol), second.part);
}

}  // namespace

std::vector<std::string> find_conflicts(std::span<const NamedSymbolTable> parts) {
  std::vector<std::string> conflicts;
  std::unordered_map<std::string_view, SymbolMention> strongest;
  std::unordered_set<std::string_view> reported;
  for (const auto& [part, table] : parts) {
    for (const LinkSymbol& symbol : table->symbols) {
      const SymbolMention mention{.part = part, .symbol = &symbol};
      const auto [known, is_first] = strongest.try_emplace(symbol.name, mention);
      if (is_first) continue;
      auto sentence = conflict(known->second, mention);
      if (sentence && reported.insert(symbol.name).second) conflicts.push_back(std::move(*sentence));
      if (symbol.role > known->second.symbol->role) known->second = mention;
    }
  }
  return conflicts;
}

std::vector<std::string> find_unresolved(std::span<const NamedSymbolTable> parts) {
  std::unordered_set<std::string_view> known{"vprintf", "vfprintf", "malloc", "free", "__assertfail", "__profile"};
  for (const NamedSymbolTable& part : parts) {
    for (const LinkSymbol& symbol : part.table->symbols) {
      if (symbol.role != LinkSymbol::Role::declared) known.insert(symbol.name);
    }
  }
  std::vector<std::string> unresolved;
  for (const NamedSymbolTable& part : parts) {
    for (const LinkSymbol& symbol : part.table->symbols) {
      // Shared memory that is only declared is the launch's dynamic memory.
      if (symbol.kind == LinkSymbol::Kind::shared || symbol.name.starts_with("__cuda_syscall")) continue;
      if (known.insert(symbol.name).second) unresolved.push_back(symbol.name);
    }
  }
  return unresolved;
}

std::string explain_undefined(const std::string& symbol, std::span<const NamedSymbolTable> parts) {
  const std::string stem = without_parameters(symbol);
  const std::string_view own_name = std::string_view(stem).substr(stem.rfind(':') + 1);
  std::string user;
  std::string advice = "link the file that defines it";
  for (const auto& [part, table] : parts) {
    for (const LinkSymbol& other : table->symbols) {
      if (other.name == symbol) {
        if (user.empty()) user = fmt::format(", which {} uses,", part);
      } else if (other.role != LinkSymbol::Role::declared && contains(other.name, own_name) &&
                 without_parameters(other.name) == stem) {
        advice = fmt::format("{} defines '{}', so check the parameters and extern \"C\"", part, readable(other.name));
      }
    }
  }
  return fmt::format("'{}'{} is undefined; {}", readable(symbol), user, advice);
}

}  // namespace cukload::detail
