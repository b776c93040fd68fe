#include "compile/choice_names.hpp"
#include "compile/flags/flag_lists.hpp"
#include "compile/flags/settings.hpp"
#include "compile/nvrtc/nvrtc.hpp"
#include "image/target.hpp"
#include "options/groups.hpp"
#include "options/nvcc_flags.hpp"
#include "options/torch_options.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

using detail::fail;

void add_target(std::string_view text, std::vector<std::string>& targets) {
  std::string target = to_string(detail::parse_target(text));
  if (std::ranges::find(targets, target) == targets.end()) targets.push_back(std::move(target));
}

/// As under nvcc: a cubin for each architecture, or for each major one, and PTX for the newest major one.
void add_all_targets(bool only_major, std::vector<std::string>& targets) {
  const std::vector<int> known = detail::Nvrtc(detail::find_toolkit({})).architectures();
  for (const int number : known) {
    if (!only_major || number % 10 == 0 || number == known.front())
      add_target(to_string(detail::Target{.number = number}), targets);
  }
  add_target(to_string(detail::Target{.number = known.back() / 10 * 10, .is_ptx = true}), targets);
}

void add_arch(const std::string& text, std::vector<std::string>& targets) {
  if (text == "all" || text == "all-major") {
    add_all_targets(text != "all", targets);
  } else if (text != "native") {
    for (const std::string_view target : detail::split(text, ',')) add_target(target, targets);
  }
}

void add_generated_code(const std::string& text, CompileOptions& compile) {
  for (const auto& [arch, code] : detail::parse_generate_code(text)) {
    add_target(to_string(code), compile.targets);
    if (arch.number != code.number || arch.variant != code.variant)
      compile.flags.push_back(fmt::format("-gencode=arch={},code={}", to_string(arch), to_string(code)));
  }
}

/// For `CompilerChoice` and `Dialect`, whose values have the same names.
template <class Choice>
Choice parse_choice(std::string_view text) {
  for (const Choice choice : {Choice::automatic, Choice::nvrtc, Choice::nvcc}) {
    if (detail::lower_case(text) == detail::name_of(choice)) return choice;
  }
  fail(ErrorCode::bad_option, "write auto, nvrtc or nvcc, not '{}'", text);
}

/// True for the words of `--against` too, which have no verb.
bool may_launch(Verb verb) { return verb != Verb::compile && verb != Verb::inspect; }

/// Only a launch has names for an expression to use.
void set_register_cap(const std::string& text, Options& options) {
  job::BuildSpec& build = options.settings.build;
  build.register_cap.reset();
  build.max_registers.reset();
  if (may_launch(options.verb) && !std::ranges::all_of(text, detail::is_digit)) {
    build.register_cap = text;
  } else {
    build.max_registers = static_cast<int>(parse_count_up_to(text, 255));
  }
}

}  // namespace

void add_source_options(OptionParser& parser, Options& options) {
  job::BuildSpec& build = options.settings.build;
  std::optional<std::string>& kernel = options.settings.launch.kernel;
  parser.add("-k,--kernel", "NAME", "The kernel: a plain, qualified or mangled name, or 'fill<int,7>'",
             [&](const std::string& text) {
               if (kernel && kernel != text) options.earlier_kernels.push_back(*kernel);
               kernel = text;
             });
  parser.add("-D,--define", "NAME[=VALUE]", "Define a macro", [&](const std::string& text) {
    std::ranges::move(detail::split_macros(text), std::back_inserter(build.compile.defines));
  });
  parser.add("--std", "c++NN", "The C++ standard; by default c++17",
             [&](const std::string& text) { build.standard = detail::lower_case(text); });
  parser.add("--link", "FILE", "Link in source, PTX, a cubin, a fatbin, LTO-IR, an object or an archive",
             append(build.links));
  parser.add_flag("--lto,--dlto", "Optimise across all that is linked", build.compile.lto);
}

void add_compile_options(OptionParser& parser, Options& options) {
  job::BuildSpec& build = options.settings.build;
  CompileOptions& compile = build.compile;
  parser.add("-I,--include", "FOLDER", "Search a folder for headers", [&](const std::string& text) {
    for (std::string& folder : detail::split_paths(text)) compile.include_dirs.emplace_back(std::move(folder));
  });
  parser.add("--arch", "TARGET", "sm_90 for a cubin, compute_90 for PTX; by default the GPU's",
             [&](const std::string& text) { add_arch(detail::lower_case(text), compile.targets); });
  parser.add("--gencode", "arch=A,code=C", "Targets, as nvcc spells them. Its other flags work too",
             [&](const std::string& text) { add_generated_code(detail::lower_case(text), compile); });
  parser.add(flag_option, "FLAG", "", append(compile.flags));
  parser.hide(flag_option);
  parser.add(options_file_option, "FILE", "", append(options.options_files));
  parser.hide(options_file_option);
  parser.add_flag("--lineinfo", "Keep line numbers in the code", compile.line_info);
  parser.add_flag("-G,--device-debug", "Compile for debugging", compile.debug);
  parser.add_flag("--use_fast_math", "Trade accuracy for speed", compile.fast_math);
  parser.add("--maxrregcount", "N", "Cap each thread's registers",
             [&](const std::string& text) { set_register_cap(text, options); });
  parser.add("-O", "LEVEL", "As under nvcc, it optimises only host code", [](const std::string& /*level*/) {});
  parser.add("--compiler", "auto|nvrtc|nvcc",
             "By default auto: NVRTC, but nvcc for a file that NVRTC can't take as it is",
             [&](const std::string& text) { build.compiler = parse_choice<CompilerChoice>(text); });
  parser.add("--dialect", "auto|nvrtc|nvcc",
             "The compiler that the source was written for; nvrtc compiles it exactly as written",
             [&](const std::string& text) { build.dialect = parse_choice<Dialect>(text); });
  parser.add("--without-header", "NAME", "This header holds only host code, and may be left out if it isn't found",
             append(compile.without_headers));
  parser.add("--system-include-dir", "FOLDER", "Search this library before the toolkit, and hide its warnings",
             append(options.system_include_dirs));
  parser.add_flag("--torch", "Compile a PyTorch extension, with the headers of python3's PyTorch",
                  [&] { add_torch_options(compile); });
  parser.add_flag("--show-source", "Print the text that is compiled, and do nothing else", options.show_source);
  parser.add(may_launch(options.verb) ? "--compile-timeout" : "--timeout,--compile-timeout", "SECONDS",
             "Give up on a compile that takes longer",
             [&](const std::string& text) { compile.timeout_seconds = parse_seconds(text); });
  parser.add_flag("--no-cache", "Neither read nor write the cache", options.no_cache);
  parser.add_flag("-v,--verbose", "Say why that compiler was chosen, and why the cache missed", options.verbose);
  parser.add("--device", "N", "The GPU to use; by default 0",
             [&](const std::string& text) { options.device = static_cast<int>(parse_count_up_to(text, 1U << 16U)); });
}

void add_output_options(OptionParser& parser, Options& options) {
  parser.add("-o,--output", "OUT", "Link the files into one: a .cubin, .ptx, .fatbin or .ltoir",
             store(options.destination.output));
  parser.add("--out-dir", "FOLDER", "Compile each file by itself, into this folder",
             store(options.destination.out_dir));
  parser.add("--format", "FORMAT",
             "cubin, ptx, fatbin, ltoir, embedded-source or embedded-image; by default OUT's ending, or cubin",
             store(options.destination.format));
  parser.offer("--format", {"cubin", "ptx", "fatbin", "ltoir"});
  parser.add_flag("--embed-toolkit-headers", "With embedded-source, embed the toolkit's headers that it reaches too",
                  options.embeds_toolkit_headers);
  parser.add_flag("--dc", "Stop before linking, with relocatable code", options.destination.relocatable);
  parser.add("--rdc", "true|false", "The same", [&](const std::string& text) {
    if (text != "true" && text != "false") fail(ErrorCode::bad_option, "write true or false, not '{}'", text);
    options.destination.relocatable = text == "true";
  });
  parser.add("--depfile", "FILE", "List the files that were read, for make or ninja",
             store(options.destination.depfile));
  parser.add("-j,--jobs", "N", "Compile this many files at once; by default one a core",
             count_up_to(options.jobs, 1024));
}

}  // namespace cukload::cli
