#pragma once

#include <cukload/error.hpp>

#include "job/build/build.hpp"

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::job {

/// A launch names no kernel, and the file has several, or only templates.
class KernelChoiceNeeded : public Error {
public:
  struct Choices {
    std::string file{};
    std::size_t count = 0;
    std::vector<std::string> names{};  ///< Of the first few kernels.
    std::vector<std::string> templates{};
  };

  explicit KernelChoiceNeeded(Choices choices);
  [[nodiscard]] const Choices& choices() const noexcept { return *choices_; }

private:
  std::shared_ptr<const Choices> choices_;  // Shared, so that copying the exception can't throw.
};

/// Narrows a linked binary to the module that holds the launches' kernels, for `gpu` unless that is empty. Returns the
/// value for `BuiltFile::symbols`.
[[nodiscard]] std::map<std::string, std::string> choose_module(KernelFile& file, std::span<const LaunchSpec> launches,
                                                               std::string_view gpu);

/// A kernel in the code that the GPU would load.
struct KernelChoice {
  Image image;
  const KernelInfo* kernel = nullptr;     ///< In `image`.
  const JobSettings* defaults = nullptr;  ///< The file's defaults for this kernel.
};

/// The kernel with that name, or the one that the file's defaults name, or else the only one.
[[nodiscard]] KernelChoice choose_kernel(const BuiltFile& build, const std::optional<std::string>& name);

}  // namespace cukload::job
