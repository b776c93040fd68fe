#pragma once

#include "options/options.hpp"
#include "output/json.hpp"

namespace cukload::cli {

// A verb prints its text as it goes, or with --json adds to `document`, which the caller prints even if
// the verb throws.

void run(const Options& options, Json& document);
void compile_files(const Options& options, Json& document);
void inspect(const Options& options, Json& document);
void bench(const Options& options, Json& document);
void profile(const Options& options, Json& document);
void tune(const Options& options, Json& document);
/// Stands in for any of those.
void show_source(const Options& options, Json& document);
void manage_cache(const Options& options, Json& document);
void doctor(const Options& options, Json& document);
void completion(const Options& options, Json& document);

}  // namespace cukload::cli
