#include "harness/command/mock_toolkit.hpp"

#include "support/text.hpp"
#include "support/toolkit/toolkit.hpp"

namespace cukload::test {

namespace fs = std::filesystem;

MockToolkit::MockToolkit() {
  const detail::Toolkit real = detail::find_toolkit({});
  fs::create_directory_symlink(real.nvrtc.parent_path(), root_ / "lib64");
  fs::create_directory_symlink(real.include_dirs.front(), root_ / "include");
  root_.write("path", detail::environment("PATH").value_or(""));
}

Words MockToolkit::environment() const {
  return {"CUDA_HOME=" + path().string(), "PATH=" + (root_ / "bin").string(), "NVCC_CCBIN"};
}

void MockToolkit::install(std::string_view name, std::string_view script) const {
  const std::string start = "#!/bin/sh\nTOOLKIT=${0%/bin/*}\nread -r PATH < \"$TOOLKIT/path\"\n";
  fs::permissions(root_.write("bin/" + std::string(name), start + std::string(script) + '\n'), fs::perms::owner_all);
}

}  // namespace cukload::test
