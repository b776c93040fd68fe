#include "verbs/tune/storage_key.hpp"

#include "image/image_state.hpp"
#include "job/build/compile_options.hpp"
#include "job/capture/capture.hpp"
#include "job/plan/arguments/value.hpp"
#include "job/values/number.hpp"
#include "options/spelling.hpp"
#include "output/command_line.hpp"
#include "source/source_tree.hpp"
#include "support/fail.hpp"
#include "support/hash.hpp"
#include "support/os/file.hpp"
#include "support/os/paths.hpp"
#include "support/serialise.hpp"
#include "support/sort_stably.hpp"
#include "support/text.hpp"
#include "tuning/permissions.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;
using detail::fail;

constexpr std::string_view launch_magic = "cukload-launch-";
constexpr int launch_format = 1;

constexpr std::array<std::pair<const char*, std::optional<job::Formula> job::LaunchSpec::*>, 5> shape_parts{
    {{"--grid", &job::LaunchSpec::grid},
     {"--block", &job::LaunchSpec::block},
     {"--shared", &job::LaunchSpec::shared},
     {"--cluster", &job::LaunchSpec::cluster},
     {"--carveout", &job::LaunchSpec::carveout}}};

CommandWords launch_words(const job::LaunchSpec& launch) {
  CommandWords words;
  for (const auto& [option, part] : shape_parts) {
    if (const auto& formula = launch.*part) words.insert(words.end(), {option, without_spaces(formula->text)});
  }
  if (launch.cooperative) words.emplace_back("--cooperative");
  return words;
}

template <class Item, class Text>
CommandWords texts_of(const std::vector<Item>& items, Text text) {
  CommandWords texts;
  std::ranges::transform(items, std::back_inserter(texts), text);
  return texts;
}

CommandWords texts_of(const std::vector<job::ArgumentSpec>& arguments) {
  return texts_of(arguments, [](const job::ArgumentSpec& argument) { return job::text_of(argument); });
}

/// The file in `[NAME=][TYPE:]VALUE`, if it names one.
std::optional<fs::path> data_file(std::string_view text) {
  const std::string_view value = job::split_type(text.substr(text.find('=') + 1)).value;
  std::error_code ignored;
  const fs::path file = job::split_data_file(value).path;
  return job::is_data_file(value) && fs::is_regular_file(file, ignored) ? std::optional(file) : std::nullopt;
}

std::string digest_of(const fs::path& file) { return detail::sha256(detail::read_file(file, job::max_array_bytes())); }

void add_reference_digests(const fs::path& file, const job::BuildSpec& build, CommandWords& digests) {
  const std::string bytes = detail::read_file(file, job::max_array_bytes());
  digests.push_back(detail::sha256(bytes));
  if (!detail::is_source(bytes)) return;
  const detail::SourceTree tree =
      detail::scan_includes(Source::file(file), {.include_dirs = build.compile.include_dirs});
  for (const detail::SourceFile& header : tree.files | std::views::drop(1))
    digests.push_back(detail::sha256(header.text));
}

fs::path launches_in(const fs::path& folder) { return folder / "launches"; }

fs::path launch_file(const fs::path& folder, const detail::TuningKey& key, std::string_view sweep) {
  return launches_in(folder) / fmt::format("{}-{}", key.digest(), detail::sha256(sweep).substr(0, 16));
}

void require_launch_format(const fs::path& file, std::string_view mark) {
  const int format =
      mark.starts_with(launch_magic) ? detail::whole_number<int>(mark.substr(launch_magic.size())).value_or(0) : 0;
  if (format > launch_format) {
    fail(ErrorCode::io, "{} holds a launch in format {}, and this cukload reads only format {}. Upgrade cukload",
         file.string(), format, launch_format);
  }
  if (format != launch_format) fail(ErrorCode::io, "{} is damaged; run the tune command again", file.string());
}

/// "n=1024" for "n=1K", and "a=rand:1024" for "a=rand:1K".
std::string without_multipliers(std::string_view text) {
  const std::size_t value = text.find('=') + 1;
  CommandWords fields;
  for (const std::string_view field : detail::split(text.substr(value), ':')) {
    const bool is_multiple = !field.empty() && detail::contains("KMGkmg", field.substr(field.size() - 1));
    const auto number = is_multiple ? job::parse_number(field) : std::nullopt;
    fields.push_back(number ? detail::to_string(*number) : std::string(field));
  }
  return std::string(text.substr(0, value)) + detail::join(fields, ":");
}

/// Empty for a job of one launch. A later launch's shape is part of the key, and isn't stored with the winner.
std::string later_launches(const job::JobSpec& spec) {
  CommandWords words;
  for (const job::LaunchSpec& step : spec.launches | std::views::drop(1)) {
    append_words(words, {"--then", without_spaces(step.kernel.value_or("")), problem_size(step)});
    append_words(words, launch_words(step));
    if (step.file) add_reference_digests(*step.file, spec.build, words);
  }
  return words.empty() ? "" : ' ' + detail::join(words, " ");
}

/// The arguments hold the addresses of one run, and so tell one capture from another.
std::string captured_problem(const job::JobSpec& spec) {
  return spec.capture ? " on the capture " + detail::sha256(detail::pack(*spec.capture)).substr(0, 16) : "";
}

/// A function may import the modules beside its file.
void add_python_digests(const fs::path& file, CommandWords& digests) {
  std::set<fs::path> modules{detail::resolved(file)};
  for (const fs::directory_entry& entry : fs::directory_iterator(modules.begin()->parent_path())) {
    if (entry.path().extension() == ".py" && entry.is_regular_file()) modules.insert(entry.path());
  }
  for (const fs::path& module : modules) digests.push_back(digest_of(module));
}

}  // namespace

std::string problem_size(const job::LaunchSpec& launch) {
  CommandWords parts = texts_of(launch.arguments);
  // Those without a name come first, in the order given.
  detail::sort_stably(parts,
                      [](const std::string& text) { return detail::contains(text, "=") ? text : std::string(); });
  for (const std::string& buffer : texts_of(launch.buffers)) parts.push_back("--buffer " + buffer);
  for (const std::string& setting : texts_of(launch.globals)) parts.push_back("--set " + setting);
  for (std::string& part : parts) {
    const auto file = data_file(part);
    part = file ? fmt::format("{} ({} bytes)", part, fs::file_size(*file)) : without_multipliers(part);
  }
  return detail::join(parts, " ");
}

detail::TuningKey key_of(const job::JobSpec& spec, const DeviceInfo& gpu, const Compiler& compiler) {
  const job::KernelFile& file = spec.file;
  job::LaunchSpec launch = spec.launches.front();
  launch.arguments.insert(launch.arguments.end(), spec.offered.begin(), spec.offered.end());
  CompileOptions compile = job::compile_options(file, spec.build, std::span(&launch, 1), gpu.arch);
  if (launch.kernel) compile.instantiate.clear();
  // A program or a library is no input of the compiler's, and may be too large to read for each variant.
  const auto stamp = [&] {
    return fmt::format("// {} {}", fs::file_size(file.name()),
                       fs::last_write_time(file.name()).time_since_epoch().count());
  };
  const Input source = file.binary() != nullptr ? Input(Source::text(file.name(), stamp())) : file.input();
  return detail::tuning_key({.source = source,
                             .kernel = launch.kernel.value_or(""),
                             .size = problem_size(launch) + later_launches(spec) + captured_problem(spec),
                             .options = compile},
                            gpu, compiler);
}

std::string method_of(const Options& options) {
  const auto& [build, launch, checks, later] = options.settings;
  const CommandWords expects =
      texts_of(checks.expects, [](const job::ExpectSpec& expect) { return expect.name + '=' + expect.value; });
  CommandWords contents;
  for (const CommandWords& list :
       {texts_of(launch.arguments), texts_of(launch.buffers), texts_of(launch.globals), expects}) {
    for (const std::string& text : list) {
      if (const auto file = data_file(text)) contents.push_back(digest_of(*file));
    }
  }
  for (const ReferenceWords& reference : options.against) {
    if (reference.file && reference.function) add_python_digests(*reference.file, contents);
    if (reference.file && !reference.function) add_reference_digests(*reference.file, build, contents);
    for (const job::LaunchSpec& step : reference.settings.later.value_or(std::vector<job::LaunchSpec>())) {
      if (step.file) add_reference_digests(*step.file, build, contents);
    }
  }
  for (const auto& [name, type] : options.types) contents.push_back(fmt::format("{}={}", name, to_string(type)));
  const CommandWords others{build.register_cap.value_or("").text, launch.seed.value_or("").text};
  return detail::sha256(detail::pack(std::vector{
      launch_words(launch), others, expects, texts_of(options.against, &ReferenceWords::text), checks.prints,
      texts_of(checks.rtols, &job::ToleranceSpec::text), texts_of(checks.atols, &job::ToleranceSpec::text), contents}));
}

void save_launch(const fs::path& folder, const detail::TuningKey& key, std::string_view sweep,
                 const job::LaunchSpec& launch) {
  detail::make_tuning_folder(launches_in(folder));
  detail::write_file(launch_file(folder, key, sweep),
                     fmt::format("{}{} {}\n", launch_magic, launch_format, shell_line(launch_words(launch))),
                     detail::tuning_file_mode);
}

bool apply_launch(const fs::path& folder, const detail::TuningKey& key, std::string_view sweep,
                  job::LaunchSpec& launch) {
  const fs::path file = launch_file(folder, key, sweep);
  detail::check_tuning_folder(launches_in(folder));
  if (!fs::exists(file)) return false;
  const CommandWords words = split_words(detail::trim(detail::read_tuning_file(file)));
  require_launch_format(file, words.empty() ? "" : words.front());
  job::JobSettings stored;
  parse_comment_words({words.begin() + 1, words.end()}, stored);
  for (const auto& [option, part] : shape_parts) {
    std::optional<job::Formula>& typed = launch.*part;
    const std::optional<job::Formula>& tuned = stored.launch.*part;
    if (typed && job::Formula(without_spaces(typed->text)) != tuned) {
      fail(ErrorCode::not_found, "--tuned: the winner was timed {}, not with {} {}; leave that out, or tune with it",
           tuned ? fmt::format("with {} {}", option, tuned->text) : fmt::format("without {}", option), option,
           typed->text);
    }
    typed = tuned;
  }
  launch.cooperative = launch.cooperative || stored.launch.cooperative;
  return true;
}

void merge_launches(const fs::path& from, const fs::path& folder) {
  if (!fs::is_directory(launches_in(from))) return;
  detail::check_tuning_folder(launches_in(from));
  detail::make_tuning_folder(launches_in(folder));
  for (const fs::directory_entry& entry : fs::directory_iterator(launches_in(from))) {
    const fs::path own = launches_in(folder) / entry.path().filename();
    if (entry.is_regular_file() && !fs::exists(own)) {
      detail::write_file(own, detail::read_tuning_file(entry.path()), detail::tuning_file_mode);
    }
  }
}

}  // namespace cukload::cli
