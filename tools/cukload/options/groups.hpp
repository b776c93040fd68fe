#pragma once

// The groups of options that verbs are made from. A verb's own go in a file of their own.

#include "options/options.hpp"
#include "options/parser.hpp"

namespace cukload::cli {

/// What a file's comment may say about its build, and about a launch.
void add_source_options(OptionParser& parser, Options& options);
void add_launch_options(OptionParser& parser, job::JobSettings& settings);

void add_compile_options(OptionParser& parser, Options& options);
[[nodiscard]] double parse_seconds(const std::string& text);
void add_timeout(OptionParser& parser, const char* help, Options& options);

/// For every verb that launches.
void add_against(OptionParser& parser, const char* help, Options& options);
void add_dry_run(OptionParser& parser, Options& options);
void add_tuned(OptionParser& parser, Options& options);
void add_trace(OptionParser& parser, Options& options);
void add_vary(OptionParser& parser, const char* help, Options& options);

void add_bench_options(OptionParser& parser, Options& options);
/// Throws `bad_option` if they make no sense together.
void check_bench_options(const Options& options);
void add_profile_options(OptionParser& parser, Options& options);
void add_startup_options(OptionParser& parser, Options& options);
void add_capture_options(OptionParser& parser, Options& options);
/// Throws `bad_option` if the options of those two make no sense together.
void check_program_options(const Options& options);
/// For every verb that launches, whose FILE may be a capture.
void add_replay_options(OptionParser& parser, Options& options);
void add_tune_options(OptionParser& parser, Options& options);
void add_run_options(OptionParser& parser, Options& options);
void add_output_options(OptionParser& parser, Options& options);
void add_inspect_options(OptionParser& parser, Options& options);

}  // namespace cukload::cli
