#include "options/groups.hpp"
#include "options/kernel_words.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::cli {
namespace {

constexpr std::array late_gates{LateGate::load, LateGate::compile, LateGate::launch};

void add_gates(const std::string& list, std::vector<LateGate>& gates) {
  for (const std::string_view name : detail::split(list, ',')) {
    const auto* const gate = std::ranges::find(late_gates, detail::lower_case(name), name_of);
    if (gate == late_gates.end())
      detail::fail(ErrorCode::bad_option, "write any of late-load,late-compile,late-launch, not '{}'", name);
    gates.push_back(*gate);
  }
}

job::TypeSpec parse_type_spec(const std::string& text) {
  const std::size_t equals = text.find('=');
  const auto type = equals == std::string::npos ? std::nullopt : detail::parse_scalar(text.substr(equals + 1));
  if (!type) detail::fail(ErrorCode::bad_option, "can't read '{}'; write NAME=TYPE, such as arg0=f32", text);
  return {.name = text.substr(0, equals), .type = *type};
}

}  // namespace

const char* name_of(LateGate gate) noexcept {
  if (gate == LateGate::load) return "late-load";
  return gate == LateGate::compile ? "late-compile" : "late-launch";
}

void add_startup_options(OptionParser& parser, Options& options) {
  ProgramOptions& program = options.program;
  parser.add("--ready", "TEXT", "The start is over when the program prints this", store(program.ready_text));
  parser.add("--ready-after", "SECONDS", "The start is over after this long",
             [&](const std::string& text) { program.ready_seconds = parse_seconds(text); });
  parser.add("--fail-on", "KINDS", "Fail on any late-load, late-compile or late-launch",
             [&](const std::string& text) { add_gates(text, program.fail_on); });
  parser.offer("--fail-on", {"late-load", "late-compile", "late-launch"});
  parser.add("--save-result", "FILE", "Write the report as JSON", store(program.save_result));
  parser.add("--baseline", "FILE", "Compare with a saved report", store(program.baseline));
  add_trace(parser, options);
}

void add_capture_options(OptionParser& parser, Options& options) {
  ProgramOptions& program = options.program;
  parser.add("-k,--kernel", "NAME", "The kernel, by whole words of its name; without it, list the kernels",
             store(program.kernel));
  parser.add("--skip", "N", "Let this many of its launches pass first", count_up_to(program.skip, UINT64_MAX));
  parser.add("-o,--output", "FOLDER", "Where to save the launch", store(program.folder));
}

void check_program_options(const Options& options) {
  const ProgramOptions& program = options.program;
  const auto require = [](bool holds, const char* otherwise) {
    if (!holds) detail::fail(ErrorCode::bad_option, "{}", otherwise);
  };
  require(!program.command.empty(), "give the program after --, as in '-- python3 serve.py'");
  require(program.ready_text != "" && program.kernel != "", "--ready and -k need some text");
  require(program.fail_on.empty() || program.ready_text || program.ready_seconds,
          "--fail-on needs --ready TEXT or --ready-after SECONDS, to know what is late");
  require(program.kernel.has_value() == program.folder.has_value(), "-k NAME and -o FOLDER go together");
  require(program.kernel || program.skip == 0, "--skip needs -k NAME");
}

void add_replay_options(OptionParser& parser, Options& options) {
  parser.add("--with", "FILE[:KERNEL]", "For a capture: put this kernel in the captured one's place",
             [&](const std::string& text) {
               const KernelWords split = split_kernel_words(text);
               if (split.file.value_or("").empty() || !split.words.empty() || !split.later.empty())
                 detail::fail(ErrorCode::bad_option,
                              "write FILE:KERNEL, and put its arguments and options outside the quotes");
               options.with_file = split.file;
               if (!split.kernel.empty()) options.settings.launch.kernel = split.kernel;
             });
  parser.add("--type", "NAME=TYPE", "For a capture: the numbers that a pointer points to",
             [&](const std::string& text) { options.types.push_back(parse_type_spec(text)); });
}

}  // namespace cukload::cli
