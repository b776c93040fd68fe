#pragma once

// The groups of options that verbs are made from. A verb's own go in a file of their own.

#include "options/options.hpp"
#include "options/parser.hpp"

namespace cukload::cli {

/// What a file's comment may say about its build, and about a launch.
void add_source_options(Parser& parser, Options& options);
void add_launch_options(Parser& parser, Options& options);

void add_compile_options(Parser& parser, Options& options);
void add_timeout(Parser& parser, const char* help, Options& options);

void add_run_options(Parser& parser, Options& options);
void add_output_options(Parser& parser, Options& options);
void add_inspect_options(Parser& parser, Options& options);

}  // namespace cukload::cli
