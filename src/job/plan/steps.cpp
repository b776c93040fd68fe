#include "job/plan/steps.hpp"

#include "job/plan/arguments/fields.hpp"
#include "job/plan/arguments/match.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace cukload::job {
namespace {

bool takes(const BuiltFile& build, const KernelInfo& kernel, std::string_view name) {
  const std::vector<ValueTarget> targets = targets_of(hints_for(build, kernel).kernel.value_or(kernel));
  return std::ranges::count(targets, name, &ValueTarget::name) != 0;
}

/// Runs one part of planning, and names the step in its errors.
template <class Work>
auto in_step(std::span<const LaunchSpec> launches, std::size_t index, const Work& work) {
  if (index == 0) return work();
  try {
    return work();
  } catch (const Error& error) {
    const LaunchSpec& launch = launches[index];
    detail::fail(error.code(), "in {}: {}", describe_step(index, launch.kernel.value_or(launch.file.value_or(""))),
                 error.what());
  }
}

void hand_out_arguments(const std::shared_ptr<const BuiltFile>& build, std::span<const KernelChoice> choices,
                        std::span<const ArgumentSpec> offered, std::span<LaunchSpec> launches) {
  const auto first_taker = [&](const ArgumentSpec& argument) {
    std::size_t index = 0;
    while (index < launches.size() && !takes(*build_of(launches[index], build), *choices[index].kernel, argument.name))
      ++index;
    return index;
  };
  const auto give = [&](const ArgumentSpec& argument, std::size_t index) {
    std::vector<ArgumentSpec>& own = launches[index].arguments;
    if (index > 0 && argument.field.empty())
      std::erase_if(own, [&](const ArgumentSpec& each) { return each.name == argument.name; });
    own.push_back(argument);
  };
  if (launches.size() > 1) {
    for (const ArgumentSpec& argument : std::exchange(launches.front().arguments, {}))
      give(argument, first_taker(argument) % launches.size());
  }
  for (const ArgumentSpec& argument : offered) {
    if (const std::size_t index = first_taker(argument); index < launches.size()) give(argument, index);
  }
}

/// Adds the names that mean the same in every launch, unless `into` has them.
void share_names(const NameTable& from, NameTable& into) {
  for (const auto& named : from) {
    const std::string_view name = named.first;
    const bool is_position = name.starts_with("arg") && detail::whole_number<std::size_t>(name.substr(3));
    if (!is_position && !name.starts_with("block.") && !name.starts_with("grid.")) into.insert(named);
  }
}

std::string with_word_replaced(std::string_view text, std::string_view word, std::string_view replacement) {
  const auto is_part = [](char c) { return detail::is_word(c) || c == '.' || c == '@'; };
  std::string result;
  while (!text.empty()) {
    const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_part) - text.begin());
    const std::string_view piece = text.substr(0, std::max<std::size_t>(length, 1));
    result += piece == word ? replacement : piece;
    text.remove_prefix(piece.size());
  }
  return result;
}

/// The value of the first parameter with that name, if `target` can take it.
std::optional<ArgumentValue> earlier_value(std::span<const Launch> earlier, const ValueTarget& target) {
  for (const Launch& launch : earlier) {
    const auto same = std::ranges::find(launch.plan.params, target.name, &Binding::name);
    if (same == launch.plan.params.end()) continue;
    const auto index = static_cast<std::size_t>(same - launch.plan.params.begin());
    if (const auto number = number_of(launch, index)) return *number;
    if (launch.plan.signature[index].type.name == target.type.name) return same->text;
    break;
  }
  return std::nullopt;
}

void inherit_by_name(LaunchSpec& spec, const KernelInfo& kernel, std::span<const Launch> earlier,
                     const BufferSet& buffers) {
  const std::vector<ValueTarget> targets = targets_of(kernel);
  const auto value_of = [&](const ValueTarget& target) -> std::optional<ArgumentValue> {
    if (!target.named) return std::nullopt;
    const bool is_buffer = target.type.kind == TypeKind::pointer && buffers.find(target.name);
    return is_buffer ? BufferAddress{.name = target.name} : earlier_value(earlier, target);
  };
  spec.arguments = gather_fields(spec.arguments, [&](std::string_view name) {
    const auto target = std::ranges::find(targets, name, &ValueTarget::name);
    return target != targets.end() ? text_of(value_of(*target).value_or("")) : std::string();
  });
  const std::vector<ArgumentSpec> given = spec.arguments;
  const std::vector<const ArgumentSpec*> matched = match_arguments(kernel, given);
  for (std::size_t index = 0; index < targets.size(); ++index) {
    const std::string& name = targets[index].name;
    const std::optional<ArgumentValue> value = value_of(targets[index]);
    if (!value) continue;
    if (matched[index] == nullptr) {
      spec.arguments.push_back({.name = name, .value = *value});
      continue;
    }
    // In `n=cdiv(n,256)`, the second n is the earlier launch's.
    auto* const text =
        std::get_if<std::string>(&spec.arguments[static_cast<std::size_t>(matched[index] - given.data())].value);
    if (text != nullptr && std::holds_alternative<detail::Number>(*value))
      *text = with_word_replaced(*text, name, '(' + text_of(*value) + ')');
  }
}

}  // namespace

std::string describe_step(std::size_t index, std::string_view kernel) {
  return fmt::format("step {} ({})", index + 1, kernel);
}

std::shared_ptr<const BuiltFile> build_of(const LaunchSpec& launch, const std::shared_ptr<const BuiltFile>& build) {
  return launch.file ? build->others.at(*launch.file) : build;
}

std::vector<Launch> plan_steps(const std::shared_ptr<const BuiltFile>& build, const JobSpec& spec, BufferSet& buffers,
                               BufferSet* previous) {
  std::vector<LaunchSpec> specs = spec.launches;
  std::vector<KernelChoice> choices;
  for (std::size_t index = 0; index < specs.size(); ++index) {
    const LaunchSpec& own = specs[index];
    KernelChoice choice = in_step(specs, index, [&] { return choose_kernel(*build_of(own, build), own.kernel); });
    // The launches from one file share its module, and so its globals.
    const auto first = static_cast<std::size_t>(std::ranges::find(specs, own.file, &LaunchSpec::file) - specs.begin());
    if (first < index) {
      choice.kernel = &choices[first].image.kernel(choice.kernel->symbol);
      choice.image = choices[first].image;
    }
    choices.push_back(std::move(choice));
  }
  hand_out_arguments(build, choices, spec.offered, specs);

  std::vector<Launch> launches;
  for (std::size_t index = 0; index < specs.size(); ++index) {
    launches.push_back(in_step(specs, index, [&] {
      LaunchSpec own = specs[index];
      const std::shared_ptr<const BuiltFile>& built = build_of(own, build);
      if (index > 0) {
        const KernelInfo& kernel = *choices[index].kernel;
        share_names(launches.front().plan.names, own.names);
        if (!own.seed) own.seed = launches.front().plan.seed;
        inherit_by_name(own, hints_for(*built, kernel).kernel.value_or(kernel), launches, buffers);
      }
      return plan_launch(built, choices[index], own, launches, buffers, previous);
    }));
    buffers.end_launch();
    if (index > 0) share_names(launches.back().plan.names, launches.front().plan.names);
  }
  return launches;
}

}  // namespace cukload::job
