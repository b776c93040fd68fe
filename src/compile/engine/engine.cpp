#include "compile/engine/engine.hpp"

#include <mutex>
#include <optional>
#include <utility>

namespace cukload::detail {

struct Engine::Parts {
  Toolkit toolkit;
  std::mutex mutex{};
  std::optional<Nvrtc> nvrtc{};
  std::optional<Linker> linker{};

  template <class Tool>
  const Tool& opened(std::optional<Tool>& tool) {
    const std::scoped_lock lock(mutex);
    return tool ? *tool : tool.emplace(toolkit);
  }
};

Engine::Engine(Toolkit toolkit, const CompilerOptions& /*options*/, Cache* /*cache*/)
    : parts_(new Parts{.toolkit = std::move(toolkit)}) {}

Engine::~Engine() = default;

const Nvrtc& Engine::nvrtc() { return parts_->opened(parts_->nvrtc); }

NvrtcResult Engine::run(const NvrtcJob& job, Place /*place*/, const Stop& stop) {
  stop.check("compiling " + job.name);
  return nvrtc().run(job);
}

LinkResult Engine::run(const LinkJob& job, Place /*place*/, const Stop& stop) {
  stop.check("linking");
  return parts_->opened(parts_->linker).run(job);
}

void Engine::share_precompiled_headers() {}

}  // namespace cukload::detail
