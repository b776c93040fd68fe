#include "image/formats/cubin_check.hpp"
#include "image/formats/cubin_spills.hpp"
#include "image/formats/elf_file.hpp"
#include "image/formats/nv_info.hpp"
#include "image/formats/readers.hpp"
#include "image/names/demangle_cache.hpp"
#include "image/names/symbol.hpp"
#include "image/target.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <unordered_map>

namespace cukload::detail {
namespace {

/// The bit of a symbol's `st_other` that marks a `__managed__` variable.
constexpr unsigned managed_mark = 0x04;

/// From sm_90 on, a linked kernel's shared section begins with memory that the system reserves.
constexpr std::uint64_t reserved_shared_bytes = 1024;

bool is_arch_specific(const ElfFile& elf, bool old_abi) {
  if ((elf.header().e_flags & (old_abi ? 0x800U : 0x8U)) != 0) return true;
  // CUDA 13 moved the mark from the header's flags to an attribute.
  constexpr std::uint8_t accelerator_target = 9;
  const ElfSection* compat = elf.find(".nv.compat");
  return compat != nullptr && std::ranges::any_of(read_attributes(compat->content), [](const InfoAttribute& attribute) {
           return attribute.code == accelerator_target && attribute.value.bytes().starts_with('\1');
         });
}

Target read_target(const ElfFile& elf) {
  // ABI version 8 came with sm_100, and CUDA 13 uses it for every GPU.
  const bool old_abi = elf.header().e_ident[EI_ABIVERSION] < 8;
  const std::uint32_t flags = elf.header().e_flags;
  Target target{.number = static_cast<int>((old_abi ? flags : flags >> 8U) & 0xFFU)};
  if (target.number < 10) {
    elf.file().damaged(offsetof(Elf64_Ehdr, e_flags), "the ELF header names no GPU architecture");
  }
  // Only the note that records the compiler's options distinguishes family-specific code from plain code.
  const ElfSection* tools = elf.find(".note.nv.tkinfo");
  if (is_arch_specific(elf, old_abi)) {
    target.variant = Target::Variant::specific;
  } else if (tools != nullptr && contains(tools->content.bytes(), fmt::format("-arch sm_{}f", target.number))) {
    target.variant = Target::Variant::family;
  }
  return target;
}

/// What `.nv.info` says about one function.
struct FunctionResources {
  std::optional<int> registers{};
  std::size_t stack_bytes = 0;
  bool stack_is_known = true;
};

int read_count(const InfoAttribute& attribute, std::uint64_t index) {
  const std::uint32_t count = attribute.word(index);
  if (count > std::numeric_limits<int>::max()) attribute.value.damaged(4 * index, "an attribute's count is negative");
  return static_cast<int>(count);
}

Dim3 read_extents(const InfoAttribute& attribute) {
  return {read_count(attribute, 0), read_count(attribute, 1), read_count(attribute, 2)};
}

/// The resources of each function, keyed by symbol number.
std::unordered_map<std::size_t, FunctionResources> read_resources(const ElfFile& elf) {
  std::unordered_map<std::size_t, FunctionResources> resources;
  const ElfSection* info = elf.find(".nv.info");
  if (info == nullptr) return resources;
  for (const InfoAttribute& attribute : read_attributes(info->content)) {
    const auto code = static_cast<InfoCode>(attribute.code);
    if (code == InfoCode::registers) resources[attribute.word(0)].registers = read_count(attribute, 1);
    if (code != InfoCode::frame_size && code != InfoCode::stack_size) continue;
    // The stack includes the frames of callees. Recursion leaves it unknown, and then only the function's own frame is
    // counted.
    constexpr std::uint32_t unknown = 0xFFFFFFFF;
    FunctionResources& function = resources[attribute.word(0)];
    if (attribute.word(1) == unknown) {
      function.stack_is_known = false;
    } else {
      function.stack_bytes = std::max<std::size_t>(function.stack_bytes, attribute.word(1));
    }
  }
  return resources;
}

std::vector<Parameter> read_parameters(const ByteView& info, const std::vector<InfoAttribute>& attributes) {
  std::vector<const InfoAttribute*> records;
  std::size_t total = 0;
  for (const InfoAttribute& attribute : attributes) {
    const auto code = static_cast<InfoCode>(attribute.code);
    if (code == InfoCode::parameter || code == InfoCode::wide_parameter) records.push_back(&attribute);
    if (code == InfoCode::parameter_bytes) total = attribute.value.read<std::uint16_t>(0, "the parameters' size");
  }

  std::vector<Parameter> params(records.size());
  for (const InfoAttribute* record : records) {
    const std::size_t ordinal = record->word(1) & 0xFFFFU;
    if (ordinal >= params.size()) {
      record->value.damaged(4, fmt::format("a kernel has parameter {} of {}", ordinal, params.size()));
    }
    const bool wide = static_cast<InfoCode>(record->code) == InfoCode::wide_parameter;
    params[ordinal].offset = record->word(1) >> 16U;
    params[ordinal].size = wide ? record->word(2) & 0xFFFFU : record->word(2) >> 18U;
  }

  // The driver copies each argument by these numbers.
  std::size_t end = 0;
  for (const Parameter& param : params) {
    if (param.offset < end) info.damaged(0, "a kernel's parameters overlap");
    end = param.offset + param.size;
  }
  if (end > total || (params.empty() && total != 0)) {
    info.damaged(0, fmt::format("a kernel's parameters end at byte {}, but their size is given as {}", end, total));
  }
  return params;
}

/// What the sections that are named after one function hold.
struct FunctionSections {
  const ElfSection* info = nullptr;
  std::size_t local_bytes = 0;
  std::size_t shared_bytes = 0;
  std::size_t constant_bytes = 0;
};

/// Groups the sections named `.nv.KIND.SYMBOL` by their symbol.
std::unordered_map<std::string_view, FunctionSections> read_function_sections(const ElfFile& elf) {
  constexpr std::string_view prefix = ".nv.";
  std::unordered_map<std::string_view, FunctionSections> functions;
  for (const ElfSection& section : elf.sections()) {
    const std::size_t dot = section.name.find('.', prefix.size());
    if (!section.name.starts_with(prefix) || dot == std::string_view::npos) continue;
    const std::string_view kind = section.name.substr(prefix.size(), dot - prefix.size());
    const std::string_view symbol = section.name.substr(dot + 1);
    if (kind == "info") functions[symbol].info = &section;
    if (kind == "local") functions[symbol].local_bytes = section.header.sh_size;
    if (kind == "shared") functions[symbol].shared_bytes = section.header.sh_size;
    if (kind.starts_with("constant")) functions[symbol].constant_bytes += section.header.sh_size;
  }
  return functions;
}

void read_launch_attributes(KernelInfo& kernel, const std::vector<InfoAttribute>& attributes) {
  for (const InfoAttribute& attribute : attributes) {
    switch (static_cast<InfoCode>(attribute.code)) {
      case InfoCode::max_threads: kernel.max_threads = thread_count(read_extents(attribute)); break;
      case InfoCode::required_block: kernel.required_block = read_extents(attribute); break;
      case InfoCode::required_cluster: kernel.required_cluster = read_extents(attribute); break;
      case InfoCode::max_cluster_blocks: kernel.max_cluster_blocks = read_count(attribute, 0); break;
      case InfoCode::barriers: kernel.barriers = attribute.value.read<std::uint8_t>(0, "a count of barriers"); break;
      case InfoCode::explicit_cluster: kernel.needs_cluster = true; break;
      case InfoCode::blocks_are_clusters: kernel.grid_counts_clusters = true; break;
      default: break;
    }
  }
  reconcile_cluster_flags(kernel);
}

class CubinReader {
public:
  CubinReader(const ByteView& file, DemangleCache* cache)
      : elf_(file),
        symbols_(check_cubin(elf_)),
        target_(read_target(elf_)),
        resources_(read_resources(elf_)),
        unclaimed_(read_function_sections(elf_)),
        cache_(cache) {}

  ImageState read() {
    ImageState image{.format = ImageFormat::cubin, .targets = {to_string(target_)}};
    for (std::size_t index = 0; index < symbols_.size(); ++index) {
      const ElfSymbol& symbol = symbols_[index];
      if (symbol.section == nullptr || is_device_runtime(symbol.name)) continue;
      if (symbol.is_kernel()) image.kernels.push_back(read_kernel(index));
      if (ELF64_ST_TYPE(symbol.entry.st_info) != STT_OBJECT) continue;
      if (auto global = read_global(symbol)) image.globals.push_back(std::move(*global));
      if (symbol.name.starts_with("_ZZ") && symbol.section->name.starts_with(".nv.global"))
        image.local_statics.emplace_back(symbol.name);
    }
    return image;
  }

private:
  /// Takes a kernel's sections out of the map, so that a file that repeats a symbol can't make the reader parse them
  /// repeatedly.
  FunctionSections claim(std::string_view kernel) {
    const auto node = unclaimed_.extract(kernel);
    return node ? node.mapped() : FunctionSections{};
  }

  [[nodiscard]] bool is_linked() const noexcept { return elf_.header().e_type == ET_EXEC; }

  std::optional<Spills> count_spills(std::size_t index, std::size_t local_bytes) {
    const bool has_no_stack = local_bytes == 0 && resources_[index].stack_is_known && is_linked();
    if (has_no_stack) return Spills{};
    if (!spills_) spills_.emplace(elf_, symbols_, target_.number);
    return spills_->of(static_cast<std::uint32_t>(index));
  }

  [[nodiscard]] std::string checked_name(const ElfSymbol& symbol) const {
    if (symbol.name.empty() || !std::ranges::all_of(symbol.name, [](char c) { return c > ' ' && c < '\x7F'; })) {
      elf_.damaged(*symbol.section, "holds a symbol whose name is not printable");
    }
    return std::string(symbol.name);
  }

  KernelInfo read_kernel(std::size_t index) {
    const ElfSymbol& symbol = symbols_[index];
    KernelInfo kernel{.symbol = checked_name(symbol), .arch = to_string(target_)};
    const FunctionSections own = claim(symbol.name);
    if (own.info == nullptr)
      elf_.damaged(*symbol.section, fmt::format("holds {}, which has no attributes", kernel.symbol));

    // Older cubins keep the counts of barriers and registers in the header of the code's section.
    const Elf64_Shdr& code = symbol.section->header;
    kernel.barriers = static_cast<int>((code.sh_flags >> 20U) & 0x1FU);
    const std::vector<InfoAttribute> attributes = read_attributes(own.info->content);
    kernel.params = read_parameters(own.info->content, attributes);
    read_launch_attributes(kernel, attributes);

    const FunctionResources& resources = resources_[index];
    kernel.registers = resources.registers.value_or(static_cast<int>(code.sh_info >> 24U));
    kernel.local_bytes = resources.stack_bytes + own.local_bytes;
    kernel.constant_bytes = own.constant_bytes;
    kernel.shared_bytes = own.shared_bytes;
    if (is_linked() && target_.number >= 90 && kernel.shared_bytes >= reserved_shared_bytes) {
      kernel.shared_bytes -= reserved_shared_bytes;
    }
    kernel.spills = count_spills(index, kernel.local_bytes);
    if (cache_ != nullptr) {
      cache_->apply(kernel);
    } else {
      apply_symbol(kernel);
    }
    return kernel;
  }

  [[nodiscard]] std::optional<GlobalInfo> read_global(const ElfSymbol& symbol) const {
    // The program's variables are in constant bank 3. The other banks hold parameters, literals and addresses.
    const bool constant = symbol.section->name == ".nv.constant3";
    if (symbol.name.empty() || !(constant || symbol.section->name.starts_with(".nv.global"))) return std::nullopt;
    GlobalInfo global{.symbol = checked_name(symbol), .arch = to_string(target_), .size = symbol.entry.st_size};
    if (constant) global.space = MemorySpace::constant;
    if ((symbol.entry.st_other & managed_mark) != 0) global.space = MemorySpace::managed;
    return name_global(std::move(global));
  }

  ElfFile elf_;
  std::vector<ElfSymbol> symbols_;
  Target target_;
  std::unordered_map<std::size_t, FunctionResources> resources_;
  std::unordered_map<std::string_view, FunctionSections> unclaimed_;
  std::optional<SpillCounter> spills_;  ///< Made for the first kernel that has a stack.
  DemangleCache* cache_;
};

}  // namespace

bool is_relocatable_cubin(std::string_view bytes) {
  if (!bytes.starts_with(elf_magic) || bytes.size() < sizeof(Elf64_Ehdr)) return false;
  const auto header = ByteView({}, bytes).read<Elf64_Ehdr>(0, "the ELF header");
  return header.e_machine == EM_CUDA && header.e_type == ET_REL;
}

std::string cubin_target(const ElfFile& elf) { return to_string(read_target(elf)); }

ImageState read_cubin(std::string_view name, std::string_view bytes) {
  if (is_relocatable_cubin(bytes)) {
    fail(ErrorCode::bad_image,
         "{} is relocatable device code (so its ELF header says at offset {}), and must be linked first: add the flag "
         "-dlink, or "
         "run `nvcc -dlink -cubin` on it, or build it without -rdc",
         name, offsetof(Elf64_Ehdr, e_type));
  }
  return read_cubin_contents(name, bytes);
}

ImageState read_cubin_contents(std::string_view name, std::string_view bytes, DemangleCache* cache) {
  const ByteView file(name, bytes);
  const Elf64_Ehdr header = read_elf_header(file);
  if (header.e_machine != EM_CUDA) {
    fail(ErrorCode::bad_image,
         "{} is a host program, library or object, not GPU code: at offset {} its ELF header names machine {}, "
         "and a cubin's names {}. Build a cubin with `nvcc -cubin`",
         name, offsetof(Elf64_Ehdr, e_machine), header.e_machine, EM_CUDA);
  }
  if (header.e_type != ET_EXEC && header.e_type != ET_REL) {
    file.damaged(offsetof(Elf64_Ehdr, e_type), fmt::format("the ELF header has the file type {}", header.e_type));
  }
  return CubinReader(file, cache).read();
}

}  // namespace cukload::detail
