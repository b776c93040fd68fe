#include "runtime/load_batch.hpp"

#include <utility>

namespace cukload::detail {

LoadBatch::LoadBatch(std::shared_ptr<Context> context) : context_(std::move(context)) {}

std::shared_ptr<ModuleState> LoadBatch::load(const Image& image) {
  const PhaseTimer timer(Phase::freeze);
  // Kernels can go on while the driver assembles PTX.
  if (image.select(context_->info().arch).format() == ImageFormat::ptx) {
    closed_.reset();
  } else if (!closed_) {
    closed_.emplace(context_->launch_gate());
  }
  auto module = std::make_shared<ModuleState>(context_, image);
  if (!closed_) closed_.emplace(context_->launch_gate());
  if (!freeze_) freeze_ = timer.stop();
  module->resolve_all(*freeze_);
  return module;
}

}  // namespace cukload::detail
