#include "run/kernel_choice.hpp"

#include "image/image_state.hpp"
#include "image/lookup.hpp"
#include "options/spelling.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

[[noreturn]] void ask_which(const Image& image, const Options& options) {
  constexpr std::size_t most_listed = 50;
  const std::vector<KernelInfo>& kernels = image.kernels();
  const std::vector<std::string>& templates = detail::Access::state(image)->templates;
  if (kernels.empty() && templates.empty()) {
    detail::fail(ErrorCode::bad_image, "{} has no kernel; a kernel is a __global__ function", image.name());
  }

  std::string command;
  for (const std::string& word : options.words) command += shell_quoted(word) + ' ';
  std::string text = kernels.empty() ? "only template kernels" : detail::counted(kernels.size(), "kernel");
  text += "; choose one with -k:";
  for (const KernelInfo& kernel : std::span(kernels).first(std::min(kernels.size(), most_listed))) {
    text += fmt::format("\n  {}-k {}", command, shell_quoted(detail::selector(image, kernel)));
  }
  if (kernels.size() > most_listed) {
    text += fmt::format("\nand {} more, which 'cukload inspect' lists", kernels.size() - most_listed);
  }
  for (const std::string& name : templates) {
    text += fmt::format("\n{} is a template: put its arguments in -k {}", name, shell_quoted(name + "<...>"));
  }
  detail::fail(ErrorCode::ambiguous, "{} has {}", image.name(), text);
}

/// A section for another instance of a template names a kernel that wasn't compiled.
bool is_section_for(const Options& section, const Image& image, const KernelInfo& kernel) {
  try {
    return image.kernel(section.kernel.value_or("")).symbol == kernel.symbol;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

KernelChoice choose_kernel(const Image& image, const Options& options, const FileDefaults& defaults) {
  const KernelInfo* kernel = nullptr;
  if (options.kernel) {
    kernel = &image.kernel(*options.kernel);
  } else if (defaults.sections.size() == 1) {
    kernel = &image.kernel(defaults.sections.front().kernel.value_or(""));
  } else if (image.kernels().size() == 1) {
    kernel = &image.kernels().front();
  } else {
    ask_which(image, options);
  }
  for (const Options& section : defaults.sections) {
    if (is_section_for(section, image, *kernel)) return {.kernel = kernel, .defaults = &section};
  }
  return {.kernel = kernel, .defaults = &defaults.common};
}

}  // namespace cukload::cli
