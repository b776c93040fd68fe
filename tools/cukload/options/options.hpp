#pragma once

#include <cukload/advice.hpp>
#include <cukload/compile.hpp>

#include "options/bench_options.hpp"
#include "options/profile_options.hpp"
#include "options/tune_options.hpp"
#include "plan/plan.hpp"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

enum class Verb : std::uint8_t { help, run, compile, inspect, bench, profile, tune, cache, doctor, completion };
enum class CacheAction : std::uint8_t { show, prune, clear };

/// What only `inspect` takes.
struct InspectOptions {
  bool ptx = false;
  bool sass = false;
  bool full = false;
  std::vector<AdviceKind> fail_on{};
  std::optional<int> max_registers{};
  std::optional<std::filesystem::path> extract{};
  std::optional<std::filesystem::path> html{};
  std::optional<std::string> diff{};  ///< Another file, or further options for the same one.
};

/// What a command line says. A file's `// cukload:` comment fills in a part of one too.
struct Options {
  Verb verb = Verb::help;
  std::vector<std::string> words{};  ///< The command line itself, from the program's name on.
  std::string help{};                ///< The text for `Verb::help`: help, the version, or what completes a word.
  bool json = false;
  bool verbose = false;
  /// The files to work on, each by itself. Only `compile --out-dir` has more than one.
  std::vector<std::string> files{};

  CompileOptions compile{.compiler = CompilerChoice::automatic};
  std::optional<std::string> standard{};
  std::vector<std::filesystem::path> links{};
  std::vector<std::filesystem::path> options_files{};  ///< Those that `--options-file` has read.
  bool no_cache = false;
  bool show_source = false;

  std::optional<std::filesystem::path> output{};
  std::optional<std::filesystem::path> out_dir{};
  std::optional<std::filesystem::path> depfile{};
  std::optional<std::string> format{};
  bool relocatable = false;
  int jobs = 0;
  CacheAction cache_action = CacheAction::show;
  std::string shell{};
  InspectOptions inspect{};
  BenchOptions bench{};
  ProfileOptions profile{};
  TuneOptions tune{};

  std::optional<std::string> kernel{};
  std::vector<std::string> earlier_kernels{};  ///< Only `compile` heeds a `-k` before the last.
  Request request{};
  std::vector<std::string> sets{};  ///< Each `GLOBAL=VALUE`.
  int device = 0;
  std::uint64_t repeat = 0;
  std::optional<double> timeout_seconds{};
  bool warm_up = false;
  bool dry_run = false;
  bool no_guards = false;
  bool show_command = false;
  bool tuned = false;
  std::optional<std::filesystem::path> trace{};

  std::vector<std::string> prints{};
  std::vector<std::string> saves{};    ///< Each `NAME=FILE`.
  std::vector<std::string> expects{};  ///< Each `NAME=VALUE`.
  std::vector<std::string> rtols{};    ///< Each `[NAME=]X`.
  std::vector<std::string> atols{};    ///< Each `[NAME=]X`.
  std::vector<std::string> against{};  ///< Each `[FILE:]KERNEL [WORD...]`.
};

/// Throws `bad_option`. `words` begins with the program's name.
[[nodiscard]] Options parse_command_line(const std::vector<std::string>& words);

/// Adds the words of a file's comment, which may only describe a build and a launch. Throws `bad_option` for the rest.
void parse_comment_words(const std::vector<std::string>& words, Options& into);

/// Adds the words that follow a kernel's name in `--against`: those of a comment, and any for the compiler.
void parse_reference_words(const std::vector<std::string>& words, Options& into);

}  // namespace cukload::cli
