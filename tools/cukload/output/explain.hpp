#pragma once

// What the verbs say about a build, and about a failure.

#include "job/build/kernel_choice.hpp"
#include "options/options.hpp"

#include <exception>
#include <span>
#include <string>
#include <string_view>

namespace cukload::cli {

/// "kernels/vadd.cu, compiled for sm_90, from the cache" or "vadd.ptx, ptx for compute_75".
[[nodiscard]] std::string describe_build(const job::KernelFile& file, const job::BuildSpec& spec, const Image& built,
                                         bool has_gpu);
[[nodiscard]] std::string describe_build(const job::BuiltFile& build);
/// A remark to put after `targets` if they were chosen only because there is no GPU; otherwise empty.
[[nodiscard]] std::string_view default_target_remark(std::string_view targets, const job::BuildSpec& spec,
                                                     bool has_gpu);

/// Says on standard error how `name` was compiled, unless that goes into JSON; and with --verbose, what the cache did.
void explain_origin(std::string_view name, const Origin& origin, const Options& options);
/// Calls `explain_origin`, and prints the compiler's warnings.
void explain_build(const job::BuiltFile& build, const Options& options);

/// The error of a launch, with what the user can do about it.
[[nodiscard]] std::exception_ptr explained(const Error& error, const Options& options);
/// The error, with `words` as a command to paste for each kernel.
[[nodiscard]] Error with_commands(const job::KernelChoiceNeeded& error, std::span<const std::string> words);

}  // namespace cukload::cli
