#include "compile/inputs/unit.hpp"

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

namespace cukload::detail {

Unit::Unit(const Input& input, const CompileOptions& options, CompilerState& compiler, HeaderFiles* files)
    : input_(with_content(input)), settings_(read_settings(own_options(options))) {
  if (const auto* source = std::get_if<Source>(&Access::state(input_)->value)) {
    scan(*source, own_options(options), compiler.toolkit(), files != nullptr ? *files : compiler.header_files());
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

void Unit::scan(const Source& source, const CompileOptions& options, const Toolkit& toolkit, HeaderFiles& files) {
  name_ = source.name();
  costs_ = source.costs();
  const PhaseTimer timer(Phase::read);
  tree_ = scan_includes(source, {.include_dirs = settings_.include_dirs,
                                 .toolkit_dirs = toolkit.include_dirs,
                                 .defines = settings_.defines,
                                 .has_line_info = options.line_info || options.debug,
                                 .system_dirs = settings_.later_dirs(),
                                 .pre_includes = settings_.pre_includes,
                                 .headers = options.headers,
                                 .own_library_dirs = toolkit.system_include_dirs.size(),
                                 .files = &files});
  if (tree_->files.size() > 1) add_cost(costs_, timer.stop());
  if (!settings_.reads_files.empty())
    untracked_because_ = "the flag " + settings_.reads_files + " makes NVRTC use files by itself";
  if (untracked_because_.empty()) untracked_because_ = why_no_snapshot(*tree_);
  if (!untracked_because_.empty() && embedding() != nullptr && embedding()->files.size() > 1) {
    fail(ErrorCode::bad_option, "can't compile {} with its embedded headers, since {}", name_, untracked_because_);
  }

  // A source has a cost for reading only if it came from a file.
  if (source.costs().has(Phase::read)) files_.emplace_back(name_);
  for (std::size_t i = 1; i < tree_->files.size(); ++i) {
    const std::string_view path = tree_->files[i].path;
    const bool is_embedded = embedding() != nullptr && path.starts_with(embedded_folder);
    if (is_embedded || !tree_->files[i].name_in_memory.empty() || std::ranges::count(tree_->pre_included, i) > 0)
      continue;
    files_.emplace_back(path.substr(path.starts_with("./") ? 2 : 0));
  }
}

std::vector<Unit> read_units(const Input& input, const CompileOptions& options, CompilerState& compiler,
                             HeaderFiles* files) {
  std::vector<Unit> units;
  units.reserve(options.link.size() + 1);
  units.emplace_back(input, options, compiler, files);
  for (const Input& more : options.link) units.emplace_back(more, options, compiler, files);
  return units;
}

const Image* Unit::image() const noexcept { return std::get_if<Image>(&Access::state(input_)->value); }
const Object* Unit::object() const noexcept { return std::get_if<Object>(&Access::state(input_)->value); }

const Embedding* Unit::embedding() const noexcept {
  const auto* source = std::get_if<Source>(&Access::state(input_)->value);
  return source != nullptr ? Access::state(*source)->embedding.get() : nullptr;
}

std::span<const NamedText> Unit::library_headers() const noexcept {
  return embedding() != nullptr ? embedding()->library_headers : std::span<const NamedText>();
}

CompileOptions Unit::own_options(CompileOptions given) const {
  const Embedding* own = embedding();
  if (own == nullptr) return given;
  const std::vector<std::string> overriding = read_settings(given).defines;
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
  given.flags.insert(given.flags.begin(), own->flags.begin(), own->flags.end());
  given.without_headers.insert(given.without_headers.end(), own->without_headers.begin(), own->without_headers.end());
  if (given.dialect == Dialect::automatic) given.dialect = own->dialect;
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
