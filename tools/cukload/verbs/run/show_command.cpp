#include "verbs/run/show_command.hpp"

#include "job/plan/launch_limits.hpp"
#include "job/run/loaded_job.hpp"
#include "options/spelling.hpp"
#include "output/command_line.hpp"
#include "output/console.hpp"
#include "runtime/launch/launch_shape.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

/// A launch's shape, with the block and grid that the GPU chooses. Without a GPU, a usual block is chosen here.
LaunchConfig settled_shape(const job::Job& job, std::size_t step, const Device* device) {
  const job::Launch& launch = job.launches[step];
  LaunchConfig shape = job::planned_shape(launch);
  if (shape.grid.given() && (shape.block.given() || shape.grid.x == 0)) return shape;
  if (device != nullptr) {
    job::LoadedJob loaded(*device, job);
    loaded.settle_shapes();
    return loaded.launches()[step].shape;
  }
  if (shape.block.given()) {
    print_diagnostic("note", "only a GPU can tell a cooperative launch's grid, so the command leaves it open");
    return shape;
  }
  const int most = launch.kernel->max_threads;
  shape.block = most > 0 ? std::min(most, 256) : 256;
  const DeviceInfo& any = detail::any_device();
  shape.grid = detail::ShapeRules(*launch.kernel, any, any.max_threads_per_block)
                   .grid_for(shape.items, shape.block, shape.cluster);
  print_diagnostic("note", "no GPU was asked for the block size, so a usual one stands in the command");
  return shape;
}

/// The reference's own words, followed by its full shape. Its other inputs come from the checked kernel.
std::string against_value(const ReferenceWords& typed, const job::ReferenceJob& reference,
                          std::span<const LaunchConfig> shapes) {
  if (shapes.size() != 1) return typed.text;
  CommandWords words;
  for (std::size_t i = 0; i < typed.words.size(); ++i) {
    const std::string& word = typed.words[i];
    if (word == "--grid" || word == "--block" || word == "--shared") {
      ++i;
    } else {
      words.push_back(word);
    }
  }
  for (std::string& word : shape_words(shapes.front())) words.push_back(std::move(word));
  if (!typed.later.empty()) words.emplace_back("--then");
  std::string text = typed.file && typed.file->find_first_of(" \t'\"\\") != std::string::npos
                         ? shell_quoted(reference.label)
                         : reference.label;
  for (const std::string& word : words) text += ' ' + shell_quoted(word);
  return text;
}

}  // namespace

void show_command(const PlannedJobs& planned, const job::JobSpec& spec, const Options& options, job::JobRunner& runner,
                  Json& document) {
  const std::optional<Device> device =
      planned.job.build().gpu && !options.dry_run ? std::optional(runner.device()) : std::nullopt;
  const auto shapes_of = [&](const job::Job& job) {
    std::vector<LaunchConfig> shapes;
    for (std::size_t step = 0; step < job.launches.size(); ++step) {
      LaunchConfig& shape = shapes.emplace_back(settled_shape(job, step, device ? &*device : nullptr));
      shape.grid = job.launches[step].plan.grid_in_programs(shape.grid);
    }
    return shapes;
  };
  CommandWords against;
  for (std::size_t i = 0; i < planned.references.size(); ++i) {
    against.push_back(against_value(options.against[i], planned.references[i], shapes_of(planned.references[i].job)));
  }
  const ExplicitCommand command = explicit_command(planned.job, spec, options, shapes_of(planned.job), against);
  if (options.json) {
    document.set("command", shell_line(command.words)).set("words", command.words).set("comment", command.comment);
    return;
  }
  print(shell_line(command.words) + '\n');
  if (command.comment) print(*command.comment + '\n');
}

}  // namespace cukload::cli
