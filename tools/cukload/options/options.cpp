#include "options/options.hpp"

#include "image/target.hpp"
#include "options/spelling.hpp"
#include "support/build_info.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "values/number.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <array>
#include <functional>

namespace cukload::cli {
namespace {

using detail::fail;
using Receiver = std::function<void(const std::string&)>;

/// Every option takes one value and may be repeated; `receive` gets each in turn.
void add(CLI::App& app, const std::string& name, const char* value, const char* help, const Receiver& receive) {
  const auto receive_all = [name, receive](const CLI::results_t& values) {
    try {
      for (const std::string& text : values) receive(unshielded(text));
    } catch (const Error& error) {
      fail(ErrorCode::bad_option, "{}: {}", detail::split(name, ',').back(), error.what());
    }
    return true;
  };
  app.add_option(name, CLI::callback_t(receive_all), help)->type_name(value)->take_all();
}

template <class Text>
Receiver store(Text& into) {
  return [&into](const std::string& text) { into = text; };
}

template <class List>
Receiver append(List& into) {
  return [&into](const std::string& text) { into.emplace_back(text); };
}

template <class Integer>
Receiver count_up_to(Integer& into, std::uint64_t most) {
  return [&into, most](const std::string& text) {
    const std::uint64_t count = parse_count(text);
    if (count > most) fail(ErrorCode::bad_option, "{} is more than the limit of {}", text, detail::grouped(most));
    into = static_cast<Integer>(count);
  };
}

void add_flag(CLI::App& app, const std::string& name, const char* help, bool& into) {
  app.add_flag_callback(name, [&into] { into = true; }, help);
}

void add_source_options(CLI::App& app, Options& options) {
  add(app, "-k,--kernel", "NAME", "The kernel: a plain, qualified or mangled name, or 'fill<int,7>'",
      store(options.kernel));
  add(app, "-D,--define", "NAME[=VALUE]", "Define a macro", append(options.compile.defines));
  add(app, "--std", "c++NN", "The C++ standard; by default c++17", store(options.standard));
}

void add_compile_options(CLI::App& app, Options& options) {
  CompileOptions& compile = options.compile;
  add(app, "-I,--include", "FOLDER", "Search a folder for headers", append(compile.include_dirs));
  add(app, "--arch", "TARGET", "sm_90 for a cubin, compute_90 for PTX; by default the GPU's",
      [&](const std::string& text) {
        if (text != "native") compile.targets.push_back(to_string(detail::parse_target(text)));
      });
  add_flag(app, "--lineinfo", "Keep line numbers in the code", compile.line_info);
  add_flag(app, "-G,--device-debug", "Compile for debugging", compile.debug);
  add_flag(app, "--use_fast_math", "Trade accuracy for speed", compile.fast_math);
  add(app, "--maxrregcount", "N", "Cap each thread's registers", count_up_to(compile.max_registers, 255));
  add(app, "-O", "LEVEL", "Ignored: under nvcc too, it is for host code only", [](const std::string& /*level*/) {});
  add_flag(app, "--no-cache", "Neither read nor write the cache", options.no_cache);
  add(app, "--device", "N", "The GPU to use; by default 0", count_up_to(options.device, 1 << 16));
}

void add_launch_options(CLI::App& app, Options& options) {
  Request& request = options.request;
  const auto receive = [&request](const CLI::results_t& values) {
    for (const std::string& text : values) request.arguments.push_back(unshielded(text));
    return true;
  };
  app.add_option("ARG", CLI::callback_t(receive), "[NAME=][TYPE:]VALUE, such as n=1000, x=rand:1M or weights.npy")
      ->expected(0, -1)
      ->allow_extra_args()
      ->take_all();
  add(app, "--grid", "X[,Y,Z]", "Blocks in the grid", store(request.grid));
  add(app, "--block", "X[,Y,Z]", "Threads in a block", store(request.block));
  add(app, "--shared", "BYTES", "Dynamic shared memory for each block", store(request.shared));
  add(app, "--set", "GLOBAL=VALUE", "Set a __device__ or __constant__ variable", append(options.sets));
  add(app, "--buffer", "NAME=TYPE:VALUE", "A buffer that is no parameter, for @NAME", append(request.buffers));
  add(app, "--seed", "N", "The seed of random values", store(request.seed));
  add(app, "--print", "NAME", "Show all of a buffer or global", append(options.prints));
}

void add_run_options(CLI::App& app, Options& options) {
  add(app, "--save", "NAME=FILE.npy", "Write a buffer or global to a file", append(options.saves));
  add(app, "--repeat", "N", "Launch N more times on restored inputs, to time them",
      count_up_to(options.repeat, 1'000'000));
  add(app, "--timeout", "SECONDS", "Give up on a launch that takes longer", [&](const std::string& text) {
    const double seconds = to_double(parse_as(text, Scalar::f64));
    const bool is_sensible = seconds > 0 && seconds <= 1e9;
    if (!is_sensible) fail(ErrorCode::bad_option, "{} is not a positive number of seconds", text);
    options.timeout_seconds = seconds;
  });
  add_flag(app, "--dry-run", "Do all but launch; needs no GPU", options.dry_run);
}

void add_file(CLI::App& app, Options& options) {
  add(app, "FILE", "", "CUDA source, PTX, a cubin or a fatbin; - for standard input", store(options.file));
  app.get_option("FILE")->required();
}

struct VerbEntry {
  Verb verb;
  const char* name;
  const char* help;
};

constexpr std::array verbs{
    VerbEntry{Verb::run, "run", "Launch one kernel; show its results and costs"},
    VerbEntry{Verb::inspect, "inspect", "List a file's kernels, signatures and resources"},
    VerbEntry{Verb::doctor, "doctor", "Show what was found on this machine, and what is missing"},
};

void add_options(CLI::App& app, Options& options) {
  if (options.verb == Verb::run || options.verb == Verb::inspect) {
    add_file(app, options);
    add_source_options(app, options);
    add_compile_options(app, options);
  }
  if (options.verb == Verb::run) {
    add_launch_options(app, options);
    add_run_options(app, options);
  }
  add_flag(app, "--json", "Print one JSON object", options.json);
}

std::string overview() {
  std::string text =
      fmt::format("cukload {} loads and launches CUDA kernels.\n\nUsage: cukload VERB ...\n\n", detail::version());
  for (const VerbEntry& entry : verbs) text += fmt::format("  {:<10}{}\n", entry.name, entry.help);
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

/// Parses the words, and returns the first that `app` doesn't know.
std::optional<std::string> parse(CLI::App& app, std::span<const std::string> words) {
  std::vector<std::string> reversed = respelled(words);
  std::ranges::reverse(reversed);
  app.allow_extras();
  app.parse(reversed);
  for (const std::string& word : app.remaining()) {
    if (word != "--") return unshielded(word);
  }
  return std::nullopt;
}

[[noreturn]] void refuse_word(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  if (const auto meant = detail::closest(word.substr(0, word.find('=')), names)) {
    fail(ErrorCode::bad_option, "no option '{}'; did you mean '{}'?", word, *meant);
  }
  fail(ErrorCode::bad_option, "'{0}' doesn't take '{1}'; see '{0} --help'", app.get_name(), word);
}

}  // namespace

Options parse_command_line(const std::vector<std::string>& words) {
  Options options{.words = words, .help = overview()};
  if (words.size() < 2) fail(ErrorCode::bad_option, "no verb was given\n\n{}", detail::trim(options.help));
  if (words[1] == "help" || words[1] == "--help" || words[1] == "-h") return options;

  const VerbEntry& entry = find_verb(words[1]);
  options.verb = entry.verb;
  CLI::App app(entry.help, std::string("cukload ") + entry.name);
  add_options(app, options);
  try {
    if (const auto unknown = parse(app, std::span(words).subspan(2))) refuse_word(app, *unknown);
  } catch (const CLI::CallForHelp&) {
    app.get_formatter()->column_width(32);
    return {.verb = Verb::help, .help = app.help()};
  } catch (const CLI::Error& error) {
    fail(ErrorCode::bad_option, "{}; see '{} --help'", error.what(), app.get_name());
  }
  return options;
}

void parse_comment_words(const std::vector<std::string>& words, Options& into) {
  CLI::App app;
  app.set_help_flag();
  add_source_options(app, into);
  add_launch_options(app, into);
  try {
    if (const auto unknown = parse(app, words)) {
      fail(ErrorCode::bad_option,
           "it can't hold '{}', only arguments, -k, -D, -std, --grid, --block, --shared, --set, --buffer, --seed and "
           "--print",
           *unknown);
    }
  } catch (const CLI::Error& error) {
    fail(ErrorCode::bad_option, "{}", error.what());
  }
}

}  // namespace cukload::cli
