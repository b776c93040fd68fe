#include "verbs/shared/open_job.hpp"

#include "compile/inputs/unit.hpp"
#include "job/build/compile_options.hpp"
#include "job/capture/capture.hpp"
#include "options/file_comments.hpp"
#include "options/spelling.hpp"
#include "output/protected_files.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/os/paths.hpp"
#include "verbs/shared/named_files.hpp"

#include <algorithm>
#include <filesystem>

namespace cukload::cli {
namespace {

void protect_headers(const job::KernelFile& file, const job::BuildSpec& build) {
  if (!wants_every_input()) return;
  const CompileOptions options = job::compile_options(file, build, {}, {});
  const Compiler compiler({.cache = false});
  const auto protect = [&](const Input& input) {
    const detail::Unit unit(input, options, *detail::Access::state(compiler));
    for (const std::filesystem::path& each : unit.files()) protect_input(each);
  };
  if (file.source() != nullptr) protect(file.input());
  for (const std::filesystem::path& link : job::links_of(file, build)) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(link, ignored)) protect(link);
  }
}

/// `tune` and `--watch` open their job again and again, and a capture may take seconds to read.
job::KernelFile open_unless_kept(const std::string& path) {
  static std::optional<job::KernelFile> kept;
  static std::string kept_stamp;
  const std::string stamp = path + detail::file_stamp(std::filesystem::path(path) / job::capture_file_name);
  if (kept && stamp == kept_stamp) return *kept;
  job::KernelFile file = job::KernelFile::open(path);
  if (file.capture()) {
    kept = file;
    kept_stamp = stamp;
  }
  return file;
}

void protect_metadata(const job::Job& job) {
  for (const job::Launch& launch : job.launches) {
    for (const std::filesystem::path& file : launch.metadata_files) protect_input(file);
  }
}

/// The launches that the file's comments put after `kernel`. They are needed before the file is compiled, so the
/// kernel is known only by its spelling.
std::optional<std::vector<job::LaunchSpec>> steps_by_file(const job::KernelFile& file,
                                                          const std::optional<std::string>& kernel) {
  const job::FileDefaults& defaults = file.defaults();
  if (!kernel) return defaults.sections.size() == 1 ? defaults.sections.front().later : defaults.common.later;
  for (const job::JobSettings& section : defaults.sections) {
    if (without_spaces(section.launch.kernel.value_or("")) == without_spaces(*kernel)) return section.later;
  }
  return defaults.common.later;
}

/// Returns the launches after the first, and fills in what a `JobSpec` or a `ReferenceSpec` says about them.
template <class Spec>
std::vector<job::LaunchSpec> open_steps(const job::KernelFile& file, const job::JobSettings& settings, Spec& into) {
  const auto steps = settings.later ? settings.later : steps_by_file(file, settings.launch.kernel);
  if (!steps) return {};
  into.steps = settings.later ? job::StepSource::user : job::StepSource::file;
  std::vector<job::LaunchSpec> later = *steps;
  for (job::LaunchSpec& step : later) {
    if (!step.file) continue;
    // A binary may have the two kernels in different modules.
    if (file.binary() == nullptr && detail::is_same_file(*step.file, file.path())) {
      step.file.reset();
      continue;
    }
    const auto is_it = [&](const auto& known) { return detail::is_same_file(known.first, *step.file); };
    if (const auto known = std::ranges::find_if(into.other_files, is_it); known != into.other_files.end()) {
      step.file = known->first;
    } else {
      into.other_files.emplace(*step.file, open_file(*step.file, settings.build));
    }
  }
  return later;
}

void open_replay(const Options& options, job::JobSpec& spec) {
  spec.capture = spec.file.capture();
  spec.types = options.types;
  if (!spec.capture)
    detail::fail(ErrorCode::bad_option, "--with and --type need a capture, and {} isn't one", spec.file.name());
  if (!options.against.empty() || options.show_command)
    detail::fail(ErrorCode::bad_option,
                 "a capture is checked against its own result; leave out --against and --show-command");
  if (!spec.capture->changes_anything()) {
    detail::fail(ErrorCode::check_failed,
                 "the launch in {} changed no memory, so a replay can't be checked; capture "
                 "another launch, with --skip",
                 spec.file.name());
  }
  if (options.with_file) {
    spec.file = open_file(*options.with_file, spec.build);
    return;
  }
  const job::LaunchSpec& launch = options.settings.launch;
  const bool has_shape = launch.grid || launch.block || launch.shared || launch.cluster || launch.cooperative ||
                         launch.dependent || launch.priority || launch.carveout || launch.warm_up;
  const bool has_inputs =
      !launch.arguments.empty() || !launch.buffers.empty() || !launch.globals.empty() || launch.seed;
  if (has_shape || has_inputs || launch.kernel || options.settings.later || !options.vary.names.empty() ||
      !spec.build.compile.defines.empty()) {
    detail::fail(ErrorCode::bad_option,
                 "a capture is replayed as it was made; to change the kernel, its arguments or "
                 "its shape, give --with FILE:KERNEL");
  }
}

job::ReferenceSpec open_reference(const ReferenceWords& words, const job::JobSpec& checked,
                                  PythonFunctions& functions) {
  job::ReferenceSpec reference{
      .build = words.settings.build, .launch = words.settings.launch, .description = describe_reference(words.text)};
  if (words.function) {
    reference.function = functions.get(words);
    return reference;
  }
  protect_inputs(words.settings);
  for (const std::filesystem::path& file : words.options_files) protect_input(file);
  if (words.file) {
    protect_input(*words.file);
    reference.file = *words.file == checked.file.path() ? checked.file : open_file(*words.file, reference.build);
  }
  reference.later = open_steps(reference.file.value_or(checked.file), words.settings, reference);
  const job::JobSpec own = job::reference_job_spec(checked, reference);
  protect_headers(own.file, own.build);
  return reference;
}

}  // namespace

job::KernelFile open_file(const std::string& path, const job::BuildSpec& build) {
  job::KernelFile file = open_unless_kept(path);
  protect_input(file.capture() ? std::filesystem::path(path) / job::capture_file_name : std::filesystem::path(path));
  if (const auto text = file.text()) file.set_defaults(read_file_defaults(*text, file.name()));
  protect_inputs(file.defaults().common);
  for (const job::JobSettings& section : file.defaults().sections) protect_inputs(section);
  protect_headers(file, build);
  return file;
}

CompileOptions compile_options_for(const job::KernelFile& file, const Options& options, const std::string& gpu) {
  std::vector<job::LaunchSpec> launches;
  if (options.verb == Verb::compile) {
    for (const std::string& kernel : options.earlier_kernels) launches.push_back({.kernel = kernel});
  }
  launches.push_back(options.settings.launch);
  return job::compile_options(file, options.settings.build, launches, gpu);
}

job::JobSpec open_job(const Options& options) {
  const job::JobSettings& typed = options.settings;
  job::JobSpec spec{.file = open_file(options.files.front(), typed.build),
                    .build = typed.build,
                    .launches = {typed.launch},
                    .checks = typed.checks};
  if (spec.file.capture() || options.with_file || !options.types.empty()) open_replay(options, spec);
  std::ranges::move(open_steps(spec.file, typed, spec), std::back_inserter(spec.launches));
  return spec;
}

std::vector<job::ReferenceSpec> open_references(std::span<const ReferenceWords> against, const job::JobSpec& checked,
                                                PythonFunctions& functions) {
  std::vector<job::ReferenceSpec> references;
  for (const ReferenceWords& words : against) {
    try {
      references.push_back(open_reference(words, checked, functions));
    } catch (const Error& error) {
      detail::fail(error.code(), "{}: {}", describe_reference(words.text), error.what());
    }
  }
  return references;
}

PlannedJobs plan_jobs(const job::JobRunner& runner, const job::JobSpec& spec, std::span<const ReferenceWords> against,
                      PythonFunctions& functions, job::BufferSet* previous) {
  // These come first, so that Python starts while the file compiles.
  const std::vector<job::ReferenceSpec> references = open_references(against, spec, functions);
  PlannedJobs jobs{.job = runner.plan(spec, previous)};
  jobs.references = runner.plan_references(jobs.job, spec, references);
  protect_metadata(jobs.job);
  for (const job::ReferenceJob& reference : jobs.references) protect_metadata(reference.job);
  return jobs;
}

}  // namespace cukload::cli
