#include <cukload/listing.hpp>

#include "image/formats/cubin_spills.hpp"
#include "image/formats/elf_file.hpp"
#include "image/target.hpp"
#include "inspect/control_code.hpp"
#include "inspect/cuda_programs.hpp"
#include "inspect/sass_text.hpp"
#include "inspect/waits.hpp"
#include "support/fail.hpp"
#include "support/os/process.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace cukload {
namespace detail {
namespace {

/// A section of code, and the function that begins it.
struct FunctionCode {
  std::string_view symbol{};
  std::size_t symbol_index = 0;
  const ElfSection* section = nullptr;
};

/// Where a cubin keeps its functions. A function that isn't inlined normally lies at the end of its caller's section.
/// In debug builds and linked code, the function has its own section, and a relocation in the caller refers to it.
class CodeMap {
public:
  explicit CodeMap(const ElfFile& elf) {
    if (const ElfSection* table = elf.find(".symtab")) symbols_ = elf.symbols(*table);
    for (std::size_t index = 0; index < symbols_.size(); ++index) {
      if (is_function(index)) by_name_.emplace(symbols_[index].name, index);
    }
    for (const ElfSection& section : elf.sections()) {
      const Elf64_Shdr& header = section.header;
      if ((header.sh_type == SHT_REL || header.sh_type == SHT_RELA) && header.sh_info < elf.sections().size())
        relocations_[&elf.sections()[header.sh_info]].push_back(&section);
    }
  }

  /// The kernel's section, followed by the section of every function that the kernel may call.
  [[nodiscard]] std::vector<FunctionCode> reached_from(const Image& cubin, const std::string& kernel) const {
    const auto found = by_name_.find(kernel);
    if (found == by_name_.end()) fail(ErrorCode::bad_image, "{} holds no code for kernel {}", cubin.name(), kernel);
    std::vector<FunctionCode> functions{function(found->second)};
    std::unordered_set<const ElfSection*> seen{functions.front().section};
    for (std::size_t next = 0; next < functions.size(); ++next) {
      for (const std::size_t callee : callees(functions[next].section)) {
        if (seen.insert(symbols_[callee].section).second) functions.push_back(function(callee));
      }
    }
    return functions;
  }

private:
  [[nodiscard]] bool is_function(std::size_t index) const {
    return index < symbols_.size() && ELF64_ST_TYPE(symbols_[index].entry.st_info) == STT_FUNC &&
           symbols_[index].section != nullptr;
  }

  [[nodiscard]] FunctionCode function(std::size_t index) const {
    return {.symbol = symbols_[index].name, .symbol_index = index, .section = symbols_[index].section};
  }

  [[nodiscard]] std::set<std::size_t> callees(const ElfSection* code) const {
    std::set<std::size_t> result;
    const auto tables = relocations_.find(code);
    if (tables == relocations_.end()) return result;
    for (const ElfSection* table : tables->second) {
      const std::size_t step = table->header.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
      for (std::uint64_t offset = 0; offset < table->content.size(); offset += step) {
        const std::size_t index = ELF64_R_SYM(table->content.read<Elf64_Rel>(offset, "a relocation").r_info);
        // A kernel that is named in another's code is launched from there, not called.
        if (is_function(index) && !symbols_[index].is_kernel()) result.insert(index);
      }
    }
    return result;
  }

  std::vector<ElfSymbol> symbols_;
  std::unordered_map<std::string_view, std::size_t> by_name_;
  std::unordered_map<const ElfSection*, std::vector<const ElfSection*>> relocations_;
};

void check_can_disassemble(const Image& image) {
  if (image.format() != ImageFormat::cubin) {
    fail(ErrorCode::bad_option, "only a cubin can be disassembled, and {} is {}", image.name(),
         image.format() == ImageFormat::ptx ? "PTX; compile it for a GPU, such as sm_90, first"
                                            : "a fatbin; select one of its members first");
  }
  if (parse_target(image.targets().front()).number < first_with_control_codes) {
    fail(ErrorCode::wrong_target, "{} is for {}, and cukload lists machine code from sm_{} on; use nvdisasm itself",
         image.name(), image.targets().front(), first_with_control_codes);
  }
}

std::vector<std::string> chosen_symbols(const Image& cubin, const std::vector<std::string>& names) {
  std::unordered_set<std::string> wanted;
  for (const std::string& name : names) wanted.insert(cubin.kernel(name).symbol);
  std::vector<std::string> symbols;
  for (const KernelInfo& kernel : cubin.kernels()) {
    if (names.empty() || wanted.contains(kernel.symbol)) symbols.push_back(kernel.symbol);
  }
  return symbols;
}

[[noreturn]] void fail_to_read(const std::string& program, const Image& cubin, std::string_view cause) {
  fail(ErrorCode::unavailable,
       "{} couldn't disassemble {} ({}): {}. Unless the cubin is damaged, it needs another nvdisasm: one at least as "
       "new as its compiler (pip install --upgrade nvidia-cuda-nvdisasm), or CUDA 12's for a target before sm_75",
       program, cubin.name(), cubin.targets().front(), cause);
}

std::string run_nvdisasm(const std::string& program, const Image& cubin,
                         const std::vector<std::vector<FunctionCode>>& kernels) {
  std::set<std::size_t> indices;
  for (const std::vector<FunctionCode>& functions : kernels) {
    for (const FunctionCode& function : functions) indices.insert(function.symbol_index);
  }
  std::string list;
  for (const std::size_t index : indices) list += (list.empty() ? "" : ",") + std::to_string(index);

  Command command{.words = {program, "--print-code", "--print-line-info-inline", "/dev/stdin"},
                  .input = std::string(as_text(cubin.data()))};
  constexpr std::size_t longest_argument = 100'000;  // Linux takes 128 KiB.
  if (list.size() <= longest_argument) command.words.insert(command.words.end(), {"--cuda-function-index", list});
  ProcessResult result = run_process(command);
  if (result.status != 0) {
    constexpr std::size_t longest_quote = 500;
    const std::string_view said = trim(result.err).substr(0, longest_quote);
    fail_to_read(program, cubin,
                 fmt::format("it ended with status {}{}{}", result.status, said.empty() ? "" : ", saying: ", said));
  }
  return std::move(result.out);
}

bool lists_whole_section(const LabelledCode& code, const ElfSection& section) {
  std::uint64_t address = 0;
  for (const SassInstruction& instruction : code.instructions) {
    if (instruction.address != address) return false;
    address += instruction_bytes;
  }
  return address == section.content.size();
}

/// Appends a section's instructions to `whole`, with addresses that continue from the end of `whole`.
void append(LabelledCode& whole, const LabelledCode& part, const ElfFile& elf, const FunctionCode& function) {
  const std::vector<std::uint32_t> spills = spill_offsets(elf, function.symbol);
  const std::size_t first = whole.instructions.size();
  for (const auto& [label, index] : part.labels) whole.labels.emplace(label, first + index);
  for (SassInstruction instruction : part.instructions) {
    instruction.control =
        decode_control(function.section->content.read<std::uint64_t>(instruction.address + 8, "an instruction"));
    instruction.is_spill = std::ranges::binary_search(spills, instruction.address);
    if (first > 0 && instruction.address == 0) instruction.label = function.symbol;
    instruction.address += static_cast<std::uint32_t>(first) * instruction_bytes;
    whole.instructions.push_back(std::move(instruction));
  }
}

}  // namespace
}  // namespace detail

std::vector<SassListing> disassemble(const Image& cubin, const DisassembleOptions& options) {
  using namespace detail;
  check_can_disassemble(cubin);
  const ElfFile elf(ByteView(cubin.name(), as_text(cubin.data())));
  const CodeMap map(elf);
  std::vector<std::vector<FunctionCode>> kernels;
  for (const std::string& symbol : chosen_symbols(cubin, options.kernels))
    kernels.push_back(map.reached_from(cubin, symbol));
  if (kernels.empty()) return {};

  const std::string program = (options.nvdisasm.empty() ? find_nvdisasm() : options.nvdisasm).string();
  auto sections = read_sass_text(run_nvdisasm(program, cubin, kernels));

  std::vector<SassListing> listings;
  for (const std::vector<FunctionCode>& functions : kernels) {
    LabelledCode code;
    for (const FunctionCode& function : functions) {
      const LabelledCode& part = sections[std::string(function.section->name)];
      if (!lists_whole_section(part, *function.section)) {
        fail_to_read(program, cubin,
                     fmt::format("it listed {} for {}, which has {}", counted(part.instructions.size(), "instruction"),
                                 function.symbol, grouped(function.section->content.size() / instruction_bytes)));
      }
      append(code, part, elf, function);
    }
    // No other kernel needs this kernel's section, and a whole library's text is large.
    sections.erase(std::string(functions.front().section->name));
    trace_waits(code);
    listings.push_back({.symbol = std::string(functions.front().symbol),
                        .arch = cubin.targets().front(),
                        .instructions = std::move(code.instructions)});
  }
  return listings;
}

}  // namespace cukload
