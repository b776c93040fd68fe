#pragma once

#include "compile/workers/channel.hpp"
#include "compile/workers/child.hpp"
#include "compile/workers/executor.hpp"
#include "compile/workers/protocol.hpp"

#include <cstdint>
#include <exception>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace cukload::detail {

struct WorkerLimits {
  int idle_ms = 30'000;  ///< A worker with nothing to do for this long ends.
  /// A worker that holds more memory than this after a job is not reused.
  std::uint64_t resident_bytes = std::uint64_t{512} << 20U;
};

/// A worker died, probably not because of the job, so the job should be retried on another worker.
class WorkerLost : public std::exception {
public:
  explicit WorkerLost(bool had_begun = false) noexcept : had_begun_(had_begun) {}
  [[nodiscard]] const char* what() const noexcept override { return "a worker has gone"; }
  /// Whether the worker crashed during the job, possibly because of a precompiled header.
  [[nodiscard]] bool had_begun() const noexcept { return had_begun_; }

private:
  bool had_begun_;
};

/// A handle to one worker process, for one thread at a time. The destructor kills the process. A job throws what it
/// would in this process, or `compiler_crashed`, or `WorkerLost`.
class Worker final : public Executor {
public:
  /// Starts the program, and waits for nothing. Throws `unavailable` if it can't.
  Worker(const std::filesystem::path& program, const WorkerLimits& limits);

  /// Whether the program is a worker from this build. Throws if `stop` is requested.
  [[nodiscard]] bool handshake(const Toolkit& toolkit, std::string_view work, const Stop& stop);

  [[nodiscard]] NvrtcRun compile(const NvrtcJob& job, const PchStep& step, const Stop& stop) override;
  [[nodiscard]] LinkResult link(const LinkJob& job, const Stop& stop) override;
  [[nodiscard]] std::string_view layout() const noexcept override { return layout_; }

  [[nodiscard]] bool can_take_jobs() const noexcept;

private:
  Worker(const std::filesystem::path& program, const WorkerLimits& limits, std::pair<Descriptor, Descriptor> sockets);

  template <class Result>
  Result ask(const WorkerRequest& request, int pch, std::string_view work, const Stop& stop);

  WorkerLimits limits_;
  Channel channel_;
  Child child_;
  std::string layout_;
  bool is_ready_ = false;  ///< False from a request until its reply.
  std::uint64_t resident_bytes_ = 0;
};

}  // namespace cukload::detail
