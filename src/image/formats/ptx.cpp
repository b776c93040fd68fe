#include "image/formats/byte_view.hpp"
#include "image/formats/ptx_floats.hpp"
#include "image/formats/ptx_lexer.hpp"
#include "image/formats/ptx_variable.hpp"
#include "image/formats/readers.hpp"
#include "image/names/symbol.hpp"
#include "image/target.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <unordered_map>
#include <unordered_set>

namespace cukload::detail {
namespace {

using namespace std::string_view_literals;

constexpr std::array linkages{".visible"sv, ".weak"sv, ".common"sv, ".extern"sv};

bool begins_definition(std::string_view token) {
  constexpr std::array definitions{".entry"sv, ".func"sv, ".global"sv, ".const"sv, ".shared"sv};
  return std::ranges::count(definitions, token) + std::ranges::count(linkages, token) != 0;
}

/// Memory in which variables are laid one after another.
struct VariableBlock {
  std::size_t size = 0;
  std::size_t alignment = 1;

  /// Appends a variable, and returns its offset.
  std::size_t add(std::size_t added_size, std::size_t added_alignment) noexcept {
    const std::size_t offset = round_up(size, added_alignment);
    size = offset + added_size;
    alignment = std::max(alignment, added_alignment);
    return offset;
  }
};

/// A function, or a shared variable at module scope. Its shared memory and barriers count towards each kernel that
/// reaches it.
struct PtxDefinition {
  VariableBlock shared{};
  VariableBlock local{};
  int barriers = 0;
  std::vector<const PtxDefinition*> uses{};
};

class PtxReader {
public:
  PtxReader(std::string_view name, std::string_view text) : lexer_(name, text), steps_left_(16 * text.size()) {}

  ImageState read() {
    read_header();
    while (lexer_.peek().kind != PtxToken::Kind::end) read_statement();
    for (KernelInfo& kernel : image_.kernels) add_reachable_resources(kernel);
    return std::move(image_);
  }

private:
  void read_header() {
    lexer_.expect(".version");
    const std::vector<std::string_view> parts = split(lexer_.peek().text, '.');
    const auto major = parse_integer_literal(parts.front());
    const auto minor = parse_integer_literal(parts.back());
    if (parts.size() != 2 || !major || !minor || *major > 9999) lexer_.fail_expecting("a version such as 8.0");
    // The encoding has one digit for the minor version, and no release has needed two.
    image_.ptx_version = static_cast<int>(*major * 10 + std::min<std::uint64_t>(*minor, 9));
    lexer_.take();

    lexer_.expect(".target");
    read_target();
    if (image_.targets.empty()) lexer_.fail_expecting("an architecture such as sm_75 after .target");
  }

  /// The list may also hold options such as `debug`. A later directive may raise the architecture.
  void read_target() {
    do {
      if (auto target = try_parse_target(lexer_.expect(PtxToken::Kind::name, "an architecture such as sm_75"))) {
        target->is_ptx = true;
        image_.targets = {to_string(*target)};
      }
    } while (lexer_.accept(","));
  }

  void read_statement() {
    bool external = false;
    while (std::ranges::count(linkages, lexer_.peek().text) != 0) external = lexer_.take().text == ".extern";

    const std::string_view directive = lexer_.expect(PtxToken::Kind::directive, "a directive such as .entry");
    if (directive == ".entry") {
      read_kernel();
    } else if (directive == ".func") {
      read_function();
    } else if (directive == ".global" || directive == ".const" || directive == ".shared") {
      for (const PtxVariable& variable : read_ptx_variables(lexer_)) {
        if (!external && variable.is_named_memory) define(directive, variable);
      }
    } else if (directive == ".target") {
      read_target();
    } else if (directive == ".address_size") {
      if (!lexer_.accept("64")) lexer_.fail_expecting("64, the only address size that CUDA still runs");
    } else if (directive == ".file") {
      lexer_.expect_integer("a file's number");
      lexer_.expect(PtxToken::Kind::string, "a file's name");
      while (lexer_.accept(",")) lexer_.expect(PtxToken::Kind::number, "a file's time or size");
    } else {
      skip_statement();
    }
  }

  /// Passes over debug sections, pragmas, and whatever a later PTX adds.
  void skip_statement() {
    while (!lexer_.accept(";") && !begins_definition(lexer_.peek().text)) {
      const bool block = lexer_.peek().text == "{";
      lexer_.skip_item();
      if (block) return;
    }
  }

  void define(std::string_view space, const PtxVariable& variable) {
    if (space == ".shared") {
      definition_of(variable.name).shared.add(variable.size, variable.alignment);
      return;
    }
    GlobalInfo global{.symbol = std::string(variable.name),
                      .arch = image_.targets.front(),
                      .space = space == ".const" ? MemorySpace::constant : MemorySpace::device,
                      .type = variable.type,
                      .size = variable.size};
    if (variable.managed) global.space = MemorySpace::managed;
    if (auto named = name_global(std::move(global))) image_.globals.push_back(std::move(*named));
  }

  void read_function() {
    if (lexer_.accept(".attribute")) lexer_.skip_item();
    if (lexer_.peek().text == "(") lexer_.skip_item();
    PtxDefinition& function = definition_of(lexer_.expect(PtxToken::Kind::name, "a function's name"));
    while (!lexer_.accept(";")) {
      if (lexer_.accept("{")) {
        read_body(function);
        return;
      }
      if (lexer_.accept(".pragma")) {
        skip_statement();
      } else {
        lexer_.skip_item();
      }
    }
  }

  void read_kernel() {
    const std::string_view symbol = lexer_.expect(PtxToken::Kind::name, "a kernel's name");
    KernelInfo kernel{.symbol = std::string(symbol), .arch = image_.targets.front()};
    std::vector<std::string_view> names;
    if (lexer_.accept("(")) kernel.params = read_parameters(names);
    while (!lexer_.accept("{")) {
      if (lexer_.accept(";")) return;  // Declared here, and defined later or elsewhere.
      read_kernel_directive(kernel);
    }
    PtxDefinition& definition = definitions_[symbol];
    const PtxLexer body = lexer_;
    read_body(definition);
    kernel.local_bytes = definition.local.size;
    reconcile_cluster_flags(kernel);
    apply_symbol(kernel);
    find_floats(body, names, kernel.params);
    image_.kernels.push_back(std::move(kernel));
  }

  /// For each parameter, `names` gets the parameter's name if it is declared as bare bits, and otherwise an empty name.
  std::vector<Parameter> read_parameters(std::vector<std::string_view>& names) {
    std::vector<Parameter> params;
    VariableBlock layout;
    while (!lexer_.accept(")")) {
      if (!params.empty() && !lexer_.accept(",")) lexer_.fail_expecting("',' or ')' after a parameter");
      lexer_.expect(".param");
      const PtxVariable variable = read_ptx_parameter(lexer_);
      names.push_back(variable.is_bare_bits ? variable.name : std::string_view());
      const bool generated = variable.name.ends_with("_param_" + std::to_string(params.size()));
      params.push_back({.name = generated ? std::string() : std::string(variable.name),
                        .type = variable.type,
                        .offset = layout.add(variable.size, variable.alignment),
                        .size = variable.size});
    }
    return params;
  }

  void read_kernel_directive(KernelInfo& kernel) {
    const std::string_view directive = lexer_.expect(PtxToken::Kind::directive, "a kernel's body");
    if (directive == ".maxntid") {
      kernel.max_threads = thread_count(read_extents());
    } else if (directive == ".reqntid") {
      kernel.required_block = read_extents();
    } else if (directive == ".reqnctapercluster") {
      kernel.required_cluster = read_extents();
    } else if (directive == ".explicitcluster") {
      kernel.needs_cluster = true;
    } else if (directive == ".blocksareclusters") {
      kernel.grid_counts_clusters = true;
    } else if (directive == ".minnctapersm") {
      kernel.min_blocks = read_count("a count of blocks");
    } else if (directive == ".maxclusterrank") {
      kernel.max_cluster_blocks = read_count("a count of blocks");
    } else if (directive == ".pragma") {
      skip_statement();
    } else {
      while (lexer_.peek().kind == PtxToken::Kind::number || lexer_.peek().text == ",") lexer_.take();
    }
  }

  int read_count(std::string_view what) {
    return static_cast<int>(std::min<std::uint64_t>(lexer_.expect_integer(what), INT32_MAX));
  }

  Dim3 read_extents() {
    const int x = read_count("an extent");
    const int y = lexer_.accept(",") ? read_count("an extent") : 1;
    return {x, y, lexer_.accept(",") ? read_count("an extent") : 1};
  }

  /// Reads the rest of a `bar` or `barrier` instruction, and returns the barrier's number plus one.
  int read_barriers() {
    constexpr std::uint64_t all = 16;
    lexer_.accept(".cta");
    const bool has_result = lexer_.accept(".red");
    if (!has_result && !lexer_.accept(".sync") && !lexer_.accept(".arrive")) return 0;
    while (lexer_.peek().kind == PtxToken::Kind::directive) lexer_.take();
    if (has_result && lexer_.peek().kind == PtxToken::Kind::name) lexer_.take();
    lexer_.accept(",");
    // A barrier that a register selects may be any of the 16.
    return static_cast<int>(std::min(parse_integer_literal(lexer_.peek().text).value_or(all), all - 1) + 1);
  }

  /// Reads through the closing brace, noting the memory that is declared and the definitions that are used.
  void read_body(PtxDefinition& function) {
    // A state space also occurs within instructions, such as `ld.shared`, but there it follows a word.
    bool after_word = false;
    for (std::size_t depth = 1; depth > 0;) {
      const PtxToken token = lexer_.take();
      if (!after_word && (token.text == ".shared" || token.text == ".local")) {
        VariableBlock& extent = token.text == ".shared" ? function.shared : function.local;
        for (const PtxVariable& variable : read_ptx_variables(lexer_)) extent.add(variable.size, variable.alignment);
        continue;
      }
      if (token.text == "bar" || token.text == "barrier")
        function.barriers = std::max(function.barriers, read_barriers());
      if (token.text == "{") ++depth;
      if (token.text == "}") --depth;
      after_word = token.kind == PtxToken::Kind::name || token.kind == PtxToken::Kind::directive;
      if (token.kind != PtxToken::Kind::name) continue;
      if (const auto used = definitions_.find(token.text); used != definitions_.end()) {
        function.uses.push_back(&used->second);
      }
      if (!has_register_like_names_) after_word = lexer_.skip_plain_operands();
    }
  }

  PtxDefinition& definition_of(std::string_view name) {
    has_register_like_names_ = has_register_like_names_ || name.starts_with('%');
    return definitions_[name];
  }

  void add_reachable_resources(KernelInfo& kernel) {
    VariableBlock total;
    std::vector<const PtxDefinition*> reached{&definitions_[kernel.symbol]};
    std::unordered_set<const PtxDefinition*> seen{reached.front()};
    for (std::size_t index = 0; index < reached.size(); ++index) {
      const PtxDefinition& definition = *reached[index];
      total.add(definition.shared.size, definition.shared.alignment);
      kernel.barriers = std::max(kernel.barriers, definition.barriers);
      if (definition.uses.size() > steps_left_) continue;
      steps_left_ -= definition.uses.size();
      for (const PtxDefinition* used : definition.uses) {
        if (seen.insert(used).second) reached.push_back(used);
      }
    }
    kernel.shared_bytes = total.size;
  }

  PtxLexer lexer_;
  ImageState image_{.format = ImageFormat::ptx};
  std::unordered_map<std::string_view, PtxDefinition> definitions_;
  bool has_register_like_names_ = false;  ///< Some definition's name begins with `%`.
  /// Limits the walk of the call graph, which could take quadratic time for many kernels. Once the steps run out, a
  /// kernel's shared memory counts only its own variables. The driver gives the exact figure after loading.
  std::size_t steps_left_;
};

}  // namespace

bool is_ptx(std::string_view text) { return PtxLexer({}, text).peek().kind == PtxToken::Kind::directive; }

bool is_plain_ascii(std::string_view bytes) noexcept {
  std::uint64_t seen = 0;
  std::size_t at = 0;
  for (std::uint64_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, bytes.data() + at, sizeof word);
    seen |= word;
  }
  for (const char c : bytes.substr(at)) seen |= static_cast<unsigned char>(c);
  return (seen & 0x8080'8080'8080'8080U) == 0 && !contains(bytes, "\r") && bytes.find('\0') == std::string_view::npos;
}

std::string decode_ptx(std::string_view bytes) {
  if (is_plain_ascii(bytes)) return std::string(bytes);
  std::string text = decode_text(bytes);
  // The assembler refuses other characters even in a comment or a file's name, the only places they can be.
  std::ranges::replace_if(text, [](char c) { return static_cast<unsigned char>(c) >= 0x80; }, '?');
  return text;
}

ImageState read_ptx(std::string_view name, std::string_view text) { return PtxReader(name, text).read(); }

}  // namespace cukload::detail
