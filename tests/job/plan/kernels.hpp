#pragma once

#include "job/plan/plan.hpp"

#include <initializer_list>
#include <string>
#include <string_view>

namespace cukload::test {

/// From a list such as "const f32* a, i64 n". A parameter that is a bare size has no known type: "8" is unknown,
/// "int8" is PTX's integer and "struct16" an aggregate. Names may be left out.
[[nodiscard]] KernelInfo kernel_taking(std::string_view params);

struct PlannedLaunch : job::Plan {
  job::BufferSet buffers{};
};

[[nodiscard]] PlannedLaunch plan_of(const KernelInfo& kernel, const job::LaunchSpec& typed,
                                    const job::LaunchSpec& by_file = {}, const job::LaunchHints& hints = {});

/// Both lines are words with spaces between, as on a command line.
[[nodiscard]] PlannedLaunch plan_for(const KernelInfo& kernel, std::string_view typed, std::string_view by_file = "",
                                     const job::LaunchHints& hints = {});

/// The plan as a command line: "zeros:4 2.5 4 grid 1 block 4".
[[nodiscard]] std::string line_of(const job::Plan& plan);

/// The bytes in hex, with buffer i at address (i + 1) * 0x1000.
[[nodiscard]] std::string hex_of(const job::Binding& binding);

[[nodiscard]] std::string notes_of(const job::Plan& plan);

void check_refused(std::string_view params, std::string_view typed, std::initializer_list<std::string_view> parts);

}  // namespace cukload::test
