#include "compile/requests/frozen_inputs.hpp"

#include "compile/build.hpp"
#include "compile/inputs/input_state.hpp"
#include "source/macro_name.hpp"
#include "source/source_state.hpp"
#include "support/access.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace cukload::detail {

std::string_view digest_of(const Source& source) noexcept { return Access::state(source)->digest; }

FrozenInputs::FrozenInputs(CompileOptions options) : options_(std::move(options)) {
  for (Input& input : options_.link) input = with_content(input);
}

Source FrozenInputs::source(const std::filesystem::path& path) {
  const std::scoped_lock lock(mutex_);
  const auto known = sources_.find(path);
  return known != sources_.end() ? known->second : sources_.emplace(path, Source::file(path)).first->second;
}

Image FrozenInputs::compile(const KernelRequest& request, CompilerState& compiler, bool stays_here, Stop& stop) {
  CompileOptions options = options_;
  const auto append = [](auto& list, const auto& more) { list.insert(list.end(), more.begin(), more.end()); };
  // A request's macro replaces the cache's macro of the same name.
  std::erase_if(options.defines, [&](const std::string& define) {
    return std::ranges::count(request.defines, macro_name(define), macro_name) > 0;
  });
  append(options.defines, request.defines);
  append(options.headers, request.headers);
  append(options.flags, request.flags);
  append(options.instantiate, request.instantiate);
  const std::string_view named = instance_in(request.name);
  if (!named.empty() && std::ranges::count(options.instantiate, named) == 0) options.instantiate.emplace_back(named);

  stop.allow_seconds(options.timeout_seconds);
  // Only a worker can always be stopped.
  const auto place = stays_here && options.timeout_seconds <= 0 ? Dispatcher::Place::here : Dispatcher::Place::worker;
  std::vector<Unit> units = read_units(request.source, options, compiler, &headers_);
  return Build(compiler, std::move(units), std::move(options), place, stop).image();
}

}  // namespace cukload::detail
