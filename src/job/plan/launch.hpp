#pragma once

#include "job/build/kernel_choice.hpp"
#include "job/plan/plan.hpp"

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace cukload::job {

struct GlobalSetting {
  const GlobalInfo* global = nullptr;
  Binding value{};
  bool is_captured = false;
};

/// One launch of a job, checked as far as that can be without a GPU.
struct Launch {
  std::shared_ptr<const BuiltFile> build;
  Image image;                            ///< The part of the build that the GPU loads.
  const KernelInfo* kernel = nullptr;     ///< Points into `image`, as each of `globals` does.
  const JobSettings* defaults = nullptr;  ///< The file's defaults for this kernel.
  Plan plan{};
  std::vector<GlobalSetting> globals{};
  bool warm_up = false;
  std::vector<std::filesystem::path> metadata_files{};  ///< The Triton metadata files that were read.
};

/// What the kernel's source, or Triton's metadata, shows of how it is meant to be launched.
[[nodiscard]] LaunchHints hints_for(const BuiltFile& build, const KernelInfo& kernel);

/// Plans a launch after those in `earlier`. `buffers` and `previous` are as for `make_plan`.
[[nodiscard]] Launch plan_launch(const std::shared_ptr<const BuiltFile>& build, const KernelChoice& choice,
                                 const LaunchSpec& spec, std::span<const Launch> earlier, BufferSet& buffers,
                                 BufferSet* previous = nullptr);

/// A parameter's value, if it is one number of a known type.
[[nodiscard]] std::optional<detail::Number> number_of(const Launch& launch, std::size_t param);

}  // namespace cukload::job
