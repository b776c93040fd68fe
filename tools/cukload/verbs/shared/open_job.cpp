#include "verbs/shared/open_job.hpp"

#include "compile/inputs/unit.hpp"
#include "job/build/compile_options.hpp"
#include "options/file_comments.hpp"
#include "output/protected_files.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "verbs/shared/named_files.hpp"

#include <filesystem>

namespace cukload::cli {
namespace {

void protect_headers(const job::KernelFile& file, const job::BuildSpec& build) {
  if (!has_existing_outputs()) return;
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

void protect_metadata(const job::Job& job) {
  for (const std::filesystem::path& file : job.launches.front().metadata_files) protect_input(file);
}

job::ReferenceSpec open_reference(const ReferenceWords& words, const job::JobSpec& checked) {
  job::ReferenceSpec reference{
      .build = words.settings.build, .launch = words.settings.launch, .description = describe_reference(words.text)};
  protect_inputs(words.settings);
  for (const std::filesystem::path& file : words.options_files) protect_input(file);
  if (words.file) {
    protect_input(*words.file);
    reference.file = *words.file == checked.file.path() ? checked.file : open_file(*words.file, reference.build);
  }
  const job::JobSpec own = job::reference_job_spec(checked, reference);
  protect_headers(own.file, own.build);
  return reference;
}

}  // namespace

job::KernelFile open_file(const std::string& path, const job::BuildSpec& build) {
  job::KernelFile file = job::KernelFile::open(path);
  protect_input(path);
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
  const auto& [build, launch, checks] = options.settings;
  return {.file = open_file(options.files.front(), build), .build = build, .launches = {launch}, .checks = checks};
}

std::vector<job::ReferenceSpec> open_references(std::span<const ReferenceWords> against, const job::JobSpec& checked) {
  std::vector<job::ReferenceSpec> references;
  for (const ReferenceWords& words : against) {
    try {
      references.push_back(open_reference(words, checked));
    } catch (const Error& error) {
      detail::fail(error.code(), "{}: {}", describe_reference(words.text), error.what());
    }
  }
  return references;
}

PlannedJobs plan_jobs(const job::JobRunner& runner, const job::JobSpec& spec, std::span<const ReferenceWords> against) {
  PlannedJobs jobs{.job = runner.plan(spec)};
  jobs.references = runner.plan_references(jobs.job, spec, open_references(against, spec));
  protect_metadata(jobs.job);
  for (const job::ReferenceJob& reference : jobs.references) protect_metadata(reference.job);
  return jobs;
}

}  // namespace cukload::cli
