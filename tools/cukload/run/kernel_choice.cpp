#include "run/kernel_choice.hpp"

#include "compile/inputs/input_file.hpp"
#include "image/image_state.hpp"
#include "image/names/lookup.hpp"
#include "options/spelling.hpp"
#include "run/command_line.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

constexpr std::size_t most_listed = 50;

[[noreturn]] void fail_no_kernel(std::string_view file) {
  detail::fail(ErrorCode::bad_image, "{} has no kernel; a kernel is a __global__ function", file);
}

/// A command to paste for each of `choices`, which are the first of `count` kernels.
std::string offer(const std::vector<std::string>& choices, std::size_t count, const Options& options) {
  const std::string command = shell_line(options.words);
  std::string text = count == 0 ? "only template kernels" : detail::counted(count, "kernel");
  text += "; choose one with -k:";
  for (const std::string& choice : choices) text += fmt::format("\n  {} -k {}", command, shell_quoted(choice));
  if (count > choices.size())
    text += fmt::format("\nand {} more, which 'cukload inspect' lists", count - choices.size());
  return text;
}

[[noreturn]] void ask_which(const Image& image, const Options& options) {
  const std::vector<KernelInfo>& kernels = image.kernels();
  const std::vector<std::string>& templates = detail::Access::state(image)->templates;
  if (kernels.empty() && templates.empty()) fail_no_kernel(image.name());

  std::vector<std::string> choices;
  for (const KernelInfo& kernel : std::span(kernels).first(std::min(kernels.size(), most_listed))) {
    choices.push_back(detail::selector(image, kernel));
  }
  std::string text = offer(choices, kernels.size(), options);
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

std::optional<std::string> choose_module(InputFile& input, const Options& options, std::string_view gpu) {
  if (input.binary() == nullptr || !input.links().empty() || detail::is_relocatable(*input.binary()))
    return options.kernel;
  const Binary binary = *input.binary();
  const detail::Catalog& catalog = detail::catalog_of(binary, gpu);
  if (catalog.kernel_count() == 0) fail_no_kernel(binary.name());
  if (!options.kernel && catalog.kernel_count() > 1) {
    detail::fail(ErrorCode::ambiguous, "{} has {}", binary.name(),
                 offer(catalog.kernel_choices(binary, most_listed), catalog.kernel_count(), options));
  }
  const detail::Found found =
      catalog.kernel(binary, options.kernel ? *options.kernel : catalog.kernel_choices(binary, 1).front());
  input.narrow(detail::input_at(binary, found.location));
  return found.symbol;
}

KernelChoice choose_kernel(const Image& image, const std::optional<std::string>& name, const Options& options,
                           const FileDefaults& defaults) {
  const KernelInfo* kernel = nullptr;
  if (name) {
    kernel = &image.kernel(*name);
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
