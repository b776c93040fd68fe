#include "compile/build.hpp"
#include "output/console.hpp"
#include "output/explain.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "verbs/shared/engine_options.hpp"
#include "verbs/shared/open_job.hpp"
#include "verbs/verbs.hpp"

#include <exception>

namespace cukload::cli {
namespace {

/// Which text a compiler gets can depend on how an earlier attempt ended, so this does compile.
void compile_for_text(const job::KernelFile& file, const Options& options, std::vector<std::string>& texts,
                      Json& document) {
  const Compiler compiler = make_compiler(options);
  detail::CompilerState& state = *detail::Access::state(compiler);
  CompileOptions compile = compile_options_for(file, options, gpu_arch(compiler, options));
  if (options.destination.relocatable) compile.link.clear();
  detail::Stop stop;
  stop.allow_seconds(compile.timeout_seconds);

  detail::Build build(state, read_units(file.input(), compile, state), compile, detail::Dispatcher::Place::here, stop);
  build.keep_compiled_texts(texts);
  const auto report = [&](const auto& built) {
    explain_origin(file.name(), built.origin(), options);
    if (!options.json) print_compiler_warnings(built.warnings());
    document.set_origin(built.origin()).set("warnings", built.warnings());
  };
  if (options.destination.relocatable) {
    report(build.object());
  } else {
    report(build.image());
  }
}

}  // namespace

void show_source(const Options& options, Json& document) {
  if (options.files.size() > 1) {
    detail::fail(ErrorCode::bad_option, "--show-source takes one file, not {}; add others with --link",
                 options.files.size());
  }
  const job::KernelFile file = open_file(options.files.front(), options.settings.build);
  if (file.source() == nullptr) {
    detail::fail(ErrorCode::bad_option, "--show-source is for CUDA source, and {} is {}", file.name(), file.kind());
  }
  document.set("file", file.name());

  std::vector<std::string> texts;
  std::exception_ptr failure;
  try {
    compile_for_text(file, options, texts, document);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  std::string all;
  for (const std::string& text : texts) all.append(text).append(text.empty() || text.ends_with('\n') ? "" : "\n");
  if (options.json) {
    document.set("source", all);
  } else {
    print(all);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cukload::cli
