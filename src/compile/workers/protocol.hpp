#pragma once

// The messages between a parent process and its worker, over the worker's standard input:
//
//   worker: `greeting()`        parent: `WorkerSetup`      worker: its `Executor::layout`
//   and for each job,  parent: `WorkerRequest`      worker: an empty message as it begins, then `WorkerReply`

#include <cukload/error.hpp>

#include "support/toolkit/toolkit.hpp"

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace cukload::detail {

/// Identifies the build, since the parent and the worker must come from the same build.
[[nodiscard]] std::string greeting();

struct WorkerSetup {
  std::int32_t parent = 0;  ///< The process that the worker must not outlive.
  std::int32_t idle_ms = 0;
  std::string root{};
  std::string nvrtc{};
  std::vector<std::string> include_dirs{};
  std::string found_by{};

  [[nodiscard]] static WorkerSetup describe(const Toolkit& toolkit, int idle_ms);
  [[nodiscard]] Toolkit toolkit() const;

  static auto fields(auto& self) {
    return std::tie(self.parent, self.idle_ms, self.root, self.nvrtc, self.include_dirs, self.found_by);
  }
};

/// Sent with open descriptors: the working folder, then any precompiled header to use.
struct WorkerRequest {
  enum class Kind : std::uint8_t { compile, link };

  Kind kind = Kind::compile;
  std::string job{};  ///< A packed `NvrtcJob` or `LinkJob`.
  std::string create_pch_at{};

  static auto fields(auto& self) { return std::tie(self.kind, self.job, self.create_pch_at); }
};

/// An exception, packed to be sent from a worker to its parent.
struct PackedException {
  enum class Kind : std::uint8_t { none, error, compile_error, bad_alloc };

  Kind kind = Kind::none;
  ErrorCode code = ErrorCode::compiler_crashed;
  std::string message{};
  std::string log{};

  /// The exception that is being handled.
  [[nodiscard]] static PackedException current();
  void throw_if_any() const;

  static auto fields(auto& self) { return std::tie(self.kind, self.code, self.message, self.log); }
};

struct WorkerReply {
  std::string result{};  ///< A packed `NvrtcRun` or `LinkResult`.
  PackedException failure{};
  std::uint64_t resident_bytes = 0;

  static auto fields(auto& self) { return std::tie(self.result, self.failure, self.resident_bytes); }
};

}  // namespace cukload::detail
