#include "support/toolkit/toolkit.hpp"

#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "harness/variable.hpp"

namespace cukload::detail {
namespace {

using test::Scratch;
using test::Variable;
using Paths = std::vector<std::filesystem::path>;

void write_toolkit(const Scratch& folder, const std::string& libraries, const std::string& headers) {
  for (const char* name : {"/libnvrtc.so.12", "/libnvJitLink.so.12"}) folder.write(libraries + name, "");
  for (const char* name : {"/cuda_fp16.h", "/cub/version.cuh"}) folder.write(headers + name, "");
}

TEST_CASE("a toolkit that is named is the only one tried") {
  const Scratch folder;
  test::check_error(ErrorCode::unavailable, {"no NVRTC", folder.path().native()},
                    [&] { (void)find_toolkit(folder.path()); });
  folder.write("lib/libnvrtc.so.12", "");
  folder.write("include/cuda_fp16.h", "");
  const Toolkit toolkit = find_toolkit(folder.path());
  CHECK(toolkit.nvrtc == folder / "lib/libnvrtc.so.12");
  CHECK(toolkit.include_dirs == Paths{folder / "include"});
}

TEST_CASE("the wheels of CUDA 12 are one toolkit, and give way to those of 13") {
  const Scratch venv;
  const std::string wheels = "lib/python3.11/site-packages/nvidia/";
  for (const char* file : {"cuda_nvrtc/lib/libnvrtc.so.12", "nvjitlink/lib/libnvJitLink.so.12",
                           "cuda_runtime/include/cuda_fp16.h", "cuda_cccl/include/cub/version.cuh"}) {
    venv.write(wheels + file, "");
  }
  const Toolkit twelve = find_toolkit(venv.path());
  CHECK(twelve.nvrtc == venv / wheels / "cuda_nvrtc/lib/libnvrtc.so.12");
  CHECK(twelve.library("nvJitLink") == venv / wheels / "nvjitlink/lib/libnvJitLink.so.12");
  CHECK(twelve.include_dirs == Paths{venv / wheels / "cuda_runtime/include", venv / wheels / "cuda_cccl/include"});

  venv.write(wheels + "cu13/lib/libnvrtc.so.13", "");
  const Toolkit thirteen = find_toolkit(venv.path());
  CHECK(thirteen.root == venv / wheels / "cu13");
  CHECK_FALSE(thirteen.library("nvJitLink").has_value());
}

TEST_CASE("an activated environment is taken only if its toolkit is whole and new enough") {
  const Scratch conda;
  const Scratch venv;
  const Variable home("CUDA_HOME", nullptr);
  const Variable conda_prefix("CONDA_PREFIX", conda.path().c_str());
  const Variable virtual_env("VIRTUAL_ENV", venv.path().c_str());
  const auto found_by = [] { return find_toolkit({}).found_by; };

  write_toolkit(conda, "lib", "targets/x86_64-linux/include");
  write_toolkit(conda, "lib", "targets/sbsa-linux/include");
  CHECK_EQ(found_by(), "CONDA_PREFIX");
  const std::string wheels = "lib/python3.12/site-packages/nvidia/cu13/";
  venv.write(wheels + "lib/libnvrtc.so.12", "");
  CHECK_EQ(found_by(), "CONDA_PREFIX");
  write_toolkit(venv, wheels + "lib", wheels + "include");
  CHECK_EQ(found_by(), "VIRTUAL_ENV");
  venv.write(wheels + "lib/libnvrtc-builtins.so.12.1", "");
  CHECK_EQ(found_by(), "CONDA_PREFIX");
  home.set(venv.path().c_str());
  CHECK_EQ(found_by(), "CUDA_HOME");
}

}  // namespace
}  // namespace cukload::detail
