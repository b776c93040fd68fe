#include "compile/nvcc/installation.hpp"

#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <unistd.h>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> find_host_compiler(const Toolkit& toolkit) {
  const std::string named = environment("NVCC_CCBIN").value_or("gcc");
  if (!contains(named, "/")) return toolkit.program(named);
  std::error_code ignored;
  fs::path file = fs::is_directory(named, ignored) ? fs::path(named) / "gcc" : fs::path(named);
  return ::access(file.c_str(), X_OK) == 0 ? std::optional(std::move(file)) : std::nullopt;
}

}  // namespace

std::optional<Nvcc> find_nvcc(const Toolkit& toolkit) {
  const auto program = toolkit.program("nvcc");
  const auto host_compiler = program ? find_host_compiler(toolkit) : std::nullopt;
  if (!program || !host_compiler) return std::nullopt;
  // The paths must be absolute, since nvcc runs in another folder. nvcc finds its tools beside the path that started
  // it.
  std::error_code ignored;
  const fs::path resolved = fs::canonical(*program, ignored);
  return Nvcc{.program = resolved.filename() == "nvcc" ? resolved : fs::absolute(*program, ignored),
              .host_compiler = fs::absolute(*host_compiler, ignored)};
}

Nvcc require_nvcc(const Toolkit& toolkit) {
  if (auto nvcc = find_nvcc(toolkit)) return std::move(*nvcc);
  if (!toolkit.program("nvcc")) {
    fail(ErrorCode::unavailable, "no nvcc in {} or on PATH; install one, or compile with NVRTC",
         (toolkit.root / "bin").string());
  }
  fail(ErrorCode::unavailable, "nvcc needs a host compiler, and there is no {}; install g++, or name one in NVCC_CCBIN",
       environment("NVCC_CCBIN").value_or("gcc on PATH"));
}

std::string nvcc_identity(const Toolkit& toolkit) {
  const std::optional<Nvcc> nvcc = find_nvcc(toolkit);
  if (!nvcc) return "none";
  // These files come from separate packages, so each can change alone. gcc needs g++ to preprocess C++.
  const fs::path folder = nvcc->program.parent_path();
  return file_stamp(nvcc->program) + file_stamp(folder / "nvcc.profile") + file_stamp(folder / "ptxas") +
         file_stamp(folder / "../nvvm/bin/cicc") + file_stamp(nvcc->host_compiler) +
         file_stamp(nvcc->host_compiler.parent_path() / "g++");
}

}  // namespace cukload::detail
