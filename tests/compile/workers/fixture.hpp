#pragma once

#include "compile/workers/dispatcher.hpp"
#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "harness/toolkit.hpp"

#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

namespace cukload::test {

using Place = detail::Dispatcher::Place;

/// A self-contained job for "k.cu".
[[nodiscard]] detail::NvrtcJob job_for(std::string code);
[[nodiscard]] detail::NvrtcJob small_job();
/// One that keeps the preprocessor busy for years, in little memory.
[[nodiscard]] detail::NvrtcJob endless_job();

[[nodiscard]] detail::NvrtcResult run(detail::Dispatcher& engine, const detail::NvrtcJob& job, Place place);
void check_same(const detail::NvrtcResult& got, const detail::NvrtcResult& expected);

/// Every child of a process, zombies included.
[[nodiscard]] std::vector<pid_t> children_of(pid_t parent);
/// This process's one child, once any that earlier tests left dying have gone.
[[nodiscard]] pid_t only_child();
[[nodiscard]] bool has_ended(pid_t process);
/// Waits until a process has used a little more processor time.
void await_work(pid_t process);

/// Waits for something that must happen. The limit only keeps a failure from hanging.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

}  // namespace cukload::test
