#include "plan/match.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

using detail::fail;

/// "gain takes 3 arguments (float* out, float factor, long long count)".
std::string what_it_takes(const KernelInfo& kernel, std::span<const Target> targets) {
  if (targets.empty()) return fmt::format("{} takes no arguments", kernel.name);
  std::vector<std::string> labels;
  for (const Target& target : targets) labels.push_back(target.label());
  return fmt::format("{} takes {} ({})", kernel.name, detail::counted(targets.size(), "argument"),
                     detail::join(labels, ", "));
}

std::size_t index_of(const KernelInfo& kernel, std::span<const Target> targets, std::string_view name) {
  std::vector<std::string> names;
  for (const Target& target : targets) names.push_back(target.name);
  if (const auto found = std::ranges::find(names, name); found != names.end()) {
    return static_cast<std::size_t>(found - names.begin());
  }
  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (name == fmt::format("arg{}", index)) return index;
  }
  if (!targets.empty() && std::ranges::none_of(targets, &Target::named)) {
    fail(ErrorCode::bad_argument, "no parameter '{}': the image has no names, so give them in order or as argN. {}",
         name, what_it_takes(kernel, targets));
  }
  const auto meant = detail::closest(name, names);
  fail(ErrorCode::bad_argument, "no parameter '{}'{} {}", name,
       meant ? fmt::format("; did you mean '{}'?", *meant) : ":", what_it_takes(kernel, targets));
}

bool is_written_for_one_byte(std::string_view text) {
  return text.empty() || text.starts_with("hex:") || detail::size_of(split_type(text).type) == 1;
}

}  // namespace

NamedText split_name(std::string_view text) noexcept {
  const std::size_t equals = text.find('=');
  const std::string_view name = text.substr(0, equals);
  if (equals == std::string_view::npos || name.empty() || detail::is_digit(name.front()) ||
      !std::ranges::all_of(name, detail::is_word)) {
    return {.rest = text};
  }
  return {.name = name, .rest = text.substr(equals + 1)};
}

std::vector<Target> targets_of(const KernelInfo& kernel) {
  std::vector<Target> targets;
  for (const Parameter& param : kernel.params) {
    // The members of a parameter pack share a name, which therefore picks none of them.
    const bool named = !param.name.empty() && std::ranges::count(kernel.params, param.name, &Parameter::name) == 1;
    targets.push_back({.name = named ? param.name : fmt::format("arg{}", targets.size()),
                       .type = param.type,
                       .size = param.size,
                       .named = named});
  }
  return targets;
}

bool may_be_empty(const Target& target) noexcept {
  return target.type.kind == TypeKind::aggregate && target.size == 1 && target.type.scalar == Scalar::none;
}

std::vector<std::optional<std::string_view>> match_arguments(const KernelInfo& kernel,
                                                             std::span<const std::string> arguments) {
  const std::vector<Target> targets = targets_of(kernel);
  std::vector<std::optional<std::string_view>> matched(targets.size());
  const auto first_open = [&](std::string_view text) {
    const bool skip_empty = arguments.size() < targets.size() && !is_written_for_one_byte(text);
    std::size_t index = 0;
    while (index < targets.size() && (matched[index] || (skip_empty && may_be_empty(targets[index])))) ++index;
    return index;
  };
  for (const std::string& argument : arguments) {
    const auto [name, text] = split_name(argument);
    const std::size_t index = name.empty() ? first_open(text) : index_of(kernel, targets, name);
    if (index == targets.size()) {
      fail(ErrorCode::bad_argument, "{}, but {} {} given; '{}' is left over", what_it_takes(kernel, targets),
           arguments.size(), arguments.size() == 1 ? "was" : "were", argument);
    }
    if (const auto& earlier = matched[index]) {
      fail(ErrorCode::bad_argument, "{} is given twice, as '{}' and as '{}'; keep one", targets[index].name, *earlier,
           argument);
    }
    matched[index] = text;
  }
  return matched;
}

}  // namespace cukload::cli
