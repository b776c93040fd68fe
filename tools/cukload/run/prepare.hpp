#pragma once

// From a command line to a job, for every verb that launches. Nothing here prints.

#include <cukload/compile.hpp>

#include "options/file_defaults.hpp"
#include "run/job.hpp"
#include "setup/gpu_startup.hpp"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

/// A file, compiled as the command line and its own comments ask.
struct Build {
  Image image;  ///< With its origin and warnings. It may be a whole fatbin.
  std::string name{};
  std::string description{};            ///< The file, and what it was compiled for.
  std::optional<std::string> kernel{};  ///< What `-k` comes to in `image`.
  bool has_text = false;                ///< Source or PTX, which can hold a comment.
  FileDefaults defaults{};
  CompileOptions compile{};
  std::vector<std::filesystem::path> links{};
  std::optional<DeviceInfo> gpu{};
  std::shared_ptr<detail::StructLayouts> layouts{};  ///< For source.
};

/// A kernel in the code that the GPU would load. It points into the build's defaults.
struct Selection {
  Image image;
  KernelChoice choice{};
  Hints hints{};
};

struct Prepared {
  Build build;
  Job job;
};

using BuildObserver = std::function<void(const Build&)>;

/// Reads and compiles the file, chooses the kernel and binds the arguments. `on_built` is called before the last
/// two, so that the compiler's warnings can be shown even if they fail.
[[nodiscard]] Prepared prepare(const Options& options, const Compiler& compiler, const GpuStartup& startup,
                               const BuildObserver& on_built = {});

/// A file that is read and ready to compile: the halves of `build_file`, for a caller that compiles in between.
class BuildOrder {
public:
  /// `options` must outlive it.
  BuildOrder(const Options& options, const Compiler& compiler, const GpuStartup& startup);

  [[nodiscard]] Input input() const { return file_.input(); }
  [[nodiscard]] const CompileOptions& compile() const noexcept { return compile_; }
  [[nodiscard]] Build finish(const Image& built) const;

private:
  friend Build build_file(const Options& options, const Compiler& compiler, const GpuStartup& startup);

  BuildOrder(const Options& options, const Compiler& compiler);
  void aim_at(const std::string& arch, const Options& options);

  Compiler compiler_;
  InputFile file_;
  std::optional<DeviceInfo> gpu_;
  std::optional<std::string> kernel_;
  CompileOptions compile_;
};

/// The steps of `prepare` before `make_job`.
[[nodiscard]] Build build_file(const Options& options, const Compiler& compiler, const GpuStartup& startup);
[[nodiscard]] Selection select_kernel(const Build& build, const Options& options);

}  // namespace cukload::cli
