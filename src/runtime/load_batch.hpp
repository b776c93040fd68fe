#pragma once

#include "runtime/module_state.hpp"

#include <memory>

namespace cukload::detail {

/// Loads modules and resolves their kernels in one freeze of the context's streams. Launches wait while it lives, so
/// make the images beforehand.
class LoadBatch {
public:
  explicit LoadBatch(std::shared_ptr<Context> context);

  /// The first load waits for the kernels that are running. Every module gets that time as its `freeze`.
  [[nodiscard]] std::shared_ptr<ModuleState> load(const Image& image);

private:
  std::shared_ptr<Context> context_;
  std::optional<LaunchGate::Closed> closed_;
  std::optional<Cost> freeze_;
};

}  // namespace cukload::detail
