#pragma once

#include <cukload/advice.hpp>
#include <cukload/compile.hpp>
#include <cukload/variant.hpp>

#include "job/run/execution.hpp"
#include "options/bench_options.hpp"
#include "options/profile_options.hpp"
#include "options/program_options.hpp"
#include "options/reference_words.hpp"
#include "options/tune_options.hpp"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

enum class Verb : std::uint8_t {
  help,
  run,
  compile,
  inspect,
  bench,
  profile,
  tune,
  startup,
  capture,
  cache,
  doctor,
  completion
};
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

/// What only `compile` takes.
struct DestinationOptions {
  std::optional<std::filesystem::path> output{};
  std::optional<std::filesystem::path> out_dir{};
  std::optional<std::filesystem::path> depfile{};
  std::optional<std::string> format{};
  bool relocatable = false;
};

/// For `run`, `bench` and `tune`.
struct VaryOptions {
  std::vector<std::string> names{};  ///< Each `NAME=A,B,C`.
  std::vector<std::string> where{};
};

/// A parsed command line. The engine never sees it: a verb hands on `settings`, `run` and the like.
struct Options {
  Verb verb = Verb::help;
  /// As typed, from the program's name on, for commands that are to be pasted or run again.
  std::vector<std::string> words{};
  std::string help{};  ///< The text for `Verb::help`: help, the version, or what completes a word.
  bool json = false;
  bool verbose = false;

  /// The files to work on, each by itself. Only `compile --out-dir` has more than one.
  std::vector<std::string> files{};
  job::JobSettings settings{};
  std::vector<std::string> earlier_kernels{};  ///< Each `-k` before the last. Only `compile` uses them.
  std::vector<ReferenceWords> against{};
  std::optional<std::string> with_file{};  ///< Holds the kernel that takes a captured one's place.
  std::vector<job::TypeSpec> types{};
  std::vector<std::filesystem::path> options_files{};  ///< The files that `--options-file` read.

  std::optional<int> device{};
  int jobs = 0;
  bool no_cache = false;
  std::vector<std::filesystem::path> system_include_dirs{};
  bool embeds_toolkit_headers = false;
  bool dry_run = false;
  bool tuned = false;
  bool show_source = false;
  bool show_command = false;
  std::optional<std::filesystem::path> trace{};
  bool watch = false;
  std::vector<std::string> sanitizers{};  ///< compute-sanitizer's names for its tools.
  VaryOptions vary{};
  std::optional<Variant> variant{};  ///< The combination of `vary` that `run` or `bench` is at.

  job::RunOptions run{};
  DestinationOptions destination{};
  InspectOptions inspect{};
  BenchOptions bench{};
  ProfileOptions profile{};
  TuneOptions tune{};
  ProgramOptions program{};
  CacheAction cache_action = CacheAction::show;
  std::string shell{};
};

/// Throws `bad_option`. `words` begins with the program's name.
[[nodiscard]] Options parse_command_line(const std::vector<std::string>& words);

/// Adds the words of a file's comment, which may only describe a build and a launch. Throws `bad_option` for the rest.
void parse_comment_words(const std::vector<std::string>& words, job::JobSettings& into);

/// Adds the words that follow a kernel's name in `--then`, which may only describe a launch.
void parse_step_words(const std::vector<std::string>& words, job::JobSettings& into);

/// Parses the words that follow a kernel's name in `--against`: those of a comment, and any for the compiler.
[[nodiscard]] Options parse_reference_words(const std::vector<std::string>& words);

}  // namespace cukload::cli
