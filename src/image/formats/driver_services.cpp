#include "image/formats/driver_services.hpp"

#include "image/formats/cubin_check.hpp"
#include "image/formats/nv_info.hpp"
#include "image/image_state.hpp"
#include "support/access.hpp"

namespace cukload::detail {
namespace {

void note(SystemCalls& calls, std::string_view function) {
  calls.prints = calls.prints || function == "vprintf" || function == "__assertfail";
  calls.allocates = calls.allocates || function == "malloc" || function == "free";
}

/// PTX declares each outside function with `.extern .func`.
SystemCalls declared_in(std::string_view ptx) {
  SystemCalls calls;
  for (std::size_t at = ptx.find(".extern"); at != std::string_view::npos; at = ptx.find(".extern", at + 1)) {
    constexpr std::size_t longest_declaration = 512;
    std::string_view declaration = ptx.substr(at, longest_declaration);
    declaration = declaration.substr(0, declaration.find(';'));
    while (!declaration.empty()) {
      const std::size_t end = std::min(declaration.find_first_of(" \t\r\n(),"), declaration.size());
      note(calls, declaration.substr(0, end));
      declaration.remove_prefix(std::min(end + 1, declaration.size()));
    }
  }
  return calls;
}

}  // namespace

SystemCallTable::SystemCallTable(const Image& image) {
  const std::string& bytes = Access::state(image)->bytes;
  if (image.format() == ImageFormat::ptx) {
    shared_ = declared_in(bytes);
    return;
  }
  for (const KernelInfo& kernel : image.kernels()) kernels_.emplace(kernel.symbol, SystemCalls{});
  const ElfFile elf(ByteView(image.name(), bytes));
  const std::vector<ElfSymbol> symbols = check_cubin(elf);
  for (const ElfSection& section : elf.sections()) {
    if (!section.name.starts_with(function_info_prefix)) continue;
    const auto kernel = kernels_.find(std::string(section.name.substr(function_info_prefix.size())));
    SystemCalls& calls = kernel != kernels_.end() ? kernel->second : shared_;
    for (const InfoAttribute& attribute : read_attributes(section.content)) {
      if (static_cast<InfoCode>(attribute.code) != InfoCode::externs) continue;
      for (std::uint64_t index = 0; index < attribute.value.size() / 4; ++index) {
        if (attribute.word(index) < symbols.size()) note(calls, symbols[attribute.word(index)].name);
      }
    }
  }
}

SystemCalls SystemCallTable::of(const std::string& symbol) const {
  const auto own = kernels_.find(symbol);
  if (own == kernels_.end()) return shared_;
  return {.prints = own->second.prints || shared_.prints, .allocates = own->second.allocates || shared_.allocates};
}

}  // namespace cukload::detail
