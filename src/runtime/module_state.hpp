#pragma once

#include <cukload/module.hpp>

#include "runtime/context.hpp"
#include "runtime/kernel_state.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace cukload::detail {

/// Everything behind a `Module`.
class ModuleState {
public:
  /// Loads the part of `image` that suits the context's GPU.
  ModuleState(std::shared_ptr<Context> context, const Image& image);
  ModuleState(const ModuleState&) = delete;
  ModuleState(ModuleState&&) = delete;
  ModuleState& operator=(const ModuleState&) = delete;
  ModuleState& operator=(ModuleState&&) = delete;
  ~ModuleState();

  /// Resolves a kernel the first time, and gives the same state after that.
  [[nodiscard]] KernelState& kernel(std::string_view name);

  [[nodiscard]] Context& context() const noexcept { return *context_; }
  [[nodiscard]] const Image& image() const noexcept { return image_; }
  [[nodiscard]] const Costs& costs() const noexcept { return costs_; }
  [[nodiscard]] CUmodule handle() const noexcept { return handle_; }

private:
  [[nodiscard]] ResolvedFunction resolve(const KernelInfo& info) const;

  std::shared_ptr<Context> context_;
  Image image_;
  Costs costs_;
  CUmodule handle_ = nullptr;

  std::mutex mutex_;
  std::map<std::string, KernelState> kernels_;  // By symbol.
};

}  // namespace cukload::detail
