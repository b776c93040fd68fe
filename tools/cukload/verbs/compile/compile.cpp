#include "job/build/compile_options.hpp"
#include "output/console.hpp"
#include "output/explain.hpp"
#include "output/protected_files.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "verbs/compile/compiled_output.hpp"
#include "verbs/compile/depfile.hpp"
#include "verbs/compile/embedded.hpp"
#include "verbs/shared/engine_options.hpp"
#include "verbs/shared/open_job.hpp"
#include "verbs/verbs.hpp"

#include <algorithm>
#include <functional>
#include <list>

namespace cukload::cli {
namespace {

/// One input on its way to one output.
struct CompileTask {
  std::size_t index;  ///< Among the options' files.
  job::KernelFile file;
  CompileOptions options;
  std::optional<PendingImage> pending{};
};

/// How one input ended.
struct CompileOutcome {
  Json json{};
  std::string line{};
  std::string rules{};
  std::optional<ErrorCode> failure{};
};

class Compilation {
public:
  explicit Compilation(const Options& options)
      : options_(options),
        plan_(plan_destinations(options)),
        compiler_(make_compiler(options)),
        gpu_(is_embedded(plan_.format) ? "" : gpu_arch(compiler_, options)),
        outcomes_(options.files.size()) {}

  void run_one() { finish(prepare(0)); }

  void run_batch() {
    Progress progress(outcomes_.size());
    std::list<CompileTask> tasks;
    for (std::size_t i = 0; i < outcomes_.size(); ++i) {
      if (!attempt(i, progress, [&] { tasks.push_back(prepare(i)); })) show_step(i, progress);
    }
    if (!plan_.is_object && !is_embedded(plan_.format)) start(tasks);
    while (!tasks.empty()) {
      const auto next = next_ready(tasks);
      progress.hide();
      attempt(next->index, progress, [&] { finish(*next); });
      show_step(next->index, progress);
      tasks.erase(next);
    }
    progress.hide();
  }

  void report(Json& document) {
    Json outputs = Json::array();
    std::string rules;
    std::vector<ErrorCode> failures;
    for (CompileOutcome& outcome : outcomes_) {
      if (!options_.json && !outcome.line.empty()) print_line(outcome.line);
      outputs.push(std::move(outcome.json));
      rules += outcome.rules;
      if (outcome.failure) failures.push_back(*outcome.failure);
    }
    document.set("outputs", std::move(outputs));
    if (!failures.empty()) {
      const bool lacks_toolkit = std::ranges::count(failures, ErrorCode::unavailable) == std::ssize(failures);
      detail::fail(lacks_toolkit ? ErrorCode::unavailable : ErrorCode::compile_failed, "{} of {} failed",
                   failures.size(), detail::counted(outcomes_.size(), "file"));
    }
    // After a failure the older depfile stays, or the failed output would lose its rules and look up to date.
    if (options_.destination.depfile) write_output(*options_.destination.depfile, rules);
  }

private:
  [[nodiscard]] CompileTask prepare(std::size_t index) const {
    job::KernelFile file = open_file(options_.files[index], options_.settings.build);
    CompileOptions options = for_format(compile_options_for(file, options_, gpu_), plan_.format);
    // What is embedded runs on other machines, so no target is assumed for it.
    if (is_embedded(plan_.format)) options.targets = options_.settings.build.compile.targets;
    return {.index = index, .file = std::move(file), .options = std::move(options)};
  }

  void start(std::list<CompileTask>& tasks) const {
    std::vector<CompileJob> jobs;
    jobs.reserve(tasks.size());
    for (const CompileTask& task : tasks) jobs.push_back({task.file.input(), task.options});
    auto task = tasks.begin();
    for (PendingImage& pending : compiler_.compile_all(jobs)) (task++)->pending = std::move(pending);
  }

  static std::list<CompileTask>::iterator next_ready(std::list<CompileTask>& tasks) {
    constexpr double poll_seconds = 0.05;
    while (true) {
      const auto ready =
          std::ranges::find_if(tasks, [](const CompileTask& task) { return !task.pending || task.pending->ready(); });
      if (ready != tasks.end()) return ready;
      if (const auto& first = tasks.front().pending; first && first->wait_for(poll_seconds)) return tasks.begin();
    }
  }

  [[nodiscard]] CompiledOutput make(const CompileTask& task) const {
    if (plan_.format == OutputFormat::embedded_source)
      return embedded_source_output(compiler_, task.file, job::links_of(task.file, options_.settings.build),
                                    task.options, options_.embeds_toolkit_headers);
    if (plan_.format == OutputFormat::embedded_image) return embedded_image_output(compiler_, task.file, task.options);
    if (plan_.is_object) return object_output(compiler_, task.file, task.options);
    return image_output(task.file, task.options,
                        task.pending ? task.pending->get() : compiler_.compile(task.file.input(), task.options));
  }

  void finish(const CompileTask& task) {
    const CompiledOutput compiled = make(task);
    const Origin& origin = compiled.origin;
    const std::filesystem::path& output = plan_.outputs[task.index];
    explain_origin(task.file.name(), origin, options_);
    if (!options_.json) print_compiler_warnings(compiled.warnings);

    CompileOutcome& outcome = outcomes_[task.index];
    if (options_.destination.depfile) outcome.rules = depfile_rules(output, origin.files);
    write_output(output, compiled.bytes);

    const std::string targets = detail::join(compiled.targets, ", ");
    const bool was_built = !origin.target.empty();
    const std::string_view remark =
        was_built ? default_target_remark(targets, options_.settings.build, !gpu_.empty()) : "";
    outcome.line =
        fmt::format("{}: {}{}{}{}{}, {}{}", output.string(), options_.destination.relocatable ? "relocatable " : "",
                    name_of(plan_.format), targets.empty() ? "" : " for ", targets, remark,
                    detail::byte_size(compiled.bytes.size()), origin.cache == CacheUse::hit ? ", from the cache" : "");
    outcome.json.set("file", task.file.name()).set("output", output.string()).set("kind", name_of(plan_.format));
    outcome.json.set("targets", compiled.targets).set("default_target", !remark.empty());
    outcome.json.set("bytes", compiled.bytes.size()).set_origin(origin);
    outcome.json.set("inputs", std::vector<std::string>(origin.files.begin(), origin.files.end()));
    outcome.json.set("warnings", compiled.warnings).set("costs", compiled.costs);
  }

  /// One file's failure is shown and noted, and the batch goes on.
  bool attempt(std::size_t index, const Progress& progress, const std::function<void()>& work) {
    try {
      work();
      return true;
    } catch (const Error& error) {
      progress.hide();
      print_diagnostic("error", error.what());
      outcomes_[index].failure = error.code();
      outcomes_[index].json.set("file", options_.files[index]).set("error", error);
      return false;
    }
  }

  void show_step(std::size_t index, Progress& progress) const {
    progress.advance(options_.files[index] + (outcomes_[index].failure ? " failed" : ""));
  }

  const Options& options_;
  Destinations plan_;
  Compiler compiler_;
  std::string gpu_;
  std::vector<CompileOutcome> outcomes_;
};

}  // namespace

void compile_files(const Options& options, Json& document) {
  Compilation compilation(options);
  if (options.destination.out_dir) {
    compilation.run_batch();
  } else {
    compilation.run_one();
  }
  compilation.report(document);
}

}  // namespace cukload::cli
