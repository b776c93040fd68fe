#include "verbs/shared/named_files.hpp"

#include "job/plan/arguments/value.hpp"
#include "job/values/files/data_file.hpp"
#include "output/file_endings.hpp"
#include "output/protected_files.hpp"
#include "support/fail.hpp"

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view save_result = "--save-result";

void protect_data_file(std::string_view text, const fs::path& folder) {
  const std::string_view value = job::split_type(text).value;
  if (job::is_data_file(value)) protect_input(folder / job::split_data_file(value).path);
}

void protect_data_files(const job::LaunchSpec& launch) {
  for (const auto* list : {&launch.arguments, &launch.buffers}) {
    for (const job::ArgumentSpec& argument : *list) protect_data_file(job::text_of(argument.value), launch.folder);
  }
  for (const job::ArgumentSpec& global : launch.globals) protect_data_file(job::text_of(global.value), {});
}

void declare_save(const fs::path& file) {
  std::error_code ignored;
  const bool is_stream =
      fs::is_other(file, ignored) || file.native().starts_with("/dev/") || file.native().starts_with("/proc/");
  if (ending_of(file) != "npy" && !is_stream)
    detail::fail(ErrorCode::bad_option, "--save writes NumPy files, so '{}' must end in .npy", file.string());
  declare_output("--save", file, OutputKind::array);
}

}  // namespace

void declare_outputs(const Options& options) {
  if (const auto& file = options.inspect.html) declare_output("--html", *file, OutputKind::page);
  if (const auto& file = options.bench.html) declare_output("--html", *file, OutputKind::page);
  if (const auto& file = options.trace) declare_output("--trace", *file, OutputKind::trace);
  if (const auto& file = options.bench.save_result) declare_output(save_result, *file, OutputKind::benchmark);
  if (const auto& file = options.program.save_result) declare_output(save_result, *file, OutputKind::startup);
  if (const auto& file = options.profile.report) declare_output("--report", *file, OutputKind::profile);
  for (const job::SaveSpec& save : options.settings.checks.saves) declare_save(save.file);
}

void require_rereadable(const std::string& file, std::string_view reader) {
  std::error_code ignored;
  if (file != "-" && !fs::is_other(file, ignored)) return;
  detail::fail(ErrorCode::bad_option, "{} reads its file twice, so it can't take {}; save the kernel to a file", reader,
               file == "-" ? "standard input" : "a pipe or a device");
}

void protect_inputs(const Options& options) {
  for (const std::string& file : options.files) protect_input(file);
  for (const fs::path& file : options.options_files) protect_input(file);
  if (options.with_file) protect_input(*options.with_file);
  if (options.program.baseline) protect_input(*options.program.baseline, save_result);
  if (options.inspect.diff) protect_input(*options.inspect.diff);
  // A new result may become the baseline of the next.
  if (options.bench.baseline) protect_input(*options.bench.baseline, save_result);
  protect_inputs(options.settings);
}

void protect_inputs(const job::JobSettings& settings) {
  const job::LaunchSpec& launch = settings.launch;
  for (const fs::path& file : settings.build.links) protect_input(launch.folder / file);
  protect_data_files(launch);
  for (const job::LaunchSpec& step : settings.later.value_or(std::vector<job::LaunchSpec>())) {
    if (step.file) protect_input(*step.file);
    protect_data_files(step);
  }
  for (const job::ExpectSpec& expect : settings.checks.expects) protect_data_file(expect.value, launch.folder);
}

}  // namespace cukload::cli
