#include "options/torch_options.hpp"

#include "job/reference/python/python_process.hpp"
#include "source/macro_name.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::cli {
namespace {

/// Prints PyTorch's folder and that of Python's headers, each after a NUL.
constexpr std::string_view torch_locator = R"(
import importlib.util, os, sysconfig
torch = importlib.util.find_spec("torch")
if torch and torch.origin:
    for folder in os.path.dirname(torch.origin), sysconfig.get_path("include", scheme="posix_prefix"):
        os.write(1, b"\0" + os.fsencode(folder))
)";

constexpr std::array torch_macros{"TORCH_EXTENSION_NAME=extension",   "TORCH_API_INCLUDE_EXTENSION_H",
                                  "__CUDA_NO_HALF_OPERATORS__",       "__CUDA_NO_HALF_CONVERSIONS__",
                                  "__CUDA_NO_BFLOAT16_CONVERSIONS__", "__CUDA_NO_HALF2_OPERATORS__"};

}  // namespace

void add_torch_options(CompileOptions& compile) {
  const detail::Command command = job::python_command(torch_locator, {});
  const detail::ProcessResult located = detail::run_process(command);
  const std::vector<std::string_view> folders = detail::split(located.out, '\0');
  if (folders.size() != 3) {
    detail::fail(ErrorCode::unavailable, "--torch: {} has no PyTorch; activate the environment that has it{}{}",
                 command.words.front(), located.err.empty() ? "" : "\n", detail::trim(located.err));
  }
  const std::filesystem::path include = std::filesystem::path(folders[1]) / "include";
  for (const std::filesystem::path& folder :
       {include, include / "torch/csrc/api/include", std::filesystem::path(folders[2])})
    compile.flags.push_back("-isystem=" + folder.string());
  compile.flags.emplace_back("--expt-relaxed-constexpr");
  for (const char* macro : torch_macros) {
    if (std::ranges::count(compile.defines, detail::macro_name(macro), detail::macro_name) == 0)
      compile.defines.emplace_back(macro);
  }
}

}  // namespace cukload::cli
