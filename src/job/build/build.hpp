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
  KernelFile file;  ///< A binary is narrowed to the module that holds the kernel.
  BuildSpec spec;
  Image image;  ///< May be a whole fatbin.
  CompileOptions compile{};
  std::optional<DeviceInfo> gpu{};
  /// For a binary, maps each launch's kernel name to its symbol. A launch that names no kernel has the empty name.
  std::map<std::string, std::string> symbols{};
  std::shared_ptr<detail::StructLayouts> layouts{};                  ///< Null unless the file is source.
  std::map<std::string, std::shared_ptr<const BuiltFile>> others{};  ///< The builds of `JobSpec::other_files`.
};

/// A job's file, ready to compile for one GPU.
class BuildRequest {
public:
  /// Every launch of `job` must be from its `file`. `arch` is empty without a GPU. Throws as `choose_module` does.
  BuildRequest(const JobSpec& job, const std::string& arch);

  [[nodiscard]] Input input() const { return file_.input(); }
  [[nodiscard]] const CompileOptions& options() const noexcept { return compile_; }
  /// `built` is the result of compiling `input()` with `options()`.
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
