#pragma once

#include "compile/link/linker.hpp"
#include "compile/nvrtc/nvrtc.hpp"
#include "compile/pch/pch_cache_entry.hpp"
#include "support/stop.hpp"

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace cukload::detail {

/// A process in which jobs run.
class Executor {
public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor(Executor&&) = delete;
  Executor& operator=(const Executor&) = delete;
  Executor& operator=(Executor&&) = delete;
  virtual ~Executor() = default;

  [[nodiscard]] virtual NvrtcRun compile(const NvrtcJob& job, const PchStep& step, const Stop& stop) = 0;
  [[nodiscard]] virtual LinkResult link(const LinkJob& job, const Stop& stop) = 0;

  /// The addresses of the process's libraries, or empty if they are randomised. A precompiled header contains
  /// addresses, so only processes with the same layout can share it.
  [[nodiscard]] virtual std::string_view layout() const noexcept { return {}; }

  /// The precompiled headers that only this process can use.
  [[nodiscard]] const std::shared_ptr<PrivatePchCache>& private_pch_cache() const noexcept {
    return private_pch_cache_;
  }

private:
  std::shared_ptr<PrivatePchCache> private_pch_cache_ = std::make_shared<PrivatePchCache>();
};

/// This process. It opens each library on first use, and any thread may use it.
class LocalExecutor final : public Executor {
public:
  explicit LocalExecutor(Toolkit toolkit) : toolkit_(std::move(toolkit)) {}

  [[nodiscard]] const Nvrtc& nvrtc() { return opened(nvrtc_); }

  [[nodiscard]] NvrtcRun compile(const NvrtcJob& job, const PchStep& step, const Stop& stop) override {
    return nvrtc().run(job, step, stop);
  }

  /// nvJitLink can't be interrupted.
  [[nodiscard]] LinkResult link(const LinkJob& job, const Stop& /*stop*/) override { return opened(linker_).run(job); }

private:
  template <class Tool>
  const Tool& opened(std::optional<Tool>& tool) {
    const std::scoped_lock lock(mutex_);
    return tool ? *tool : tool.emplace(toolkit_);
  }

  Toolkit toolkit_;
  std::mutex mutex_;
  std::optional<Nvrtc> nvrtc_;
  std::optional<Linker> linker_;
};

/// "compiling k.cu" or "linking a.cu and b.ptx", for messages.
[[nodiscard]] std::string describe_work(const NvrtcJob& job);
[[nodiscard]] std::string describe_work(const LinkJob& job);

}  // namespace cukload::detail
