#include "run/command_line.hpp"

#include "compile/choice_names.hpp"
#include "compile/flags/flag_lists.hpp"
#include "image/names/lookup.hpp"
#include "options/spelling.hpp"
#include "output/console.hpp"
#include "plan/launch_shape.hpp"
#include "plan/match.hpp"
#include "run/file_inputs.hpp"
#include "support/text.hpp"
#include "values/number.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;

bool has_control(const std::string& word) {
  return printable(word) != word || word.find_first_of("\t\n\r") != std::string::npos;
}

/// Control characters never reach the terminal as they are, so such a word takes the shell's own escapes.
std::string pasteable(const std::string& word) {
  if (!has_control(word)) return shell_quoted(word);
  std::string text = "$'";
  for (const char c : word) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '\'' && c != '\\';
    text += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return text + '\'';
}

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

void append_each(Words& words, const char* option, const Words& values) {
  for (const std::string& value : values) append(words, {option, value});
}

/// Writes paths as they must be for a reader whose relative ones start in another folder.
struct Paths {
  fs::path start{};  ///< Empty for the current folder.

  [[nodiscard]] fs::path of(const fs::path& path) const { return start.empty() ? path : fs::proximate(path, start); }

  /// `[TYPE:]VALUE`, whose file, if it names one, is under `folder`.
  [[nodiscard]] std::string value(std::string_view text, const fs::path& folder) const {
    const TypedText typed = split_type(text);
    if (!is_data_file(typed.value) || folder == start) return std::string(text);
    const std::string_view file = split_data_file(typed.value).path;
    return fmt::format("{}{}{}", text.substr(0, text.size() - typed.value.size()), of(folder / file).string(),
                       typed.value.substr(file.size()));
  }

  [[nodiscard]] std::string assignment(std::string_view text, const fs::path& folder) const {
    const std::size_t value_start = text.find('=') + 1;
    return std::string(text.substr(0, value_start)) + value(text.substr(value_start), folder);
  }
};

/// The type in front of a bare number whose own the image doesn't know.
std::string type_prefix(const Parameter& param, const Binding& binding) {
  const auto number = parse_number(binding.text);
  if (param.type.kind != TypeKind::unknown || !number) return {};
  Scalar type = detail::integer_of_size(param.size, detail::to_double(*number) < 0);
  if (detail::is_floating(number->type)) type = param.size == 4 ? Scalar::f32 : Scalar::f64;
  return fmt::format("{}:", to_string(type));
}

bool declares(const Request& request, std::string_view name) {
  return std::ranges::any_of(request.buffers, [&](const std::string& text) { return split_name(text).name == name; });
}

Words input_words(const Job& job, const Options& typed, const Options& by_file, const Paths& paths) {
  const fs::path& file_folder = by_file.request.folder;
  Words words;
  for (std::size_t i = 0; i < job.plan.params.size(); ++i) {
    const Binding& param = job.plan.params[i];
    words.push_back(param.name + '=' + type_prefix(job.plan.signature[i], param) +
                    paths.value(param.text, param.given == Given::by_file ? file_folder : ""));
  }
  for (const PlannedBuffer& buffer : job.plan.buffers) {
    const bool is_typed = declares(typed.request, buffer.name);
    if (!is_typed && !declares(by_file.request, buffer.name)) continue;
    append(words, {"--buffer", buffer.name + '=' + paths.value(buffer.origin, is_typed ? "" : file_folder)});
  }
  // The file of a global is sought in the current folder, whoever names it.
  for (const GlobalSetting& setting : job.settings)
    append(words, {"--set", setting.global->name + '=' + setting.value.text});
  append(words, {"--seed", std::to_string(job.plan.seed)});
  if (job.warm_up) words.emplace_back("--warm-up");
  return words;
}

/// The file's expectations that this launch checks. Spelling out its inputs would otherwise switch them off.
Words expects_of_file(const Job& job, const Options& typed, const Options& by_file, const Paths& paths) {
  Words words;
  if (!has_inputs_of_file(job, typed)) return words;
  const auto name_of = [](const std::string& text) { return text.substr(0, text.find('=')); };
  Words taken;
  std::ranges::transform(typed.expects, std::back_inserter(taken), name_of);
  for (const std::string& text : by_file.expects | std::views::reverse) {
    if (std::ranges::count(taken, name_of(text)) != 0) continue;
    taken.push_back(name_of(text));
    append(words, {"--expect", paths.assignment(text, by_file.request.folder)});
  }
  return words;
}

void append_checks(Words& words, const Options& source, const Paths& paths) {
  append_each(words, "--print", source.prints);
  for (const std::string& text : source.expects)
    append(words, {"--expect", paths.assignment(text, source.request.folder)});
  append_each(words, "--rtol", source.rtols);
  append_each(words, "--atol", source.atols);
}

}  // namespace

std::string shell_line(std::span<const std::string> words) {
  Words quoted;
  for (const std::string& word : words) quoted.push_back(pasteable(word));
  return detail::join(quoted, " ");
}

std::string sanitizer_command(const Options& options) {
  Words words{"compute-sanitizer", "--target-processes", "application-only", options.words[0], options.words[1]};
  if (!options.compile.line_info && !options.compile.debug) words.emplace_back("-lineinfo");
  if (!options.no_guards) words.emplace_back("--no-guards");
  // The sanitizer slows a kernel many times over, and writes to standard output.
  for (std::size_t i = 2; i < options.words.size(); ++i) {
    const std::string& word = options.words[i];
    if (word == "--timeout") {
      ++i;
    } else if (word != "--json" && !word.starts_with("--timeout=")) {
      words.push_back(word);
    }
  }
  return shell_line(words);
}

Words compile_words(const CompileOptions& compile, const std::optional<std::string>& standard,
                    std::span<const fs::path> links) {
  Words words;
  for (const fs::path& folder : compile.include_dirs) append(words, {"-I", folder.string()});
  for (const std::string& define : compile.defines) append(words, {"-D", detail::escaped_macro(define)});
  append(words, compile.flags);
  append_each(words, "--without-header", compile.without_headers);
  if (compile.dialect != Dialect::automatic)
    append(words, {"--dialect", std::string(detail::name_of(compile.dialect))});
  if (standard) words.push_back("-std=" + *standard);
  for (const std::string& target : compile.targets) words.push_back("-arch=" + target);
  if (compile.line_info) words.emplace_back("-lineinfo");
  if (compile.debug) words.emplace_back("-G");
  if (compile.fast_math) words.emplace_back("--use_fast_math");
  if (compile.max_registers != 0) words.push_back(fmt::format("-maxrregcount={}", compile.max_registers));
  if (compile.compiler != CompilerChoice::automatic) {
    append(words, {"--compiler", std::string(detail::name_of(compile.compiler))});
  }
  for (const fs::path& link : links) append(words, {"--link", link.string()});
  if (compile.lto) words.emplace_back("--lto");
  return words;
}

Words shape_words(const LaunchConfig& shape) {
  Words words;
  if (shape.grid.given() && shape.grid.x != 0) append(words, {"--grid", extents_text(shape.grid)});
  if (shape.block.given()) append(words, {"--block", extents_text(shape.block)});
  append(words, {"--shared", std::to_string(shape.shared_bytes)});
  if (shape.cluster.given()) append(words, {"--cluster", extents_text(shape.cluster)});
  if (shape.cooperative) words.emplace_back("--cooperative");
  if (shape.dependent) words.emplace_back("--dependent");
  if (shape.priority) append(words, {"--priority", std::to_string(*shape.priority)});
  if (shape.carveout) append(words, {"--carveout", std::to_string(*shape.carveout)});
  return words;
}

ExplicitCommand explicit_command(const Prepared& prepared, const Options& options, const LaunchConfig& shape,
                                 const Words& against) {
  const auto& [build, job] = prepared;
  const Options& by_file = *select_kernel(build, options).choice.defaults;
  const std::string kernel = options.kernel.value_or(detail::selector(job.image, *job.kernel));
  const std::string& file = options.files.front();
  const auto standard = options.standard ? options.standard : build.defaults.common.standard;

  Words words{options.words[0], options.words[1], file.starts_with('-') && file != "-" ? "./" + file : file, "-k",
              kernel};
  CompileOptions compile = build.compile;
  compile.targets = options.compile.targets;
  append(words, compile_words(compile, standard, build.links));
  append(words, input_words(job, options, by_file, {}));
  append(words, shape_words(shape));
  append(words, expects_of_file(job, options, by_file, {}));
  append_checks(words, options, {});
  append_each(words, "--against", against);
  append_each(words, "--save", options.saves);
  if (options.device != 0) append(words, {"--device", std::to_string(options.device)});
  if (options.repeat != 0) append(words, {"--repeat", std::to_string(options.repeat)});
  if (options.timeout_seconds) append(words, {"--timeout", fmt::format("{}", *options.timeout_seconds)});
  if (compile.timeout_seconds > 0) append(words, {"--compile-timeout", fmt::format("{}", compile.timeout_seconds)});
  if (options.no_guards) words.emplace_back("--no-guards");

  const Paths beside_file{fs::path(build.name).parent_path()};
  std::vector<fs::path> links;
  links.reserve(build.links.size());
  for (const fs::path& link : build.links) links.push_back(fs::proximate(link, fs::absolute(build.name).parent_path()));
  Words comment{"-k", kernel};
  append(comment, compile_words({.defines = compile.defines, .lto = compile.lto, .compiler = CompilerChoice::automatic},
                                standard, links));
  append(comment, input_words(job, options, by_file, beside_file));
  append(comment, shape_words(shape));
  append(comment, expects_of_file(job, options, by_file, beside_file));
  append_checks(comment, {.prints = by_file.prints, .rtols = by_file.rtols, .atols = by_file.atols}, beside_file);
  append_checks(comment, options, beside_file);
  if (!build.has_text || std::ranges::any_of(comment, has_control)) return {.words = std::move(words)};
  return {.words = std::move(words), .comment = "// cukload: " + shell_line(comment)};
}

}  // namespace cukload::cli
