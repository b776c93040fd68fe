#include "options/options.hpp"

#include "options/completion/answer.hpp"
#include "options/completion/scripts.hpp"
#include "options/groups.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "support/toolkit/build_info.hpp"

#include <algorithm>
#include <array>

namespace cukload::cli {
namespace {

using detail::fail;

void add_cache_action(OptionParser& parser, Options& options) {
  parser.add("ACTION", "", "show, the default; prune, to its bound; or clear", [&](const std::string& text) {
    if (text == "prune") {
      options.cache_action = CacheAction::prune;
    } else if (text == "clear") {
      options.cache_action = CacheAction::clear;
    } else if (text != "show") {
      fail(ErrorCode::bad_option, "write show, prune or clear, not '{}'", text);
    }
  });
  parser.offer("ACTION", {"show", "prune", "clear"});
}

void add_shell(OptionParser& parser, Options& options) {
  parser.add("SHELL", "", "bash, zsh or fish", store(options.shell));
  parser.require("SHELL");
  parser.offer("SHELL", shell_names());
}

constexpr const char* file_help =
    "Source, PTX, a cubin, a fatbin, an object, a library, a program or a capture; - for standard input";

struct VerbEntry {
  Verb verb;
  const char* name;
  const char* help;
};

constexpr std::array verbs{
    VerbEntry{Verb::run, "run", "Launch a kernel, or several in turn; show the results and costs"},
    VerbEntry{Verb::compile, "compile", "Write a cubin, PTX, a fatbin or LTO-IR"},
    VerbEntry{Verb::inspect, "inspect", "Show a file's kernels, resources, occupancy, PTX and SASS, with advice"},
    VerbEntry{Verb::bench, "bench", "Time a kernel, and show what bounds it"},
    VerbEntry{Verb::profile, "profile", "Read a kernel's hardware counters with Nsight Compute"},
    VerbEntry{Verb::tune, "tune", "Find a kernel's fastest correct variant"},
    VerbEntry{Verb::startup, "startup", "Run the program after --, and account for its cold start"},
    VerbEntry{Verb::capture, "capture", "Run the program after --, and save one of its launches to replay"},
    VerbEntry{Verb::cache, "cache", "Show, prune or clear the cache"},
    VerbEntry{Verb::doctor, "doctor", "Show what was found on this machine, and what is missing"},
    VerbEntry{Verb::completion, "completion", "Print the script with which a shell completes cukload's words"},
};

void add_options(OptionParser& parser, Options& options) {
  const bool launches = options.verb == Verb::run || options.verb == Verb::bench || options.verb == Verb::profile ||
                        options.verb == Verb::tune;
  if (launches || options.verb == Verb::inspect) {
    parser.add("FILE", "", file_help, append(options.files));
    // `bench --transfers` needs none.
    if (options.verb != Verb::bench) parser.require("FILE");
  }
  if (options.verb == Verb::compile) {
    parser.add_words("FILE", file_help, append(options.files));
    parser.require("FILE");
    add_output_options(parser, options);
  }
  if (options.verb == Verb::cache) add_cache_action(parser, options);
  if (options.verb == Verb::completion) add_shell(parser, options);
  if (launches || options.verb == Verb::compile || options.verb == Verb::inspect) {
    add_source_options(parser, options);
    add_compile_options(parser, options);
  }
  if (options.verb == Verb::inspect) add_inspect_options(parser, options);
  if (launches) add_launch_options(parser, options.settings);
  if (launches) add_replay_options(parser, options);
  if (options.verb == Verb::startup) add_startup_options(parser, options);
  if (options.verb == Verb::capture) add_capture_options(parser, options);
  if (options.verb == Verb::run) add_run_options(parser, options);
  if (options.verb == Verb::bench) add_bench_options(parser, options);
  if (options.verb == Verb::profile) add_profile_options(parser, options);
  if (options.verb == Verb::tune) add_tune_options(parser, options);
  if (options.verb == Verb::run || options.verb == Verb::bench || options.verb == Verb::inspect)
    parser.add_flag("--watch", "Go again whenever the file or one of its inputs is saved", options.watch);
  parser.add_flag("--json", "Print one JSON object", options.json);
}

/// Refuses what makes sense only for a single run.
void check_repeating_options(const Options& options) {
  const bool varies = options.verb != Verb::tune && !options.vary.names.empty();
  if (options.verb != Verb::tune && !varies && !options.vary.where.empty())
    fail(ErrorCode::bad_option, "--where needs --vary NAME=A,B,C");
  const auto refuse = [&](bool is_given, const char* name, bool works_with_watch = false) {
    if (is_given && (varies || (options.watch && !works_with_watch)))
      fail(ErrorCode::bad_option, "{} is for a single run; leave out {}", name, varies ? "--vary" : "--watch");
  };
  refuse(options.trace.has_value(), "--trace");
  refuse(options.show_command, "--show-command");
  refuse(options.show_source, "--show-source");
  refuse(options.bench.transfers, "--transfers");
  refuse(options.bench.save_result.has_value(), "--save-result");
  refuse(options.bench.baseline.has_value(), "--baseline", true);
  refuse(!options.settings.checks.saves.empty(), "--save", true);
  refuse(!options.settings.checks.prints.empty(), "--print", true);
}

std::string overview() {
  std::string text = fmt::format(
      "cukload {} loads and launches CUDA kernels.\n\nUsage: cukload VERB ...\n       cukload --version\n\n",
      detail::version());
  for (const VerbEntry& entry : verbs) text += fmt::format("  {:<12}{}\n", entry.name, entry.help);
  return text + "\nTry 'cukload run kernel.cu', or 'cukload VERB --help'.\n";
}

const VerbEntry& find_verb(const std::string& word) {
  std::vector<std::string> names;
  for (const VerbEntry& entry : verbs) {
    if (word == entry.name) return entry;
    names.emplace_back(entry.name);
  }
  if (const auto meant = detail::closest(word, names)) {
    fail(ErrorCode::bad_option, "no verb '{}'; did you mean '{}'?", word, *meant);
  }
  fail(ErrorCode::bad_option, "no verb '{}'; begin with one of {}", word, detail::join(names, ", "));
}

/// `typed` runs from the verb to the word at the cursor, which may be empty.
std::string complete(std::span<const std::string> typed) {
  std::vector<OptionFacts> choices;
  if (typed.size() < 2) {
    for (const VerbEntry& entry : verbs) choices.push_back({.names = {entry.name}, .help = entry.help});
    choices.push_back({.names = {"--help"}, .help = "List the verbs"});
    choices.push_back({.names = {"--version"}, .help = "Print the version"});
    return complete_name(choices, typed.empty() ? "" : typed.front());
  }
  for (const VerbEntry& entry : verbs) {
    if (typed.front() != entry.name) continue;
    Options unused{.verb = entry.verb};
    OptionParser parser(entry.name, entry.help);
    add_options(parser, unused);
    choices = parser.facts();
    std::erase_if(choices, [](const OptionFacts& option) { return option.is_hidden; });
  }
  return complete_word(choices, typed.subspan(1));
}

}  // namespace

Options parse_command_line(const std::vector<std::string>& words) {
  Options options{.words = words, .help = overview()};
  if (words.size() < 2) fail(ErrorCode::bad_option, "no verb was given\n\n{}", detail::trim(options.help));
  if (words[1] == "help" || words[1] == "--help" || words[1] == "-h") return options;
  if (words[1] == "--version") return {.help = fmt::format("cukload {}\n", detail::version())};
  if (words[1] == "--complete") return {.help = complete(std::span(words).subspan(2))};

  const VerbEntry& entry = find_verb(words[1]);
  options.verb = entry.verb;
  OptionParser parser(std::string("cukload ") + entry.name, entry.help);
  add_options(parser, options);
  const bool runs_program = entry.verb == Verb::startup || entry.verb == Verb::capture;
  const auto own_end = runs_program ? std::ranges::find(words, "--") : words.end();
  if (own_end != words.end()) options.program.command.assign(own_end + 1, words.end());
  const OptionParser::Result parsed = parser.parse({words.begin() + 2, own_end});
  if (parsed.help) return {.verb = Verb::help, .help = *parsed.help};
  if (runs_program && !parsed.unknown.value_or("").starts_with('-')) check_program_options(options);
  if (parsed.unknown) parser.refuse(*parsed.unknown);
  for (ReferenceWords& reference : options.against) reference = read_reference(reference.text);
  if (options.verb == Verb::bench) check_bench_options(options);
  check_repeating_options(options);
  if (!options.sanitizers.empty()) options.settings.build.compile.line_info = true;
  if (options.destination.output && options.files.size() > 1) {
    auto& links = options.settings.build.links;
    links.insert(links.begin(), options.files.begin() + 1, options.files.end());
    options.files.resize(1);
  }
  return options;
}

void parse_comment_words(const std::vector<std::string>& words, job::JobSettings& into) {
  Options options{.settings = into};
  OptionParser parser;
  add_source_options(parser, options);
  add_launch_options(parser, options.settings);
  if (const auto unknown = parser.parse(words).unknown) {
    fail(ErrorCode::bad_option,
         "it can't hold '{}', only arguments, -k, -D, -std, --link, --lto, --grid, --block, --shared, --cluster, "
         "--cooperative, --dependent, --priority, --carveout, --warm-up, --set, "
         "--buffer, --seed, --then, --print, --expect, --rtol and --atol",
         *unknown);
  }
  into = std::move(options.settings);
}

void parse_step_words(const std::vector<std::string>& words, job::JobSettings& into) {
  OptionParser parser;
  add_launch_options(parser, into);
  if (const auto unknown = parser.parse(words).unknown) {
    fail(ErrorCode::bad_option, "'{}' is no option of a launch; options for the compiler belong outside the quotes",
         *unknown);
  }
}

Options parse_reference_words(const std::vector<std::string>& words) {
  Options into;
  OptionParser parser;
  add_source_options(parser, into);
  add_compile_options(parser, into);
  add_launch_options(parser, into.settings);
  if (const auto unknown = parser.parse(words).unknown) parser.refuse(*unknown);
  return into;
}

}  // namespace cukload::cli
