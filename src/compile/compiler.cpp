#include <cukload/error.hpp>

#include "compile/build.hpp"
#include "compile/compiler_state.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"

namespace cukload {
namespace detail {
namespace {

const std::shared_ptr<CompilerState>& default_state() {
  // Never destroyed, so that a static object's destructor or a late thread can still compile.
  static const auto* const state = new auto(std::make_shared<CompilerState>(CompilerOptions{}));
  return *state;
}

/// A compile with a timeout runs on a worker, because only a worker can always be stopped.
Dispatcher::Place place_for(const CompileOptions& options) {
  return options.timeout_seconds > 0 ? Dispatcher::Place::worker : Dispatcher::Place::here;
}

struct NameOf {
  std::string operator()(const std::filesystem::path& path) const { return path; }
  std::string operator()(const auto& content) const { return content.name(); }
};

}  // namespace

CompilerState::CompilerState(CompilerOptions options)
    : options_(std::move(options)), queue_(std::make_shared<CompileQueue>(options_.workers)) {
  for (std::filesystem::path& folder : options_.system_include_dirs) {
    // Otherwise a misspelt folder would silently give the toolkit's own copy of a library.
    std::error_code ignored;
    if (!std::filesystem::is_directory(folder, ignored))
      fail(ErrorCode::bad_option, "the system include folder {} isn't a folder", folder.string());
    folder = std::filesystem::canonical(folder, ignored);
  }
}

const Toolkit& CompilerState::toolkit() {
  const std::scoped_lock lock(mutex_);
  if (!toolkit_) {
    toolkit_ = find_toolkit(options_.toolkit);
    const std::vector<std::filesystem::path>& own = options_.system_include_dirs;
    toolkit_->system_include_dirs = own;
    toolkit_->include_dirs.insert(toolkit_->include_dirs.begin(), own.begin(), own.end());
    toolkit_identity_ = toolkit_->identity();
  }
  return *toolkit_;
}

const std::string& CompilerState::toolkit_identity() {
  static_cast<void>(toolkit());
  return toolkit_identity_;
}

Cache* CompilerState::cache() {
  const std::scoped_lock lock(mutex_);
  if (!cache_ && options_.cache) {
    cache_ = std::make_unique<Cache>(CacheSettings{.folder = options_.cache_dir,
                                                   .disk_bytes = options_.cache_bytes,
                                                   .memory_bytes = options_.memory_cache_bytes,
                                                   .shared = options_.shared_cache});
  }
  return cache_.get();
}

Dispatcher& CompilerState::dispatcher() {
  const Toolkit& found = toolkit();
  Cache* store = cache();
  const std::scoped_lock lock(mutex_);
  if (!dispatcher_) dispatcher_ = std::make_unique<Dispatcher>(found, options_, store);
  return *dispatcher_;
}

}  // namespace detail

Compiler::Compiler() : state_(detail::default_state()) {}

Compiler::Compiler(CompilerOptions options) : state_(std::make_shared<detail::CompilerState>(std::move(options))) {}

Image Compiler::compile(const Input& input, const CompileOptions& options) const {
  detail::Stop stop;
  stop.allow_seconds(options.timeout_seconds);
  return detail::Build(*state_, read_units(input, options, *state_), options, detail::place_for(options), stop).image();
}

std::optional<Image> Compiler::find(const Input& input, const CompileOptions& options) const {
  const detail::Stop never;
  return detail::Build(*state_, read_units(input, options, *state_), options, detail::Dispatcher::Place::here, never)
      .find();
}

Object Compiler::compile_object(const Source& source, const CompileOptions& options) const {
  detail::Stop stop;
  stop.allow_seconds(options.timeout_seconds);
  return detail::Build(*state_, read_units(source, options, *state_), options, detail::place_for(options), stop)
      .object();
}

PendingImage Compiler::compile_async(const Input& input, const CompileOptions& options) const {
  std::string name = std::visit(detail::NameOf(), detail::Access::state(input)->value);
  // Read the files now: the caller may rewrite them, or change the working folder, before the compile starts.
  auto units = std::make_shared<std::vector<detail::Unit>>();
  std::exception_ptr unreadable;
  try {
    *units = read_units(input, options, *state_);
  } catch (const Error&) {
    unreadable = std::current_exception();
  }
  return state_->queue().submit(std::move(name), [state = state_, units, unreadable, options](detail::Stop& stop) {
    if (unreadable) std::rethrow_exception(unreadable);
    stop.allow_seconds(options.timeout_seconds);
    return detail::Build(*state, std::move(*units), options, detail::Dispatcher::Place::worker, stop).image();
  });
}

std::vector<PendingImage> Compiler::compile_all(const std::vector<CompileJob>& jobs) const {
  std::vector<PendingImage> pending;
  pending.reserve(jobs.size());
  for (const CompileJob& job : jobs) pending.push_back(compile_async(job.input, job.options));
  return pending;
}

Image compile(const Input& input, const CompileOptions& options) { return Compiler().compile(input, options); }

}  // namespace cukload
