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

/// Takes all the remaining words that are no option.
CLI::Option* add_words(CLI::App& app, const char* name, const char* help, std::vector<std::string>& into) {
  const auto receive = [&into](const CLI::results_t& values) {
    for (const std::string& text : values) into.push_back(unshielded(text));
    return true;
  };
  return app.add_option(name, CLI::callback_t(receive), help)->expected(0, -1)->allow_extra_args()->take_all();
}

void add_timeout(CLI::App& app, const char* help, Options& options) {
  add(app, "--timeout", "SECONDS", help, [&](const std::string& text) {
    const double seconds = to_double(parse_as(text, Scalar::f64));
    const bool is_sensible = seconds > 0 && seconds <= 1e9;
    if (!is_sensible) fail(ErrorCode::bad_option, "{} is not a positive number of seconds", text);
    options.timeout_seconds = seconds;
  });
}

void add_target(std::string_view text, std::vector<std::string>& targets) {
  std::string target = to_string(detail::parse_target(text));
  if (std::ranges::find(targets, target) == targets.end()) targets.push_back(std::move(target));
}

CompilerChoice parse_compiler(std::string_view text) {
  if (text == "nvrtc") return CompilerChoice::nvrtc;
  if (text == "nvcc") return CompilerChoice::nvcc;
  if (text != "auto") fail(ErrorCode::bad_option, "write auto, nvrtc or nvcc, not '{}'", text);
  return CompilerChoice::automatic;
}

void add_source_options(CLI::App& app, Options& options) {
  add(app, "-k,--kernel", "NAME", "The kernel: a plain, qualified or mangled name, or 'fill<int,7>'",
      [&](const std::string& text) {
        if (options.kernel && options.verb == Verb::compile) options.earlier_kernels.push_back(*options.kernel);
        options.kernel = text;
      });
  add(app, "-D,--define", "NAME[=VALUE]", "Define a macro", append(options.compile.defines));
  add(app, "--std", "c++NN", "The C++ standard; by default c++17", store(options.standard));
  add(app, "--link", "FILE", "Link in source, PTX, a cubin, a fatbin, LTO-IR, an object or an archive",
      append(options.links));
  add_flag(app, "--lto,--dlto", "Optimise across all that is linked", options.compile.lto);
}

void add_compile_options(CLI::App& app, Options& options) {
  CompileOptions& compile = options.compile;
  add(app, "-I,--include", "FOLDER", "Search a folder for headers", append(compile.include_dirs));
  add(app, "--arch", "TARGET", "sm_90 for a cubin, compute_90 for PTX; by default the GPU's",
      [&](const std::string& text) {
        if (text == "native") return;
        for (const std::string_view target : detail::split(text, ',')) add_target(target, compile.targets);
      });
  add(app, "--gencode", "arch=A,code=C", "Targets, as nvcc spells them", [&](const std::string& text) {
    for (const std::string& target : gencode_targets(text)) add_target(target, compile.targets);
  });
  add_flag(app, "--lineinfo", "Keep line numbers in the code", compile.line_info);
  add_flag(app, "-G,--device-debug", "Compile for debugging", compile.debug);
  add_flag(app, "--use_fast_math", "Trade accuracy for speed", compile.fast_math);
  add(app, "--maxrregcount", "N", "Cap each thread's registers", count_up_to(compile.max_registers, 255));
  add(app, "-O", "LEVEL", "Ignored: under nvcc too, it is for host code only", [](const std::string& /*level*/) {});
  add(app, "--compiler", "auto|nvrtc|nvcc", "By default auto: NVRTC, but nvcc where that would fail or differ",
      [&](const std::string& text) { compile.compiler = parse_compiler(text); });
  add_flag(app, "--show-source", "Print the text that is compiled, and do nothing else", options.show_source);
  add_flag(app, "--no-cache", "Neither read nor write the cache", options.no_cache);
  add_flag(app, "-v,--verbose", "Say why the cache missed, or can't be used", options.verbose);
  add(app, "--device", "N", "The GPU to use; by default 0", count_up_to(options.device, 1 << 16));
}

void add_launch_options(CLI::App& app, Options& options) {
  Request& request = options.request;
  add_words(app, "ARG", "[NAME=][TYPE:]VALUE, such as n=1000, x=rand:1M or weights.npy", request.arguments);
  add(app, "--grid", "X[,Y,Z]", "Blocks in the grid", store(request.grid));
  add(app, "--block", "X[,Y,Z]", "Threads in a block", store(request.block));
  add(app, "--shared", "BYTES", "Dynamic shared memory for each block", store(request.shared));
  add(app, "--cluster", "X[,Y,Z]", "Blocks in a cluster", store(request.cluster));
  add_flag(app, "--cooperative", "Let the grid synchronise; by default the largest that fits", request.cooperative);
  add_flag(app, "--dependent", "Allow programmatic dependent launch", request.dependent);
  add(app, "--priority", "N", "0 is the lowest, and each negative number is higher", store(request.priority));
  add(app, "--carveout", "PERCENT", "The part of L1 to prefer as shared memory", store(request.carveout));
  add_flag(app, "--warm-up", "Pay the first launch's hidden costs first, and show them", options.warm_up);
  add(app, "--set", "GLOBAL=VALUE", "Set a __device__ or __constant__ variable", append(options.sets));
  add(app, "--buffer", "NAME=TYPE:VALUE", "A buffer that is no parameter, for @NAME", append(request.buffers));
  add(app, "--seed", "N", "The seed of random values", store(request.seed));
  add(app, "--print", "NAME", "Show all of a buffer or global", append(options.prints));
}

void add_run_options(CLI::App& app, Options& options) {
  add(app, "--save", "NAME=FILE.npy", "Write a buffer or global to a file", append(options.saves));
  add(app, "--repeat", "N", "Launch N more times on restored inputs, to time them",
      count_up_to(options.repeat, 1'000'000));
  add_timeout(app, "Give up on a launch that takes longer", options);
  add_flag(app, "--dry-run", "Do all but launch; needs no GPU", options.dry_run);
}

void add_output_options(CLI::App& app, Options& options) {
  add(app, "-o,--output", "OUT", "Link the files into one: a .cubin, .ptx, .fatbin or .ltoir", store(options.output));
  add(app, "--out-dir", "FOLDER", "Compile each file by itself, into this folder", store(options.out_dir));
  add(app, "--format", "FORMAT", "cubin, ptx, fatbin or ltoir; by default OUT's ending, or cubin",
      store(options.format));
  add_flag(app, "--dc", "Stop before linking, with relocatable code", options.relocatable);
  add(app, "--rdc", "true|false", "The same", [&](const std::string& text) {
    if (text != "true" && text != "false") fail(ErrorCode::bad_option, "write true or false, not '{}'", text);
    options.relocatable = text == "true";
  });
  add(app, "--depfile", "FILE", "List the files that were read, for make or ninja", store(options.depfile));
  add(app, "-j,--jobs", "N", "Compile this many files at once; by default one a core", count_up_to(options.jobs, 1024));
  add_timeout(app, "Give up on a compile that takes longer", options);
}

AdviceKind parse_advice_kind(std::string_view text) {
  std::string name(text);
  std::ranges::replace(name, '-', '_');
  std::vector<std::string> names;
  for (const AdviceKind kind : {AdviceKind::spills, AdviceKind::local_array, AdviceKind::double_precision,
                                AdviceKind::occupancy_cliff, AdviceKind::partial_warp}) {
    if (name == names.emplace_back(to_string(kind))) return kind;
  }
  fail(ErrorCode::bad_option, "write one of {}, not '{}'", detail::join(names, ", "), text);
}

void add_inspect_options(CLI::App& app, Options& options) {
  InspectOptions& inspect = options.inspect;
  app.get_option("--kernel")->description("Only this kernel; or else those that contain NAME, or match it as a glob");
  app.get_option("--arch")->description("The target to compile for; of a built file, the one to show");
  add_flag(app, "--ptx", "List the PTX, with its source lines", inspect.ptx);
  add_flag(app, "--sass", "List the machine code, with control codes and the instruction mix", inspect.sass);
  add_flag(app, "--full", "Show everything about every kernel, however many there are", inspect.full);
  add(app, "--block", "X[,Y,Z]", "Threads in a block, for occupancy and advice", store(options.request.block));
  add(app, "--shared", "BYTES", "Dynamic shared memory for each block, likewise", store(options.request.shared));
  add(app, "--fail-on", "KIND", "Fail on spills, local_array, double_precision, occupancy_cliff or partial_warp",
      [&](const std::string& text) {
        for (const std::string_view kind : detail::split(text, ',')) inspect.fail_on.push_back(parse_advice_kind(kind));
      });
  add(app, "--max-registers", "N", "Fail if a kernel uses more registers",
      [&](const std::string& text) { count_up_to(inspect.max_registers.emplace(), 255)(text); });
  add(app, "--diff", "OTHER", "Compare with another file, or with further options: '-DTILE=32'", store(inspect.diff));
  add(app, "--html", "FILE", "Write a page with source, PTX and SASS side by side", store(inspect.html));
  add(app, "--extract", "FOLDER", "Write each cubin and PTX that the file holds", store(inspect.extract));
}

void add_cache_action(CLI::App& app, Options& options) {
  add(app, "ACTION", "", "show, the default; prune, to its bound; or clear", [&](const std::string& text) {
    if (text == "prune") {
      options.cache_action = CacheAction::prune;
    } else if (text == "clear") {
      options.cache_action = CacheAction::clear;
    } else if (text != "show") {
      fail(ErrorCode::bad_option, "write show, prune or clear, not '{}'", text);
    }
  });
}

constexpr const char* file_help =
    "Source, PTX, a cubin, a fatbin, an object, a library or a program; - for standard input";

struct VerbEntry {
  Verb verb;
  const char* name;
  const char* help;
};

constexpr std::array verbs{
    VerbEntry{Verb::run, "run", "Launch one kernel; show its results and costs"},
    VerbEntry{Verb::compile, "compile", "Write a cubin, PTX, a fatbin or LTO-IR"},
    VerbEntry{Verb::inspect, "inspect", "Show a file's kernels, resources, occupancy, PTX and SASS, with advice"},
    VerbEntry{Verb::cache, "cache", "Show, prune or clear the cache"},
    VerbEntry{Verb::doctor, "doctor", "Show what was found on this machine, and what is missing"},
};

void add_options(CLI::App& app, Options& options) {
  if (options.verb == Verb::run || options.verb == Verb::inspect) {
    add(app, "FILE", "", file_help, append(options.files));
    app.get_option("FILE")->required();
  }
  if (options.verb == Verb::compile) {
    add_words(app, "FILE", file_help, options.files)->required();
    add_output_options(app, options);
  }
  if (options.verb == Verb::cache) add_cache_action(app, options);
  if (options.verb == Verb::run || options.verb == Verb::compile || options.verb == Verb::inspect) {
    add_source_options(app, options);
    add_compile_options(app, options);
  }
  if (options.verb == Verb::inspect) add_inspect_options(app, options);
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
  if (options.output && options.files.size() > 1) {
    options.links.insert(options.links.begin(), options.files.begin() + 1, options.files.end());
    options.files.resize(1);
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
           "it can't hold '{}', only arguments, -k, -D, -std, --link, --lto, --grid, --block, --shared, --cluster, "
           "--cooperative, --dependent, --priority, --carveout, --warm-up, --set, "
           "--buffer, --seed and --print",
           *unknown);
    }
  } catch (const CLI::Error& error) {
    fail(ErrorCode::bad_option, "{}", error.what());
  }
}

}  // namespace cukload::cli
