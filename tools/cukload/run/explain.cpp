#include "run/explain.hpp"

#include "output/console.hpp"
#include "run/command_line.hpp"
#include "setup/compiling.hpp"

namespace cukload::cli {

void explain_build(const Build& build, const Options& options) {
  explain_origin(build.name, build.image.origin(), options);
  if (!options.json) print_compiler_warnings(build.image.warnings());
}

std::exception_ptr explained(const Error& error, const Options& options) {
  std::string text = error.what();
  if (error.code() == ErrorCode::unavailable) {
    text = "nothing was launched: " + text;
  } else if (error.code() == ErrorCode::kernel_fault) {
    text += "\nTo find the line, run:\n  " + sanitizer_command(options);
  }
  return std::make_exception_ptr(Error(error.code(), text));
}

}  // namespace cukload::cli
