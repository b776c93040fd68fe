#include "job/build/build.hpp"

#include "compile/compiler_state.hpp"
#include "image/driver_fit.hpp"
#include "job/build/compile_options.hpp"
#include "job/build/kernel_choice.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"

#include <cstdint>
#include <vector>

namespace cukload::job {
namespace {

int register_cap(const std::string& expression, NameTable names, const CompileOptions& compile) {
  for (const std::string& definition : compile.defines) define(names, definition);
  try {
    const std::int64_t cap = evaluate_integer(expression, names);
    if (cap < 0 || cap > 255) detail::fail(ErrorCode::bad_option, "{} is not from 0 to 255", cap);
    return static_cast<int>(cap);
  } catch (const Error& error) {
    detail::fail(ErrorCode::bad_option, "--maxrregcount: {}", error.what());
  }
}

}  // namespace

BuildRequest::BuildRequest(const JobSpec& job, const std::string& arch) : file_(job.file), spec_(job.build) {
  const std::vector<std::string>& targets = spec_.compile.targets;
  if (links_of(file_, spec_).empty())
    symbols_ = choose_module(file_, job.launches, arch.empty() && !targets.empty() ? targets.front() : arch);
  compile_ = compile_options(file_, spec_, job.launches, arch);
  if (spec_.register_cap)
    compile_.max_registers = register_cap(spec_.register_cap->text, job.launches.front().names, compile_);
}

BuiltFile BuildRequest::finish(const Image& built, const Compiler& compiler,
                               const std::optional<DeviceInfo>& gpu) const {
  // A driver older than the toolkit refuses its cubins, but can assemble plain PTX itself.
  const bool is_plain_ptx = file_.is_ptx() && compile_.link.empty() && compile_.max_registers == 0;
  const bool is_left_to_driver = is_plain_ptx && gpu && detail::is_cubin_too_new(built, gpu->driver_version);
  return {.file = file_,
          .spec = spec_,
          .image = is_left_to_driver ? *file_.image() : built,
          .compile = compile_,
          .gpu = gpu,
          .symbols = symbols_,
          .layouts = file_.source() != nullptr ? std::make_shared<detail::StructLayouts>(compiler, input(), compile_)
                                               : nullptr};
}

Compiler make_isolated_compiler(const CompilerOptions& options) {
  Compiler compiler(options);
  try {
    detail::Dispatcher& dispatcher = detail::Access::state(compiler)->dispatcher();
    dispatcher.always_use_workers();
  } catch (const Error& error) {
    // A cubin needs no toolkit. If a later compile needs one, that compile reports the error.
    if (error.code() != ErrorCode::unavailable) throw;
  }
  return compiler;
}

}  // namespace cukload::job
