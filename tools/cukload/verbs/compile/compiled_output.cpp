#include "verbs/compile/compiled_output.hpp"

#include "compile/inputs/input_state.hpp"
#include "image/target.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/os/paths.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <set>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;

void require_targets(const Image& image, const std::vector<std::string>& targets) {
  for (const std::string& target : targets) {
    const auto is_it = [&](const std::string& held) {
      return detail::parse_target(held).number == detail::parse_target(target).number;
    };
    if (std::ranges::none_of(image.targets(), is_it)) {
      detail::fail(ErrorCode::wrong_target, "{} is already built, for {}; code for {} takes its source or PTX",
                   image.name(), detail::join(image.targets(), ", "), target);
    }
  }
}

}  // namespace

Origin with_input(Origin origin, const job::KernelFile& file) {
  origin.files.insert(origin.files.begin(), file.name());
  std::set<fs::path> seen;
  // Standard input and pipes are nothing that a build system could watch.
  std::erase_if(origin.files, [&](const fs::path& path) {
    std::error_code ignored;
    return !fs::is_regular_file(path, ignored) || !seen.insert(detail::resolved(path)).second;
  });
  return origin;
}

CompileOptions for_format(CompileOptions options, OutputFormat format) {
  switch (format) {
    case OutputFormat::cubin: options.format = ImageFormat::cubin; break;
    case OutputFormat::ptx: options.format = ImageFormat::ptx; break;
    case OutputFormat::fatbin: options.format = ImageFormat::fatbin; break;
    case OutputFormat::embedded_image:
    case OutputFormat::embedded_source:
    case OutputFormat::ltoir: break;
  }
  return options;
}

CompiledOutput image_output(const job::KernelFile& file, const CompileOptions& options, const Image& image) {
  if (file.image() != nullptr && !file.is_ptx()) require_targets(image, options.targets);
  return {.bytes = std::string(detail::as_text(image.data())),
          .targets = image.targets(),
          .warnings = image.warnings(),
          .origin = with_input(image.origin(), file),
          .costs = image.costs()};
}

CompiledOutput object_output(const Compiler& compiler, const job::KernelFile& file, CompileOptions options) {
  if (file.source() == nullptr) {
    detail::fail(ErrorCode::bad_option, "LTO-IR and relocatable code are made from source, and {} is {}", file.name(),
                 file.kind());
  }
  // What the file's comment says about linking is for whoever links it.
  options.link.clear();
  options.lto = !options.format;
  const Object object = compiler.compile_object(*file.source(), options);
  return {.bytes = std::string(detail::as_text(object.data())),
          .targets = {object.origin().target},
          .warnings = object.warnings(),
          .origin = with_input(object.origin(), file),
          .costs = detail::Access::state(object)->costs};
}

}  // namespace cukload::cli
