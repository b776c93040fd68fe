#include "compiling.hpp"
#include "gpu_arch.hpp"
#include "image/image_state.hpp"
#include "input_file.hpp"
#include "output/console.hpp"
#include "runtime/launch_shape.hpp"
#include "support/access.hpp"
#include "support/text.hpp"
#include "verbs.hpp"

#include <fmt/core.h>

namespace cukload::cli {
namespace {

std::string resources(const KernelInfo& kernel) {
  std::vector<std::string> facts{kernel.arch};
  if (kernel.registers) facts.push_back(detail::counted(static_cast<unsigned>(*kernel.registers), "register"));
  facts.push_back(detail::byte_size(kernel.shared_bytes) + " shared");
  facts.push_back(detail::byte_size(kernel.local_bytes) + " local");
  if (kernel.max_threads > 0) facts.push_back(fmt::format("at most {} threads a block", kernel.max_threads));
  if (kernel.required_block.given()) facts.push_back("blocks of " + detail::to_string(kernel.required_block));
  if (kernel.required_cluster.given()) facts.push_back("clusters of " + detail::to_string(kernel.required_cluster));
  return detail::join(facts, ", ");
}

void print_kernel(const KernelInfo& kernel) {
  print("\n");
  print_heading(kernel.signature());
  print(fmt::format("  symbol {}\n  {}\n", kernel.symbol, resources(kernel)));
  if (kernel.params.empty()) return;
  std::vector<std::vector<std::string>> rows{{"offset", "size", "name", "type"}};
  for (const Parameter& param : kernel.params) {
    const std::string name = param.name.empty() ? fmt::format("arg{}", rows.size() - 1) : param.name;
    rows.push_back({std::to_string(param.offset), std::to_string(param.size), name, param.type.name});
  }
  print(table(rows));
}

void print_globals(const std::vector<GlobalInfo>& globals) {
  if (globals.empty()) return;
  std::vector<std::vector<std::string>> rows;
  rows.reserve(globals.size());
  for (const GlobalInfo& global : globals) {
    rows.push_back({global.name, fmt::format("__{}__", to_string(global.space)), detail::byte_size(global.size),
                    global.arch, global.type.name});
  }
  print("\n");
  print_heading("globals");
  print(table(rows));
}

}  // namespace

void inspect(const Options& options, Json& document) {
  const InputFile input(options.files.front(), options);
  std::string gpu;
  const Image image = [&] {
    if (input.image() != nullptr && input.links().empty()) return *input.image();
    const Compiler compiler = make_compiler(options);
    gpu = gpu_arch(compiler, options);
    return compiler.compile(input.input(), input.compile_options(gpu));
  }();
  explain_origin(input.name(), image.origin(), options);
  const std::vector<std::string>& templates = detail::Access::state(image)->templates;
  std::vector<KernelInfo> kernels = image.kernels();
  if (options.kernel) {
    const std::string symbol = image.kernel(*options.kernel).symbol;
    std::erase_if(kernels, [&](const KernelInfo& kernel) { return kernel.symbol != symbol; });
  }

  if (options.json) {
    document.set("file", image.name()).set("kind", input.kind()).set_origin(image.origin());
    document.set("targets", image.targets()).set("kernels", kernels).set("templates", templates);
    document.set("globals", image.globals()).set("warnings", image.warnings());
    return;
  }
  print_compiler_warnings(image.warnings());
  print(input.describe(image, !gpu.empty()) + '\n');
  if (kernels.empty() && templates.empty()) print("\nIt has no kernels.\n");
  for (const KernelInfo& kernel : kernels) print_kernel(kernel);
  if (options.kernel) return;
  for (const std::string& name : templates) {
    print(fmt::format("\n{0} is a template: name an instance with -k '{0}<...>'\n", name));
  }
  print_globals(image.globals());
}

}  // namespace cukload::cli
