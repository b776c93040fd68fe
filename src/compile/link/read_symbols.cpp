#include <cukload/error.hpp>

#include "compile/link/symbols.hpp"
#include "image/formats/cubin_check.hpp"
#include "image/formats/ptx_lexer.hpp"
#include "image/formats/ptx_variable.hpp"
#include "image/formats/readers.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_map>

namespace cukload::detail {
namespace {

using SymbolSizes = std::vector<std::uint64_t>;

/// A narrower parameter is passed as a word.
constexpr std::uint64_t word_bytes = 4;

/// "#ilb20" returns a word, and takes 8 bytes and a struct of 20. `v` is no result.
SymbolSizes read_prototype(std::string_view text) {
  if (!text.starts_with('#')) return {};
  SymbolSizes sizes;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data() + 1; at != end;) {
    std::uint64_t size = 0;
    switch (*at++) {
      case 'v': sizes.push_back(0); break;
      case 'i': sizes.push_back(word_bytes); break;
      case 'l': sizes.push_back(2 * word_bytes); break;
      case 'b':
        at = std::from_chars(at, end, size).ptr;
        if (size == 0) return {};
        sizes.push_back(std::max(size, word_bytes));
        break;
      default: return {};
    }
  }
  return sizes;
}

/// The prototypes, by symbol number. Each record in the section is a symbol number and an offset into the string table.
std::unordered_map<std::size_t, SymbolSizes> read_prototypes(const ElfFile& elf) {
  std::unordered_map<std::size_t, SymbolSizes> prototypes;
  const ElfSection* section = elf.find(".nv.prototype");
  if (section == nullptr) return prototypes;
  const ByteView& strings = elf.linked(elf.linked(*section)).content;
  const std::uint64_t symbols = elf.count_records(elf.linked(*section), sizeof(Elf64_Sym));
  for (std::uint64_t offset = 0; offset < section->content.size(); offset += 8) {
    const auto symbol = section->content.read<std::uint32_t>(offset, "a prototype");
    const auto start = section->content.read<std::uint32_t>(offset + 4, "a prototype");
    if (symbol >= symbols || start >= strings.size()) {
      section->content.damaged(offset, "a prototype refers to a symbol or a string that isn't there");
    }
    constexpr std::size_t longest = 4096;
    const std::string_view text = strings.bytes().substr(start, longest);
    if (const std::size_t nul = text.find('\0'); nul < text.size())
      prototypes[symbol] = read_prototype(text.substr(0, nul));
  }
  return prototypes;
}

std::optional<LinkSymbol::Kind> kind_of(const Elf64_Sym& entry) {
  constexpr unsigned cuda_object = 13;
  constexpr unsigned kernel_mark = 0x10;
  const unsigned type = ELF64_ST_TYPE(entry.st_info);
  if (type == STT_FUNC)
    return (entry.st_other & kernel_mark) != 0 ? LinkSymbol::Kind::kernel : LinkSymbol::Kind::function;
  if (type != cuda_object) return std::nullopt;
  switch (entry.st_other & 0xE0U) {
    case 0x20: return LinkSymbol::Kind::global;
    case 0x40: return LinkSymbol::Kind::shared;
    case 0x80: return LinkSymbol::Kind::constant;
    default: return std::nullopt;
  }
}

class PtxSymbolScanner {
public:
  PtxSymbolScanner(std::string_view text, SymbolTable& table) : lexer_({}, text), table_(&table) {}

  void scan() {
    while (lexer_.peek().kind != PtxToken::Kind::end) {
      if (lexer_.accept(".target")) {
        read_target();
      } else if (lexer_.accept(".extern")) {
        read_symbol(LinkSymbol::Role::declared);
      } else if (lexer_.accept(".visible")) {
        read_symbol(LinkSymbol::Role::defined);
      } else if (lexer_.accept(".weak") || lexer_.accept(".common")) {
        read_symbol(LinkSymbol::Role::weak);
      } else {
        lexer_.skip_item();
      }
    }
  }

private:
  void read_target() {
    do {
      if (auto target = try_parse_target(lexer_.take().text)) {
        target->is_ptx = true;
        table_->target = target;
      }
    } while (lexer_.accept(","));
  }

  void read_symbol(LinkSymbol::Role role) {
    if (lexer_.accept(".entry"))
      read_function(LinkSymbol::Kind::kernel, role);
    else if (lexer_.accept(".func"))
      read_function(LinkSymbol::Kind::function, role);
    else if (lexer_.accept(".global"))
      read_variables(LinkSymbol::Kind::global, role);
    else if (lexer_.accept(".const"))
      read_variables(LinkSymbol::Kind::constant, role);
    else if (lexer_.accept(".shared"))
      read_variables(LinkSymbol::Kind::shared, role);
  }

  void read_variables(LinkSymbol::Kind kind, LinkSymbol::Role role) {
    for (const PtxVariable& variable : read_ptx_variables(lexer_)) {
      if (!variable.is_named_memory) continue;
      table_->symbols.push_back({.name = std::string(variable.name),
                                 .kind = kind,
                                 .role = role,
                                 .sizes = variable.size == 0 ? SymbolSizes{} : SymbolSizes{variable.size}});
    }
  }

  /// Reads a list in parentheses, if there is one. Returns false if a size is unknown.
  bool read_sizes(SymbolSizes& sizes) {
    bool known = true;
    if (!lexer_.accept("(")) return known;
    while (!lexer_.accept(")")) {
      if (lexer_.accept(".param")) {
        const std::uint64_t size = read_ptx_parameter(lexer_).size;
        known = known && size != 0;
        sizes.push_back(std::max(size, word_bytes));
      } else if (lexer_.take().text != ",") {
        known = false;
      }
    }
    return known;
  }

  void read_function(LinkSymbol::Kind kind, LinkSymbol::Role role) {
    if (lexer_.accept(".attribute")) lexer_.skip_item();
    LinkSymbol symbol{.kind = kind, .role = role};
    const bool result_known = read_sizes(symbol.sizes);
    symbol.sizes.resize(1);
    symbol.name = lexer_.expect(PtxToken::Kind::name, "a function's name");
    if (!read_sizes(symbol.sizes) || !result_known || kind == LinkSymbol::Kind::kernel) symbol.sizes.clear();
    while (lexer_.peek().text != "{" && lexer_.peek().text != ";") {
      if (lexer_.take().text != ".pragma") continue;
      while (!lexer_.accept(";")) lexer_.take();
    }
    if (lexer_.peek().text == ";") symbol.role = LinkSymbol::Role::declared;
    table_->symbols.push_back(std::move(symbol));
  }

  PtxLexer lexer_;
  SymbolTable* table_;
};

}  // namespace

SymbolTable cubin_symbol_table(const ByteView& cubin) {
  const ElfFile elf(cubin);
  const std::vector<ElfSymbol> symbols = check_cubin(elf);
  auto prototypes = read_prototypes(elf);
  SymbolTable table{.target = parse_target(cubin_target(elf))};
  for (std::size_t index = 0; index < symbols.size(); ++index) {
    const auto& [name, entry, section] = symbols[index];
    const unsigned binding = ELF64_ST_BIND(entry.st_info);
    const std::optional<LinkSymbol::Kind> kind = kind_of(entry);
    if (binding == STB_LOCAL || !kind) continue;
    LinkSymbol symbol{.name = std::string(name), .kind = *kind};
    if (entry.st_shndx != SHN_UNDEF)
      symbol.role = binding == STB_WEAK || section == nullptr ? LinkSymbol::Role::weak : LinkSymbol::Role::defined;
    if (kind == LinkSymbol::Kind::function) {
      symbol.sizes = std::move(prototypes[index]);
    } else if (kind != LinkSymbol::Kind::kernel && entry.st_size != 0) {
      symbol.sizes = {entry.st_size};
    }
    table.symbols.push_back(std::move(symbol));
  }
  return table;
}

SymbolTable ptx_symbol_table(std::string_view text) {
  SymbolTable table;
  try {
    PtxSymbolScanner(text, table).scan();
  } catch (const Error&) {
    table.symbols.clear();
  }
  return table;
}

}  // namespace cukload::detail
