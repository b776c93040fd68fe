#pragma once

#include <cukload/signature.hpp>

#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

namespace cukload::detail {

/// A thread-safe cache of the names and types in recent kernel symbols. A library repeats each kernel for each target,
/// and demangling takes most of the time of listing a library.
class DemangleCache {
public:
  /// Like `apply_symbol`, for a kernel whose parameters have only offsets and sizes.
  void apply(KernelInfo& kernel);

private:
  struct DemangledKernel {
    std::string name{};
    std::vector<Parameter> params{};
  };

  [[nodiscard]] bool recall(KernelInfo& kernel);
  void remember(const KernelInfo& kernel);

  std::mutex mutex_;
  std::unordered_map<std::string, DemangledKernel> entries_;
  std::size_t bytes_ = 0;
};

}  // namespace cukload::detail
