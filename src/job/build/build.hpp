#pragma once

#include <cukload/device_info.hpp>
#include <cukload/pending_image.hpp>

#include "compile/signatures/struct_layouts.hpp"
#include "job/build/job_spec.hpp"

#include <map>
#include <memory>
#include <optional>
#include <string>

namespace cukload::job {

/// A compiled file, and what it was compiled with.
struct BuiltFile {
  KernelFile file;  ///< Of a binary, only the module that holds the kernel.
  BuildSpec spec;
  Image image;  ///< With its origin and warnings. It may be a whole fatbin.
  CompileOptions compile{};
  std::optional<DeviceInfo> gpu{};
  /// For a binary, the symbol that each launch's name for its kernel came to. No name is the empty one.
  std::map<std::string, std::string> symbols{};
  std::shared_ptr<detail::StructLayouts> layouts{};  ///< For source.
};

/// A job's file, ready to compile for one GPU.
class BuildRequest {
public:
  /// `arch` is empty without a GPU. Throws as `choose_module` does.
  BuildRequest(const JobSpec& job, const std::string& arch);

  [[nodiscard]] Input input() const { return file_.input(); }
  [[nodiscard]] const CompileOptions& options() const noexcept { return compile_; }
  /// `built` is what `compiler` made of those two.
  [[nodiscard]] BuiltFile finish(const Image& built, const Compiler& compiler,
                                 const std::optional<DeviceInfo>& gpu) const;

private:
  KernelFile file_;
  BuildSpec spec_;
  std::map<std::string, std::string> symbols_;
  CompileOptions compile_;
};

/// A compiler that runs every compile in a worker, so that a crash of NVRTC or ptxas is only an error.
[[nodiscard]] Compiler make_isolated_compiler(const CompilerOptions& options);

}  // namespace cukload::job
