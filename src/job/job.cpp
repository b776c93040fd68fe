#include "job/job.hpp"

#include "job/capture/replay_job.hpp"
#include "job/plan/arguments/value.hpp"
#include "job/plan/steps.hpp"
#include "runtime/launch/launch_shape.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <ranges>
#include <string_view>
#include <utility>

namespace cukload::job {
namespace {

using detail::fail;

const GlobalInfo& global_or_refuse(const Job& job, std::string_view name) {
  for (const Launch& launch : job.launches) {
    try {
      return launch.image.global(name);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::not_found) throw;
    }
  }
  std::vector<std::string> names = job.buffers.names();
  for (const GlobalInfo* global : job.globals()) names.push_back(global->name);
  if (const auto meant = detail::closest(name, names)) {
    fail(ErrorCode::not_found, "no buffer or global '{}'; did you mean '{}'?", name, *meant);
  }
  fail(ErrorCode::not_found, "no buffer or global '{}'; this launch has {}", name,
       names.empty() ? "none" : detail::join(names, ", "));
}

/// `name` is a buffer's, or a global's with an optional TYPE: in front.
RequestedOutput& request_output(Job& job, std::string_view name) {
  RequestedOutput output{.buffer = job.buffers.find(name)};
  if (!output.buffer) {
    const TypedText typed = split_type(name);
    output.global = &global_or_refuse(job, typed.value);
    const Type& type = output.global->type;
    const Scalar known = type.kind == TypeKind::pointer ? Scalar::u64 : type.scalar;
    const Scalar read_as = typed.type != Scalar::none ? typed.type : known;
    output.global_type = read_as != Scalar::none ? read_as : Scalar::u8;
    if (output.global->size % detail::size_of(output.global_type) != 0) {
      fail(ErrorCode::bad_argument, "can't read {} as {}: it has {}", output.global->name,
           to_string(output.global_type), detail::counted(output.global->size, "byte"));
    }
    if (read_as == Scalar::none) {
      job.launches.front().plan.notes.push_back(
          fmt::format("{0} is read as bytes; give its type, as in i32:{0}, for numbers", name));
    }
  }
  const auto same = std::ranges::find_if(job.outputs, [&](const RequestedOutput& other) {
    return other.buffer == output.buffer && other.global == output.global && other.global_type == output.global_type;
  });
  return same != job.outputs.end() ? *same : job.outputs.emplace_back(std::move(output));
}

CheckedArray checked_of(const Job& job, const RequestedOutput& output) {
  if (!output.buffer) {
    return {.name = output.global->name,
            .type = output.global_type,
            .shape = {output.global->size / detail::size_of(output.global_type)}};
  }
  const PlannedBuffer& buffer = job.buffers[*output.buffer];
  return {.name = buffer.name,
          .type = buffer.data.type(),
          .shape = buffer.data.shape(),
          .element_size = buffer.element_size};
}

void add_expectation(Job& job, const ExpectSpec& expect, const LaunchSpec& written_with, bool by_file) {
  try {
    RequestedOutput& output = request_output(job, expect.name);
    if (by_file && !output.expectations.empty()) return;
    output.expectations.emplace_back(checked_of(job, output), expect.value, job.launches.front().plan, job.buffers,
                                     written_with.folder);
  } catch (const Error& error) {
    fail(error.code(), "in {}--expect for {}: {}", by_file ? "the file's " : "", expect.name, error.what());
  }
}

/// Whether the launch still has the inputs and sizes that the file's author wrote expectations for.
bool has_inputs_of_file(const Launch& launch, const LaunchSpec& spec) {
  // Assumed sizes can depend on the launch's shape.
  const bool moves_sizes =
      (spec.grid || spec.block) && std::ranges::count(launch.plan.params, ValueSource::assumed, &Binding::given) != 0;
  return spec.arguments.empty() && spec.buffers.empty() && !spec.seed && spec.globals.empty() &&
         launch.build->spec.compile.defines.empty() && !moves_sizes;
}

void add_checks(Job& job, const JobSpec& spec, const JobSettings& by_file) {
  for (const CheckSpec* checks : {&by_file.checks, &spec.checks}) {
    for (const std::string& name : checks->prints) request_output(job, name).print = true;
  }
  for (const auto& [name, file] : spec.checks.saves) request_output(job, name).files.push_back(file);
  for (const ExpectSpec& expect : spec.checks.expects) add_expectation(job, expect, spec.launches.front(), false);

  job.checks_file_expectations =
      has_inputs_of_file(job.launches.front(), spec.launches.front()) && spec.offered.empty();
  if (job.checks_file_expectations) {
    for (const ExpectSpec& expect : by_file.checks.expects | std::views::reverse)
      add_expectation(job, expect, by_file.launch, true);
  } else if (!by_file.checks.expects.empty()) {
    job.launches.front().plan.notes.emplace_back(
        "the file's --expect isn't checked, since what you typed can change the result");
  }

  const auto resolve = [&](std::string_view name) {
    const auto buffer = job.buffers.find(name);
    return buffer ? job.buffers[*buffer].name : global_or_refuse(job, split_type(name).value).name;
  };
  for (const CheckSpec* checks : {&by_file.checks, &spec.checks}) job.tolerances.add(*checks, resolve);
}

}  // namespace

std::string Job::name() const {
  std::vector<std::string> names;
  std::ranges::transform(launches, std::back_inserter(names), [](const Launch& launch) { return launch.kernel->name; });
  return detail::join(names, ", then ");
}

std::string Job::step_name(std::size_t index) const { return describe_step(index, launches.at(index).kernel->name); }

std::vector<const GlobalInfo*> Job::globals() const {
  std::vector<const GlobalInfo*> all;
  for (const Launch& launch : launches) {
    if (&*std::ranges::find(launches, launch.build, &Launch::build) != &launch) continue;
    for (const GlobalInfo& global : launch.image.globals()) all.push_back(&global);
  }
  return all;
}

const Launch& Job::launch_with(const GlobalInfo& global) const {
  return *std::ranges::find_if(launches, [&](const Launch& launch) {
    const std::vector<GlobalInfo>& own = launch.image.globals();
    return !std::less()(&global, own.data()) && std::less()(&global, own.data() + own.size());
  });
}

std::string Job::name_of(const GlobalInfo& global) const {
  const Launch& owner = launch_with(global);
  const bool is_taken = std::any_of(launches.data(), &owner, [&](const Launch& earlier) {
    return std::ranges::count(earlier.image.globals(), global.name, &GlobalInfo::name) != 0;
  });
  return is_taken ? owner.build->file.name() + ':' + global.name : global.name;
}

Job make_job(const std::shared_ptr<const BuiltFile>& build, const JobSpec& spec, BufferSet* previous) {
  Job job;
  if (spec.capture) {
    plan_replay(build, spec, job);
  } else {
    job.launches = plan_steps(build, spec, job.buffers, previous);
  }
  const JobSettings& by_file = *job.launches.front().defaults;
  const bool has_file_steps = by_file.later && !by_file.later->empty();
  if (has_file_steps && spec.steps == StepSource::nobody) {
    fail(ErrorCode::bad_option,
         "the comment in {} has launches that follow {}. To run them, spell the kernel as the comment does; to leave "
         "them out, give --then ''",
         spec.file.name(), job.name());
  }
  const bool is_as_in_file = has_file_steps ? spec.steps == StepSource::file : job.launches.size() == 1;
  const JobSettings none;
  add_checks(job, spec, spec.takes_file_checks && !spec.capture && is_as_in_file ? by_file : none);
  return job;
}

void require_work(const Job& job) {
  const auto is_empty = [](const Launch& launch) { return detail::covers_nothing(launch.plan.config.items); };
  if (std::ranges::all_of(job.launches, is_empty))
    fail(ErrorCode::bad_launch, "{} has 0 items, so there is nothing to time", job.name());
}

}  // namespace cukload::job
