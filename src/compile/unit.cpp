#include "compile/unit.hpp"

#include "compile/compiler_state.hpp"
#include "source/embedding.hpp"
#include "source/macro_name.hpp"
#include "source/snapshot.hpp"
#include "source/source_state.hpp"
#include "support/access.hpp"
#include "support/costs.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::detail {
namespace {

/// A flag that goes to NVRTC unread could name a file, or a macro that names one, behind the scanner's back.
std::string why_flags_are_untracked(const std::vector<std::string>& flags) {
  constexpr std::array<std::string_view, 7> readers{
      "-I", "-include", "--include-path", "--pre-include", "-use-pch", "--use-pch", "@"};
  for (const std::string& flag : flags) {
    const bool reads =
        std::ranges::any_of(readers, [&](std::string_view start) { return trim(flag).starts_with(start); });
    if (reads || contains(flag, "options-file")) return "the flag " + flag + " makes NVRTC read files itself";
  }
  return {};
}

}  // namespace

std::vector<std::string> all_defines(const CompileOptions& options) {
  std::vector<std::string> defines = options.defines;
  for (std::size_t i = 0; i < options.flags.size(); ++i) {
    for (const std::string_view start : {"-D", "--define-macro=", "--define-macro"}) {
      if (!options.flags[i].starts_with(start)) continue;
      const std::string_view rest = trim(std::string_view(options.flags[i]).substr(start.size()));
      defines.emplace_back(rest.empty() && i + 1 < options.flags.size() ? options.flags[i + 1] : rest);
      break;
    }
  }
  return defines;
}

std::string language_standard(const CompileOptions& options) {
  return options.standard.empty() ? "c++17" : options.standard;
}

Unit::Unit(const Input& input, const CompileOptions& options, CompilerState& compiler) : input_(with_content(input)) {
  if (const auto* source = std::get_if<Source>(&Access::state(input_)->value)) {
    scan(*source, own_options(options), compiler);
  } else if (image() != nullptr) {
    name_ = image()->name();
    files_ = image()->origin().files;
    costs_ = image()->costs();
  } else {
    name_ = object()->name();
    files_ = object()->origin().files;
    costs_ = Access::state(*object())->costs;
  }
}

void Unit::scan(const Source& source, const CompileOptions& options, CompilerState& compiler) {
  name_ = source.name();
  costs_ = source.costs();
  const PhaseTimer timer(Phase::read);
  tree_ = scan_includes(source, {.include_dirs = options.include_dirs,
                                 .toolkit_dirs = compiler.toolkit().include_dirs,
                                 .defines = all_defines(options),
                                 .has_line_info = options.line_info || options.debug});
  if (tree_->files.size() > 1) add_cost(costs_, timer.stop());
  untracked_because_ = why_flags_are_untracked(options.flags);
  if (untracked_because_.empty()) untracked_because_ = why_no_snapshot(*tree_);
  if (!untracked_because_.empty() && embedding() != nullptr && embedding()->files.size() > 1) {
    fail(ErrorCode::bad_option, "can't compile {} with its embedded headers, since {}", name_, untracked_because_);
  }

  // Only a source that came from a file was read.
  if (source.costs().has(Phase::read)) files_.emplace_back(name_);
  for (std::size_t i = 1; i < tree_->files.size(); ++i) {
    const std::string_view path = tree_->files[i].path;
    if (embedding() != nullptr && path.starts_with(embedded_folder)) continue;
    files_.emplace_back(path.substr(path.starts_with("./") ? 2 : 0));
  }
}

std::vector<Unit> read_units(const Input& input, const CompileOptions& options, CompilerState& compiler) {
  std::vector<Unit> units;
  units.reserve(options.link.size() + 1);
  units.emplace_back(input, options, compiler);
  for (const Input& more : options.link) units.emplace_back(more, options, compiler);
  return units;
}

const Image* Unit::image() const noexcept { return std::get_if<Image>(&Access::state(input_)->value); }
const Object* Unit::object() const noexcept { return std::get_if<Object>(&Access::state(input_)->value); }

const Embedding* Unit::embedding() const noexcept {
  const auto* source = std::get_if<Source>(&Access::state(input_)->value);
  return source != nullptr ? Access::state(*source)->embedding.get() : nullptr;
}

CompileOptions Unit::own_options(CompileOptions given) const {
  const Embedding* own = embedding();
  if (own == nullptr) return given;
  const std::vector<std::string> overriding = all_defines(given);
  for (const std::string& define : own->defines) {
    if (std::ranges::count(overriding, macro_name(define), macro_name) == 0) given.defines.push_back(define);
  }
  for (const std::string& instance : own->instantiate) {
    if (std::ranges::count(given.instantiate, instance) == 0) given.instantiate.push_back(instance);
  }
  if (given.standard.empty()) given.standard = own->standard;
  given.line_info = given.line_info || own->line_info;
  given.debug = given.debug || own->debug;
  given.fast_math = given.fast_math || own->fast_math;
  if (given.max_registers == 0) given.max_registers = own->max_registers;
  return given;
}

std::string_view Unit::bytes() const noexcept {
  return image() != nullptr ? Access::state(*image())->bytes : Access::state(*object())->bytes;
}

ObjectFormat Unit::format() const noexcept {
  if (image() == nullptr) return object()->format();
  if (image()->format() == ImageFormat::ptx) return ObjectFormat::ptx;
  return image()->format() == ImageFormat::cubin ? ObjectFormat::cubin : ObjectFormat::fatbin;
}

}  // namespace cukload::detail
