#include "compile/workers/protocol.hpp"

#include "support/toolkit/build_info.hpp"

#include <unistd.h>

#include <new>

namespace cukload::detail {

std::string greeting() { return "cukload worker " + std::string(build_id()); }

WorkerSetup WorkerSetup::describe(const Toolkit& toolkit, int idle_ms) {
  return {.parent = ::getpid(),
          .idle_ms = idle_ms,
          .root = toolkit.root,
          .nvrtc = toolkit.nvrtc,
          .include_dirs = {toolkit.include_dirs.begin(), toolkit.include_dirs.end()},
          .found_by = toolkit.found_by};
}

Toolkit WorkerSetup::toolkit() const {
  return {
      .root = root, .nvrtc = nvrtc, .include_dirs = {include_dirs.begin(), include_dirs.end()}, .found_by = found_by};
}

PackedException PackedException::current() {
  try {
    throw;
  } catch (const CompileError& error) {
    std::string summary = error.what();
    if (!error.log().empty()) summary.resize(summary.size() - error.log().size() - 1);
    return {.kind = Kind::compile_error, .message = summary, .log = error.log()};
  } catch (const Error& error) {
    return {.kind = Kind::error, .code = error.code(), .message = error.what()};
  } catch (const std::bad_alloc&) {
    return {.kind = Kind::bad_alloc};
  } catch (const std::exception& error) {
    return {.kind = Kind::error, .message = std::string("the compiler's worker failed: ") + error.what()};
  }
}

void PackedException::throw_if_any() const {
  switch (kind) {
    case Kind::none: return;
    case Kind::error: throw Error(code, message);
    case Kind::compile_error: throw CompileError(message, log);
    case Kind::bad_alloc: throw std::bad_alloc();
  }
}

}  // namespace cukload::detail
