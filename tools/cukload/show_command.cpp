#include "show_command.hpp"

#include "options/spelling.hpp"
#include "output/console.hpp"
#include "run/command_line.hpp"
#include "run/loaded_job.hpp"
#include "run/report.hpp"
#include "runtime/launch/launch_shape.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

/// The job's shape with the block and grid that it leaves to the GPU. Without one, a block is chosen here.
LaunchConfig settled_shape(const Job& job, const Device* device) {
  LaunchConfig shape = planned_shape(job);
  if (shape.grid.given() && (shape.block.given() || shape.grid.x == 0)) return shape;
  if (device != nullptr) return LoadedJob(*device, job).plan_launch();
  if (shape.block.given()) {
    print_diagnostic("note", "only a GPU can tell a cooperative launch's grid, so the command leaves it open");
    return shape;
  }
  const int most = job.kernel->max_threads;
  shape.block = most > 0 ? std::min(most, 256) : 256;
  const DeviceInfo& any = detail::any_device();
  shape.grid =
      detail::ShapeRules(*job.kernel, any, any.max_threads_per_block).grid_for(shape.items, shape.block, shape.cluster);
  print_diagnostic("note", "no GPU was asked for the block size, so a usual one stands in the command");
  return shape;
}

/// Its own words, then all of its shape. Its other inputs follow from the checked kernel's.
std::string against_value(const ReferenceJob& reference, const LaunchConfig& shape) {
  const ReferenceRequest& request = reference.request;
  Words words;
  for (std::size_t i = 0; i < request.words.size(); ++i) {
    const std::string& word = request.words[i];
    if (word == "--grid" || word == "--block" || word == "--shared") {
      ++i;
    } else {
      words.push_back(word);
    }
  }
  for (std::string& word : shape_words(shape)) words.push_back(std::move(word));
  std::string text = request.file && request.file->find_first_of(" \t'\"\\") != std::string::npos
                         ? shell_quoted(reference.label)
                         : reference.label;
  for (const std::string& word : words) text += ' ' + shell_quoted(word);
  return text;
}

}  // namespace

void show_command(const Prepared& prepared, std::span<const ReferenceJob> references, const Options& options,
                  const GpuStartup& startup, Json& document) {
  const std::optional<Device> device =
      prepared.build.gpu && !options.dry_run ? std::optional(startup.device()) : std::nullopt;
  const auto shape_of = [&](const Job& job) {
    LaunchConfig shape = settled_shape(job, device ? &*device : nullptr);
    shape.grid = job.plan.as_typed(shape.grid);
    return shape;
  };
  Words against;
  for (const ReferenceJob& reference : references) against.push_back(against_value(reference, shape_of(reference.job)));

  const ExplicitCommand command = explicit_command(prepared, options, shape_of(prepared.job), against);
  if (options.json) {
    document.set("command", shell_line(command.words)).set("words", command.words).set("comment", command.comment);
    return;
  }
  print(shell_line(command.words) + '\n');
  if (command.comment) print(*command.comment + '\n');
}

}  // namespace cukload::cli
