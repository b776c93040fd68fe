#pragma once

#include <cukload/device_info.hpp>
#include <cukload/image.hpp>

#include "check/expectation.hpp"
#include "check/tolerances.hpp"
#include "options/options.hpp"
#include "plan/plan.hpp"
#include "run/kernel_choice.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

struct GlobalSetting {
  const GlobalInfo* global = nullptr;
  Binding value{};
};

/// A buffer or global that `--print`, `--save` or `--expect` asks for.
struct Wanted {
  std::optional<std::size_t> buffer{};  ///< An index into the plan's buffers.
  const GlobalInfo* global = nullptr;   ///< Otherwise.
  Scalar global_type = Scalar::u8;      ///< What to read the global as.
  bool print = false;
  std::vector<std::filesystem::path> files{};
  std::vector<Expectation> expectations{};
};

/// One launch with everything round it, checked as far as that can be without a GPU.
struct Job {
  Image image;
  const KernelInfo* kernel = nullptr;  ///< In `image`, as the globals are.
  Plan plan{};
  std::vector<GlobalSetting> settings{};
  std::vector<Wanted> wanted{};
  Tolerances tolerances{};
  bool warm_up = false;
  std::shared_ptr<detail::StructLayouts> layouts{};
};

/// Binds the command line to the kernel. `gpu` gives the limits; without one, the target does.
/// `spent` is as for `make_plan`.
[[nodiscard]] Job make_job(const Image& image, const KernelChoice& choice, const Options& options, const Hints& hints,
                           const std::optional<DeviceInfo>& gpu, Plan* spent = nullptr);

}  // namespace cukload::cli
