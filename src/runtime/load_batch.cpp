#include "runtime/load_batch.hpp"

#include <utility>

namespace cukload::detail {

LoadBatch::LoadBatch(std::shared_ptr<Context> context)
    : context_(std::move(context)), closed_(context_->launch_gate()) {}

std::shared_ptr<ModuleState> LoadBatch::load(const Image& image) {
  const PhaseTimer timer(Phase::freeze);
  auto module = std::make_shared<ModuleState>(context_, image);
  if (!freeze_) freeze_ = timer.stop();
  module->resolve_all(*freeze_);
  return module;
}

}  // namespace cukload::detail
