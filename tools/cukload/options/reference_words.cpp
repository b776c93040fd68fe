#include "options/reference_words.hpp"

#include "options/kernel_words.hpp"
#include "options/options.hpp"
#include "options/spelling.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace cukload::cli {
namespace {

ReferenceWords split_reference(const std::string& text) {
  const KernelWords split = split_kernel_words(text);
  ReferenceWords reference{.text = text, .file = split.file, .words = split.words, .later = split.later};
  if (detail::lower_case(split.file.value_or("")).ends_with(".py")) {
    if (split.kernel.empty() || !split.words.empty() || !split.later.empty())
      detail::fail(ErrorCode::bad_option, "write a reference in Python as FILE.py:FUNCTION, with no other words");
    reference.function = split.kernel;
    return reference;
  }
  const Options own = parse_reference_words(reference.words);
  reference.settings = own.settings;
  reference.options_files = own.options_files;
  for (const std::string& step : split.later) add_step(step, reference.settings);
  std::optional<std::string>& kernel = reference.settings.launch.kernel;
  if (!kernel && !split.kernel.empty()) kernel = split.kernel;
  const job::CheckSpec& checks = reference.settings.checks;
  if (reference.file.value_or("x").empty() || (!reference.file && !kernel)) {
    detail::fail(ErrorCode::bad_option, "begin with KERNEL or FILE:KERNEL, as in 'naive.cu:gemm --block 16,16'");
  }
  const bool is_about_whole_run = !checks.prints.empty() || !checks.expects.empty() || !checks.rtols.empty() ||
                                  !checks.atols.empty() || own.show_source || own.no_cache ||
                                  !own.system_include_dirs.empty() || own.device.value_or(0) != 0;
  if (is_about_whole_run) {
    detail::fail(ErrorCode::bad_option,
                 "--print, --expect, --rtol, --atol, --show-source, --no-cache and --device belong outside the quotes");
  }
  return reference;
}

}  // namespace

std::string describe_reference(const std::string& text) { return "--against " + shell_quoted(text); }

ReferenceWords read_reference(const std::string& text) {
  try {
    return split_reference(text);
  } catch (const Error& error) {
    detail::fail(error.code(), "{}: {}", describe_reference(text), error.what());
  }
}

}  // namespace cukload::cli
