#include "job/build/compile_options.hpp"

#include "image/target.hpp"
#include "source/macro_name.hpp"
#include "support/os/paths.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>

namespace cukload::job {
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

/// The default target, or the PTX's own if it can't be assembled for the default.
std::string target_without_gpu(const Image& ptx) {
  detail::Target own = detail::parse_target(ptx.targets().front());
  if (own.variant == detail::Target::Variant::plain && runs_on(own, detail::parse_target(default_gpu).number)) {
    return std::string(default_gpu);
  }
  own.is_ptx = false;
  return to_string(own);
}

}  // namespace

std::vector<std::filesystem::path> links_of(const KernelFile& file, const BuildSpec& spec) {
  std::vector<std::filesystem::path> links;
  const auto add = [&](const std::filesystem::path& link) {
    const auto is_it = [&](const std::filesystem::path& other) { return detail::is_same_file(link, other); };
    if (!is_it(file.path()) && std::ranges::none_of(links, is_it)) links.push_back(link);
  };
  const JobSettings& by_file = file.defaults().common;
  for (const auto& link : spec.links) add(link);
  for (const auto& link : by_file.build.links) add(by_file.launch.folder / link);
  return links;
}

CompileOptions compile_options(const KernelFile& file, const BuildSpec& spec, std::span<const LaunchSpec> launches,
                               const std::string& gpu) {
  using detail::macro_name;
  const BuildSpec& by_file = file.defaults().common.build;
  CompileOptions options = spec.options();
  options.gpu = gpu;
  if (file.is_ptx() && gpu.empty() && options.targets.empty()) options.targets = {target_without_gpu(*file.image())};
  std::ranges::copy(links_of(file, spec), std::back_inserter(options.link));
  options.lto = options.lto || by_file.compile.lto;
  if (!spec.standard) options.standard = by_file.standard.value_or("");
  for (const std::string& macro : by_file.compile.defines) {
    if (std::ranges::find(options.defines, macro_name(macro), macro_name) == options.defines.end()) {
      options.defines.push_back(macro);
    }
  }

  const auto instantiate = [&](const LaunchSpec& launch) {
    auto instance = instance_named(launch.kernel.value_or(""));
    if (instance && std::ranges::count(options.instantiate, *instance) == 0)
      options.instantiate.push_back(std::move(*instance));
  };
  std::ranges::for_each(launches, instantiate);
  const bool leaves_first_to_file = launches.size() > 1 && !launches.front().kernel;
  if (!options.instantiate.empty() && !leaves_first_to_file) return options;
  for (const JobSettings& section : file.defaults().sections) {
    instantiate(section.launch);
    for (const LaunchSpec& step : section.later.value_or(std::vector<LaunchSpec>())) {
      if (!step.file) instantiate(step);
    }
  }
  return options;
}

}  // namespace cukload::job
