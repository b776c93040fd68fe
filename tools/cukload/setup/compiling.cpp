#include "setup/compiling.hpp"

#include <cukload/error.hpp>

#include "compile/compiler_state.hpp"
#include "output/console.hpp"
#include "support/access.hpp"

#include <fmt/core.h>

namespace cukload::cli {

Compiler make_compiler(const Options& options) {
  Compiler compiler({.cache = !options.no_cache, .explain_misses = options.verbose, .workers = options.jobs});
  try {
    detail::Engine& engine = detail::Access::state(compiler)->engine();
    engine.always_use_workers();
    engine.share_precompiled_headers();
  } catch (const Error& error) {
    // A cubin needs no toolkit, and a compile that does will say so.
    if (error.code() != ErrorCode::unavailable) throw;
  }
  return compiler;
}

void open_nvrtc_early(const Compiler& compiler) {
  detail::CompilerState& state = *detail::Access::state(compiler);
  if (state.cache() != nullptr) return;
  static_cast<void>(state.engine().nvrtc());
  state.engine().start_worker();
}

void explain_origin(std::string_view name, const Origin& origin, const Options& options) {
  if (!options.json) {
    for (const std::string& note : origin.notes) print_diagnostic("note", note);
  }
  if (!options.verbose) return;
  if (!origin.compiler.empty())
    print_diagnostic("note",
                     fmt::format("{}: compiled by {}, since {}", name, origin.compiler, origin.compiler_reason));
  const std::string_view reason = options.no_cache ? "--no-cache was given" : std::string_view(origin.cache_reason);
  print_diagnostic("note",
                   fmt::format("{}: cache {}{}{}", name, to_string(origin.cache), reason.empty() ? "" : ": ", reason));
}

}  // namespace cukload::cli
