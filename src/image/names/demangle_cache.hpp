#pragma once

#include <cukload/signature.hpp>

#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

namespace cukload::detail {

/// Remembers what recent symbols meant. A library has each kernel once for each target, and demangling is most of
/// the time that listing one takes. Any thread may use it.
class DemangleCache {
public:
  /// As `apply_symbol`, for a kernel whose parameters have only offsets and sizes.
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
