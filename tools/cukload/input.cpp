#include "input.hpp"

#include "compile/compiler_state.hpp"
#include "compile/parameter_names.hpp"
#include "image/image_state.hpp"
#include "source/source_state.hpp"
#include "support/access.hpp"
#include "support/file.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace cukload::cli {
namespace {

/// "fill<int,7>" from "fill<int,7>(int*)"; nothing if the name isn't a template instance's.
std::optional<std::string> instance_named(std::string_view kernel) {
  const std::size_t open = kernel.find('<');
  if (open == std::string_view::npos || kernel.find('(') < open) return std::nullopt;
  kernel = detail::trim(kernel);
  for (int depth = 0; kernel.ends_with(')') || (depth > 0 && !kernel.empty()); kernel.remove_suffix(1)) {
    if (kernel.back() == ')') ++depth;
    if (kernel.back() == '(') --depth;
  }
  return std::string(kernel);
}

std::string_view macro_name(std::string_view define) { return define.substr(0, define.find_first_of("=(")); }

}  // namespace

Input::Input(const Options& options) : options_(options) {
  const detail::PhaseTimer timer(Phase::read);
  const bool is_piped = options.file == "-";
  const std::string name = is_piped ? "stdin" : options.file;
  std::string bytes = is_piped ? detail::read_all(STDIN_FILENO, "standard input") : detail::read_file(name);
  if (detail::is_source(bytes)) {
    Costs costs;
    costs.add(timer.stop());
    source_ = detail::make_source(name, bytes, std::move(costs));
    defaults_ = read_file_defaults(source_->code(), name);
    return;
  }
  detail::ImageState image = detail::read_image(name, std::move(bytes));
  image.costs.add(timer.stop());
  if (image.format == ImageFormat::ptx) defaults_ = read_file_defaults(image.bytes, name);
  image_ = detail::make_image(std::move(image));
}

void Input::prepare() const {
  if (is_source()) static_cast<void>(detail::Access::state(compiler_)->nvrtc());
}

CompileOptions Input::compile_options(const std::string& gpu) const {
  CompileOptions options = options_.compile;
  options.gpu = gpu;
  options.standard = options_.standard.value_or(defaults_.common.standard.value_or(options.standard));
  for (const std::string& define : defaults_.common.compile.defines) {
    if (std::ranges::find(options.defines, macro_name(define), macro_name) == options.defines.end()) {
      options.defines.push_back(define);
    }
  }
  if (auto typed = instance_named(options_.kernel.value_or(""))) {
    options.instantiate.push_back(std::move(*typed));
    return options;
  }
  for (const Options& section : defaults_.sections) {
    if (auto instance = instance_named(section.kernel.value_or("")))
      options.instantiate.push_back(std::move(*instance));
  }
  return options;
}

Image Input::build(const std::string& gpu) const {
  if (source_) return compiler_.compile(*source_, compile_options(gpu));
  return image_.value();  // NOLINT(bugprone-unchecked-optional-access): the constructor sets one of the two.
}

Hints Input::hints(const KernelInfo& kernel) const {
  if (!source_) return {};
  detail::Declarations declared;
  detail::find_declarations(detail::lex(source_->code()), declared);
  std::vector<const detail::DeclaredKernel*> candidates;
  candidates.reserve(declared.kernels.size());
  for (const detail::DeclaredKernel& candidate : declared.kernels) candidates.push_back(&candidate);
  const detail::DeclaredKernel* found = detail::declaration_of(kernel, candidates);
  if (found == nullptr) return {};
  return {.dimensions = found->dimensions, .uses_dynamic_shared = found->uses_dynamic_shared};
}

std::string Input::describe(const Image& image, bool has_gpu) const {
  const std::string targets = detail::join(image.targets(), ", ");
  if (!is_source()) return fmt::format("{}, {} for {}", image.name(), to_string(image.format()), targets);
  const bool is_default = !has_gpu && options_.compile.targets.empty();
  return fmt::format("{}, compiled for {}{}", image.name(), targets, is_default ? " (the default with no GPU)" : "");
}

}  // namespace cukload::cli
