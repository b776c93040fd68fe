#include "job/plan/arguments/match.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::job {
namespace {

using detail::fail;

/// "gain takes 3 arguments (float* out, float factor, long long count)".
std::string what_it_takes(const KernelInfo& kernel, std::span<const ValueTarget> targets) {
  if (targets.empty()) return fmt::format("{} takes no arguments", kernel.name);
  std::vector<std::string> labels;
  for (const ValueTarget& target : targets) labels.push_back(target.label());
  return fmt::format("{} takes {} ({})", kernel.name, detail::counted(targets.size(), "argument"),
                     detail::join(labels, ", "));
}

std::size_t index_of(const KernelInfo& kernel, std::span<const ValueTarget> targets, std::string_view name) {
  std::vector<std::string> names;
  for (const ValueTarget& target : targets) names.push_back(target.name);
  if (const auto found = std::ranges::find(names, name); found != names.end()) {
    return static_cast<std::size_t>(found - names.begin());
  }
  for (std::size_t index = 0; index < targets.size(); ++index) {
    if (name == fmt::format("arg{}", index)) return index;
  }
  if (!targets.empty() && std::ranges::none_of(targets, &ValueTarget::named)) {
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

std::vector<ValueTarget> targets_of(const KernelInfo& kernel) {
  std::vector<ValueTarget> targets;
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

bool may_be_empty(const ValueTarget& target) noexcept {
  return target.type.kind == TypeKind::aggregate && target.size == 1 && target.type.scalar == Scalar::none;
}

std::vector<const ArgumentSpec*> match_arguments(const KernelInfo& kernel, std::span<const ArgumentSpec> arguments) {
  const std::vector<ValueTarget> targets = targets_of(kernel);
  std::vector<const ArgumentSpec*> matched(targets.size());
  const auto first_open = [&](std::string_view text) {
    const bool skip_empty = arguments.size() < targets.size() && !is_written_for_one_byte(text);
    std::size_t index = 0;
    while (index < targets.size() && (matched[index] != nullptr || (skip_empty && may_be_empty(targets[index]))))
      ++index;
    return index;
  };
  for (const ArgumentSpec& argument : arguments) {
    const std::size_t index =
        argument.name.empty() ? first_open(text_of(argument.value)) : index_of(kernel, targets, argument.name);
    if (index == targets.size()) {
      fail(ErrorCode::bad_argument, "{}, but {} {} given; '{}' is left over", what_it_takes(kernel, targets),
           arguments.size(), arguments.size() == 1 ? "was" : "were", text_of(argument));
    }
    if (const ArgumentSpec* earlier = matched[index]) {
      fail(ErrorCode::bad_argument, "{} is given twice, as '{}' and as '{}'; keep one", targets[index].name,
           text_of(*earlier), text_of(argument));
    }
    matched[index] = &argument;
  }
  return matched;
}

}  // namespace cukload::job
