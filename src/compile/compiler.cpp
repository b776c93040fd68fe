#include "compile/compiler_state.hpp"
#include "compile/source_compile.hpp"
#include "image/image_state.hpp"
#include "source/source_state.hpp"
#include "support/file.hpp"
#include "support/phase_timer.hpp"

namespace cukload {
namespace detail {
namespace {

const std::shared_ptr<CompilerState>& default_state() {
  // Never destroyed, so that a static object's destructor or a late thread can still compile.
  static const auto* const state = new auto(std::make_shared<CompilerState>(CompilerOptions{}));
  return *state;
}

}  // namespace

const Toolkit& CompilerState::toolkit() {
  const std::scoped_lock lock(mutex_);
  if (!toolkit_) toolkit_ = find_toolkit(options_.toolkit);
  return *toolkit_;
}

const Nvrtc& CompilerState::nvrtc() {
  const Toolkit& found = toolkit();
  const std::scoped_lock lock(mutex_);
  if (!nvrtc_) nvrtc_.emplace(found);
  return *nvrtc_;
}

}  // namespace detail

Compiler::Compiler() : state_(detail::default_state()) {}

Compiler::Compiler(CompilerOptions options) : state_(std::make_shared<detail::CompilerState>(std::move(options))) {}

Image Compiler::compile(const Source& source, const CompileOptions& options) const {
  const detail::PhaseTimer timer(Phase::compile);
  detail::ImageState image = detail::compile_source(state_->toolkit(), state_->nvrtc(), source, options);
  image.costs = source.costs();
  image.costs.add(timer.stop());
  return detail::make_image(std::move(image));
}

Image Compiler::load(const std::filesystem::path& path, const CompileOptions& options) const {
  const detail::PhaseTimer timer(Phase::read);
  std::string bytes = detail::read_file(path);
  if (detail::is_source(bytes)) {
    Costs costs;
    costs.add(timer.stop());
    return compile(detail::make_source(path.string(), bytes, std::move(costs)), options);
  }
  detail::ImageState image = detail::read_image(path.string(), std::move(bytes));
  image.costs.add(timer.stop());
  return detail::make_image(std::move(image));
}

Image compile(const Source& source, const CompileOptions& options) { return Compiler().compile(source, options); }

}  // namespace cukload
