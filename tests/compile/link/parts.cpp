#include "compile/link/parts.hpp"

#include "compile/nvrtc/nvrtc.hpp"
#include "image/formats/elf_file.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <exception>

namespace cukload::test {

using namespace detail;

LinkPart part(const std::string& name, const std::string& code, ObjectFormat form, const std::string& arch,
              bool whole) {
  static const Nvrtc nvrtc(toolkit());
  NvrtcJob job{.name = name, .code = code};
  job.options = {(form == ObjectFormat::cubin ? "-arch=sm_" : "-arch=compute_") + arch};
  if (!whole) job.options.emplace_back("-rdc=true");
  if (form == ObjectFormat::ptx) job.output = NvrtcJob::Output::ptx;
  if (form == ObjectFormat::lto_ir) {
    job.output = NvrtcJob::Output::lto_ir;
    job.options.emplace_back("-dlto");
  }
  NvrtcResult result = nvrtc.run(job);
  REQUIRE_MESSAGE(result.succeeded, result.log);
  LinkPart made = read_part(name, std::move(result.output));
  CHECK(made.format == form);
  return made;
}

LinkPart case_part(const std::string& name, ObjectFormat form, const std::string& arch) {
  return part(name, read_file(case_file(name)), form, arch);
}

LinkPart read_part(const std::string& name, std::string bytes) {
  const ObjectFormat format = read_object(name, bytes);
  return {.name = name, .format = format, .bytes = std::move(bytes)};
}

Image link(LinkJob job, const Toolkit& with) {
  if (job.target.empty()) job.target = "sm_90";
  const Descriptor printed = memory_file();
  const Descriptor saved(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0));
  ::dup2(printed.get(), STDERR_FILENO);
  LinkResult result;
  std::exception_ptr failure;
  try {
    result = Linker(with).run(job);
  } catch (...) {
    failure = std::current_exception();
  }
  ::dup2(saved.get(), STDERR_FILENO);
  const std::string text = read_from_start(printed, "stderr");
  // Nothing stops nvJitLink 12.4 from printing the first, nor 12.9 the second.
  const bool is_known = contains(text, "Undefined reference") || contains(text, "couldn't initialize arch state");
  if (with.nvrtc.extension() != ".12" || !is_known) CHECK_EQ(text, "");
  if (failure) std::rethrow_exception(failure);
  for (const std::string& warning : result.warnings) FAIL_CHECK(warning);
  return Image::text("linked", result.output);
}

bool has_symbol(const Image& cubin, const std::string& symbol) {
  const std::string bytes = bytes_of(cubin);
  const ElfFile elf(ByteView(cubin.name(), bytes));
  return std::ranges::count(elf.symbols(*elf.find(".symtab")), symbol, &ElfSymbol::name) != 0;
}

std::string bytes_of(const Image& image) {
  return {reinterpret_cast<const char*>(image.data().data()), image.data().size()};
}

}  // namespace cukload::test
