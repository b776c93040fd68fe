#include "against/reference.hpp"

#include "image/names/lookup.hpp"
#include "options/spelling.hpp"
#include "output/files.hpp"
#include "plan/launch_shape.hpp"
#include "run/command_line.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

bool is_same_input(const ReferenceRequest& request, const Options& options) {
  return !request.file || is_same_file(*request.file, options.files.front());
}

/// The command line's options for the compiler, with the reference's own words over them.
Options options_for(const ReferenceRequest& request, const Options& checked) {
  Options options{.verb = checked.verb, .json = checked.json, .files = {request.file.value_or(checked.files.front())}};
  options.words = {checked.words.front(), "run", options.files.front()};
  options.compile = checked.compile;
  options.standard = checked.standard;
  options.device = checked.device;
  if (is_same_input(request, checked)) options.links = checked.links;
  if (!request.own.compile.targets.empty()) options.compile.targets.clear();
  const std::vector<std::string>& own_defines = request.own.compile.defines;
  std::erase_if(options.compile.defines, [&](const std::string& define) {
    return std::ranges::find(own_defines, macro_name(define), macro_name) != own_defines.end();
  });
  parse_reference_words(request.words, options);
  options.kernel = request.own.kernel;
  return options;
}

/// Six versions in one file need one compile, and standard input can't be read again.
std::optional<Build> shared_build(const ReferenceRequest& request, const Options& own, const Options& options,
                                  const Build& checked) {
  if (!is_same_input(request, options)) return std::nullopt;
  const auto words_of = [](const Options& of) { return compile_words(of.compile, of.standard, of.links); };
  const bool is_standard_input = options.files.front() == "-";
  if (words_of(own) != words_of(options) || !own.kernel) {
    if (!is_standard_input) return std::nullopt;
    detail::fail(ErrorCode::bad_option, "standard input can't be compiled a second time; put the source in a file");
  }
  try {
    static_cast<void>(checked.image.kernel(*own.kernel));
  } catch (const Error&) {
    if (is_standard_input) throw;
    return std::nullopt;  // It may be a template's instance, or in another of a binary's modules.
  }
  Build build = checked;
  build.kernel = own.kernel;
  return build;
}

/// Takes over each part of the launch that neither the reference's words nor its own comment give.
class ShapeHeir {
public:
  ShapeHeir(Request& own, const Request& by_file, std::vector<std::string>& inherited)
      : own_(own), by_file_(by_file), inherited_(inherited) {}

  void inherit(const Request& typed, const Plan& plan, const KernelInfo& kernel) {
    const LaunchConfig& config = plan.config;
    const bool has_own_shape = own_.grid || own_.block || by_file_.grid || by_file_.block;
    // What was typed is taken as text, so that an expression follows the reference's own macros.
    if (config.grid.given())
      take(&Request::grid, "--grid", typed.grid.value_or(extents_text(plan.as_typed(config.grid))));
    if (config.block.given() && !kernel.required_block.given() && (config.grid.given() || typed.block)) {
      take(&Request::block, "--block", typed.block.value_or(extents_text(config.block)));
    }
    if (config.shared_bytes != 0) {
      take(&Request::shared, "--shared", typed.shared.value_or(std::to_string(config.shared_bytes)));
    }
    if (has_own_shape) return;
    if (config.cluster.given() && !plan.program.given())
      take(&Request::cluster, "--cluster", extents_text(config.cluster));
    if (config.cooperative && !std::exchange(own_.cooperative, true)) inherited_.emplace_back("--cooperative");
  }

private:
  void take(std::optional<std::string> Request::* part, std::string_view option, const std::string& text) {
    if (own_.*part || by_file_.*part) return;
    own_.*part = text;
    inherited_.push_back(fmt::format("{} {}", option, shell_quoted(text)));
  }

  Request& own_;
  const Request& by_file_;
  std::vector<std::string>& inherited_;
};

/// The parts of the launch that a comment gives for the reference alone. What is typed overrides the others.
Request shape_by_file(const Selection& selection, const Build& build, const Job& checked, bool is_same_file) {
  Request shape = selection.choice.defaults->request;
  if (!is_same_file) return shape;
  if (selection.choice.kernel->symbol == checked.kernel->symbol) return {};
  for (const auto part : {&Request::grid, &Request::block, &Request::shared, &Request::cluster}) {
    if (shape.*part == build.defaults.common.request.*part) (shape.*part).reset();
  }
  return shape;
}

Selection select_reference(const Build& build, const Options& options) {
  try {
    return select_kernel(build, options);
  } catch (const Error& error) {
    if (options.kernel || error.code() != ErrorCode::ambiguous) throw;
    detail::fail(error.code(), "{} has several kernels; name one as FILE:KERNEL. 'cukload inspect' lists them",
                 build.name);
  }
}

ReferenceJob prepare_reference(const std::string& text, const Prepared& checked, const Options& options,
                               const std::function<Build(const Options&)>& compile) {
  ReferenceRequest request = read_reference(text);
  Options own = options_for(request, options);
  std::optional<Build> shared = shared_build(request, own, options, checked.build);
  Build build = shared ? std::move(*shared) : compile(own);
  const Selection selection = select_reference(build, own);
  const KernelInfo& kernel = *selection.choice.kernel;

  std::vector<std::string> inherited;
  const Request by_file = shape_by_file(selection, build, checked.job, is_same_input(request, options));
  ShapeHeir(own.request, by_file, inherited)
      .inherit(options.request, checked.job.plan, selection.hints.kernel.value_or(kernel));
  if (!own.request.seed) own.request.seed = std::to_string(checked.job.plan.seed);
  own.request.names = checked.job.plan.names;
  for (const std::string& macro : build.compile.defines) define(own.request.names, macro);
  SharedInputs inputs(checked.job, kernel);
  inputs.complete(own, selection.image);

  // What its comment expects was written for the comment's inputs.
  Options defaults = *selection.choice.defaults;
  defaults.prints.clear();
  defaults.expects.clear();
  defaults.rtols.clear();
  defaults.atols.clear();
  Job job = make_job(selection.image, {.kernel = &kernel, .defaults = &defaults}, own, selection.hints, build.gpu);
  std::vector<BufferPair> pairs = inputs.fill(job);
  std::string label =
      (request.file ? *request.file + ':' : "") + own.kernel.value_or(detail::selector(job.image, kernel));
  return {.request = std::move(request),
          .label = std::move(label),
          .build = std::move(build),
          .job = std::move(job),
          .pairs = std::move(pairs),
          .inherited = std::move(inherited)};
}

}  // namespace

std::vector<ReferenceJob> prepare_references(const Prepared& checked, const Options& options, const Compiler& compiler,
                                             const GpuStartup& startup, const BuildObserver& on_built) {
  const auto compile = [&](const Options& own) {
    Build build = build_file(own, compiler, startup);
    if (on_built) on_built(build);
    return build;
  };
  std::vector<ReferenceJob> references;
  for (const std::string& text : options.against) {
    try {
      references.push_back(prepare_reference(text, checked, options, compile));
    } catch (const Error& error) {
      detail::fail(error.code(), "--against {}: {}", shell_quoted(text), error.what());
    }
  }
  return references;
}

}  // namespace cukload::cli
