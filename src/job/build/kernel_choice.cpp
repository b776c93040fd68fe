#include "job/build/kernel_choice.hpp"

#include "compile/inputs/input_file.hpp"
#include "image/driver_fit.hpp"
#include "image/image_state.hpp"
#include "image/names/lookup.hpp"
#include "image/target.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace cukload::job {
namespace {

constexpr std::size_t most_listed = 50;

[[noreturn]] void fail_no_kernel(std::string_view file) {
  detail::fail(ErrorCode::bad_image, "{} has no kernel; a kernel is a __global__ function", file);
}

[[noreturn]] void ask_which(const Image& image) {
  const std::vector<KernelInfo>& kernels = image.kernels();
  KernelChoiceNeeded::Choices choices{
      .file = image.name(), .count = kernels.size(), .templates = detail::Access::state(image)->templates};
  if (kernels.empty() && choices.templates.empty()) fail_no_kernel(image.name());
  for (const KernelInfo& kernel : std::span(kernels).first(std::min(kernels.size(), most_listed))) {
    choices.names.push_back(detail::selector(image, kernel));
  }
  throw KernelChoiceNeeded(std::move(choices));
}

/// The code that the GPU would load. With no GPU, a fatbin's first member is used.
Image loadable(const BuiltFile& build) {
  const Image& image = build.image;
  const auto& targets = build.spec.compile.targets;
  if (!build.gpu) {
    if (image.format() != ImageFormat::fatbin && targets.empty()) return image;
    return image.select(targets.empty() ? image.targets().front() : targets.front());
  }
  const std::string& arch = build.gpu->arch;
  if (!image.origin().target.empty() && targets.size() == 1 &&
      !runs_on(detail::parse_target(targets.front()), detail::parse_target(arch).number)) {
    detail::fail(ErrorCode::wrong_target, "code for {} doesn't run on this {} GPU; leave out -arch", targets.front(),
                 arch);
  }
  Image selected = image.select(arch);
  detail::require_readable_ptx(selected, build.gpu->driver_version);
  return selected;
}

/// A section for another instance of a template names a kernel that wasn't compiled.
bool is_section_for(const JobSettings& section, const Image& image, const KernelInfo& kernel) {
  try {
    return image.kernel(section.launch.kernel.value_or("")).symbol == kernel.symbol;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

KernelChoiceNeeded::KernelChoiceNeeded(Choices choices)
    : Error(ErrorCode::ambiguous, fmt::format("{} has {} and {}; name the one to launch", choices.file,
                                              detail::counted(choices.count, "kernel"),
                                              detail::counted(choices.templates.size(), "template"))),
      choices_(std::make_shared<Choices>(std::move(choices))) {}

std::map<std::string, std::string> choose_module(KernelFile& file, std::span<const LaunchSpec> launches,
                                                 std::string_view gpu) {
  if (file.binary() == nullptr || detail::is_relocatable(*file.binary())) return {};
  const Binary binary = *file.binary();
  const detail::Catalog& catalog = detail::catalog_of(binary, gpu);
  if (catalog.kernel_count() == 0) fail_no_kernel(binary.name());
  std::map<std::string, std::string> symbols;
  for (const LaunchSpec& launch : launches) {
    if (!launch.kernel && catalog.kernel_count() > 1) {
      throw KernelChoiceNeeded({.file = binary.name(),
                                .count = catalog.kernel_count(),
                                .names = catalog.kernel_choices(binary, most_listed)});
    }
    const detail::FoundSymbol found =
        catalog.kernel(binary, launch.kernel ? *launch.kernel : catalog.kernel_choices(binary, 1).front());
    if (symbols.empty()) file.narrow(detail::input_at(binary, found.location));
    symbols.emplace(launch.kernel.value_or(""), found.symbol);
  }
  return symbols;
}

KernelChoice choose_kernel(const BuiltFile& build, const std::optional<std::string>& name) {
  const FileDefaults& defaults = build.file.defaults();
  KernelChoice choice{.image = loadable(build), .defaults = &defaults.common};
  const Image& image = choice.image;
  if (const auto found = build.symbols.find(name.value_or("")); found != build.symbols.end()) {
    choice.kernel = &image.kernel(found->second);
  } else if (name) {
    choice.kernel = &image.kernel(*name);
  } else if (defaults.sections.size() == 1) {
    choice.kernel = &image.kernel(defaults.sections.front().launch.kernel.value_or(""));
  } else if (image.kernels().size() == 1) {
    choice.kernel = &image.kernels().front();
  } else {
    ask_which(image);
  }
  const auto section = std::ranges::find_if(
      defaults.sections, [&](const JobSettings& each) { return is_section_for(each, image, *choice.kernel); });
  if (section != defaults.sections.end()) choice.defaults = &*section;
  return choice;
}

}  // namespace cukload::job
