#include "setup/input_file.hpp"

#include "compile/inputs/input_file.hpp"
#include "compile/inputs/input_state.hpp"
#include "compile/inputs/unit.hpp"
#include "image/target.hpp"
#include "options/spelling.hpp"
#include "output/files.hpp"
#include "output/outputs.hpp"
#include "setup/named_files.hpp"
#include "support/access.hpp"
#include "support/os/file.hpp"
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

std::variant<Input, Binary> read(const std::string& file, const std::string& name) {
  const detail::PhaseTimer timer(Phase::read);
  return detail::open_input(
      name,
      file == "-" ? detail::FileBytes(detail::read_all(STDIN_FILENO, "standard input")) : detail::FileBytes::open(file),
      timer);
}

template <class Kind>
const Kind* held(const std::variant<Input, Binary>& content) noexcept {
  const auto* input = std::get_if<Input>(&content);
  return input == nullptr ? nullptr : std::get_if<Kind>(&detail::Access::state(*input)->value);
}

/// The default, unless the PTX can't be assembled for that.
std::string target_without_gpu(const Image& ptx) {
  detail::Target own = detail::parse_target(ptx.targets().front());
  if (own.variant == detail::Target::Variant::plain && runs_on(own, detail::parse_target(default_gpu).number)) {
    return std::string(default_gpu);
  }
  own.is_ptx = false;
  return to_string(own);
}

}  // namespace

InputFile::InputFile(const std::string& file, const Options& options)
    : options_(options), name_(file == "-" ? "stdin" : file), content_(read(file, name_)) {
  if (const Source* code = source()) defaults_ = read_file_defaults(code->code(), name_);
  if (is_ptx()) defaults_ = read_file_defaults(as_text(image()->data()), name_);

  const auto add_link = [&](const std::filesystem::path& link) {
    const auto is_it = [&](const std::filesystem::path& other) { return is_same_file(link, other); };
    if (!is_it(file) && std::ranges::none_of(links_, is_it)) links_.push_back(link);
  };
  for (const auto& link : options.links) add_link(link);
  for (const auto& link : defaults_.common.links) add_link(defaults_.common.request.folder / link);

  protect_inputs(options);
  protect_inputs(defaults_.common);
  for (const Options& section : defaults_.sections) protect_inputs(section);
  if (has_existing_outputs()) protect_headers();
}

void InputFile::protect_headers() const {
  const CompileOptions options = compile_options({});
  const Compiler compiler({.cache = false});
  const auto protect = [&](const Input& input) {
    const detail::Unit unit(input, options, *detail::Access::state(compiler));
    for (const std::filesystem::path& file : unit.files()) protect_input(file);
  };
  if (source() != nullptr) protect(input());
  for (const std::filesystem::path& link : links_) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(link, ignored)) protect(link);
  }
}

Input InputFile::input() const {
  return binary() != nullptr ? detail::whole_input(*binary()) : std::get<Input>(content_);
}

const Source* InputFile::source() const noexcept { return held<Source>(content_); }
const Image* InputFile::image() const noexcept { return held<Image>(content_); }
bool InputFile::is_ptx() const noexcept { return image() != nullptr && image()->format() == ImageFormat::ptx; }

std::string_view InputFile::kind() const noexcept {
  if (const Image* loadable = image()) return to_string(loadable->format());
  if (const auto* object = held<Object>(content_)) return to_string(object->format());
  return binary() != nullptr ? to_string(binary()->format()) : "source";
}

CompileOptions InputFile::compile_options(const std::string& gpu) const {
  CompileOptions options = options_.compile;
  options.gpu = gpu;
  if (is_ptx() && gpu.empty() && options.targets.empty()) options.targets = {target_without_gpu(*image())};
  options.link.assign(links_.begin(), links_.end());
  options.lto = options.lto || defaults_.common.compile.lto;
  options.standard = options_.standard.value_or(defaults_.common.standard.value_or(options.standard));
  for (const std::string& define : defaults_.common.compile.defines) {
    if (std::ranges::find(options.defines, macro_name(define), macro_name) == options.defines.end()) {
      options.defines.push_back(define);
    }
  }

  const auto instantiate = [&](const std::optional<std::string>& kernel) {
    if (auto instance = instance_named(kernel.value_or(""))) options.instantiate.push_back(std::move(*instance));
  };
  if (options_.verb == Verb::compile) std::ranges::for_each(options_.earlier_kernels, instantiate);
  instantiate(options_.kernel);
  if (!options.instantiate.empty()) return options;
  for (const Options& section : defaults_.sections) instantiate(section.kernel);
  return options;
}

std::string InputFile::describe(const Image& built, bool has_gpu) const {
  const std::string targets = detail::join(built.targets(), ", ");
  const Origin& origin = built.origin();
  if (origin.target.empty()) return fmt::format("{}, {} for {}", name_, to_string(built.format()), targets);
  std::string_view work = "linked";
  if (links_.empty() && is_ptx()) work = "assembled";
  if (source() != nullptr) work = links_.empty() ? "compiled" : "compiled and linked";
  return fmt::format("{}, {} for {}{}{}", name_, work, targets, default_target_remark(targets, options_, has_gpu),
                     origin.cache == CacheUse::hit ? ", from the cache" : "");
}

std::string_view default_target_remark(std::string_view targets, const Options& options, bool has_gpu) {
  const std::optional<detail::Target> target = detail::try_parse_target(targets);
  const bool is_default = target && target->number == detail::parse_target(default_gpu).number;
  return is_default && !has_gpu && options.compile.targets.empty() ? " (the default with no GPU)" : "";
}

}  // namespace cukload::cli
