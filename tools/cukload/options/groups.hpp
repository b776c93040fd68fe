#pragma once

// The groups of options that verbs are made from. A verb's own go in a file of their own.

#include "options/options.hpp"
#include "options/parser.hpp"

namespace cukload::cli {

/// What a file's comment may say about its build, and about a launch.
void add_source_options(Parser& parser, Options& options);
void add_launch_options(Parser& parser, Options& options);

void add_compile_options(Parser& parser, Options& options);
[[nodiscard]] double parse_seconds(const std::string& text);
void add_timeout(Parser& parser, const char* help, Options& options);

/// For every verb that launches.
void add_against(Parser& parser, const char* help, Options& options);
void add_dry_run(Parser& parser, Options& options);
void add_tuned(Parser& parser, Options& options);
void add_trace(Parser& parser, Options& options);

void add_bench_options(Parser& parser, Options& options);
/// Throws `bad_option` if they make no sense together.
void check_bench_options(const Options& options);
void add_profile_options(Parser& parser, Options& options);
void add_tune_options(Parser& parser, Options& options);
void add_run_options(Parser& parser, Options& options);
void add_output_options(Parser& parser, Options& options);
void add_inspect_options(Parser& parser, Options& options);

}  // namespace cukload::cli
