#pragma once

#include "options/options.hpp"
#include "output/json.hpp"

#include <functional>

namespace cukload::cli {

class Session;

// A verb prints its text as it goes, or with --json adds to `document`, which the caller prints even if
// the verb throws.

void run(const Options& options, Session& session, Json& document);
void compile_files(const Options& options, Json& document);
void inspect(const Options& options, Session& session, Json& document);
void bench(const Options& options, Session& session, Json& document);
void profile(const Options& options, Json& document);
void tune(const Options& options, Json& document);
/// Stands in for any of those.
void show_source(const Options& options, Json& document);
/// These two set `ending` to how the program ended, as `waitpid` gives it.
void startup(const Options& options, Json& document, int& ending);
void capture(const Options& options, Json& document, int& ending);
void manage_cache(const Options& options, Json& document);
void doctor(const Options& options, Json& document);
void completion(const Options& options, Json& document);

/// One go of a command, as `run` or `bench` makes.
using Round = std::function<void(const Options& options, Session& session, Json& document)>;

/// Makes a round for each combination of `--vary`, and reports them together.
void vary(const Options& options, Session& session, Json& document, const Round& round);
/// Makes a round now, and again after each save. Only an error of the machine's ends it.
[[noreturn]] void watch(const Options& options, Session& session, const Round& round);

}  // namespace cukload::cli
