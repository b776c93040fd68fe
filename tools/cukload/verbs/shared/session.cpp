#include "verbs/shared/session.hpp"

#include "job/capture/fixed_memory.hpp"
#include "output/explain.hpp"
#include "output/protected_files.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"
#include "verbs/sanitize/sanitized_launch.hpp"
#include "verbs/shared/engine_options.hpp"
#include "verbs/shared/named_files.hpp"
#include "verbs/tune/tuned.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace cukload::cli {
namespace {

/// Holds the number of an open file with the progress of the process that this one replaced.
constexpr const char* progress_variable = "CUKLOAD_PROGRESS";

[[noreturn]] void replace_process(std::vector<std::string> words, const SessionProgress& progress) {
  const detail::Descriptor file = detail::memory_file(detail::pack(progress));
  ::fcntl(file.get(), F_SETFD, 0);  // NOLINT(*-vararg)
  std::string setting = fmt::format("{}={}", progress_variable, file.get());
  std::vector<char*> environment{setting.data()};
  for (char* const* each = environ; *each != nullptr; ++each) environment.push_back(*each);
  environment.push_back(nullptr);
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::fflush(nullptr);
  ::execve("/proc/self/exe", arguments.data(), environment.data());
  detail::fail(ErrorCode::io, "can't start again after the kernel failed: {}", detail::system_message(errno));
}

}  // namespace

Session::Session(const Options& options) : options_(options), functions_(options.device.value_or(0)) {
  const auto number = detail::whole_number<int>(detail::environment(progress_variable).value_or(""));
  if (!number) return;
  // The processes that were replaced have left their children to this one.
  while (::waitpid(-1, nullptr, WNOHANG) > 0) continue;
  ::unsetenv(progress_variable);  // NOLINT(concurrency-mt-unsafe): no other thread reads the environment yet.
  if (!detail::unpack(detail::read_from_start(detail::Descriptor(*number), progress_variable), progress)) progress = {};
}

job::JobRunner& Session::runner() {
  if (runner_) return *runner_;
  job::RunnerOptions setup = runner_options(options_);
  setup.on_built = [this](const job::BuiltFile& build) {
    if (on_built) on_built(build);
    std::vector<std::string> warnings = build.image.warnings();
    warnings.insert(warnings.end(), build.image.origin().notes.begin(), build.image.origin().notes.end());
    const bool is_repeat = std::exchange(last_warnings_, warnings) == warnings && !options_.vary.names.empty();
    if (!is_repeat || options_.verbose) explain_build(build, options_);
  };
  return runner_.emplace(std::move(setup));
}

const job::ChosenTimer& Session::timer() {
  return timer_ ? *timer_ : timer_.emplace(job::choose_timer(options_.bench.spec.timer, options_.dry_run));
}

job::JobSpec Session::open(const Options& round) {
  const job::JobRunner& own = runner();
  job::JobSpec spec = open_job(round);
  if (round.variant) varied_ = apply_combination(*round.variant, own.compiler(), spec);
  if (round.tuned) apply_tuned(spec, own);
  return spec;
}

const PlannedJobs& Session::plan(const job::JobSpec& spec) {
  if (planned_) previous_ = std::move(planned_->job.buffers);
  planned_.reset();
  const PlannedJobs& planned = planned_.emplace(plan_jobs(runner(), spec, options_.against, functions_, &previous_));
  previous_ = {};
  if (spec.capture && !options_.dry_run && runner().gpu()) claim_addresses(*spec.capture);
  if (on_planned) on_planned(planned.job);
  return planned;
}

void Session::require_varied_names_used() const {
  if (planned_) require_used(varied_, planned_->job);
}

void Session::claim_addresses(const job::Capture& capture) {
  constexpr int most_layouts = 4;
  try {
    job::map_captured_addresses(runner().device(), capture);
  } catch (const job::AddressTaken&) {
    if (++progress.new_layouts == most_layouts || is_under_sanitizer()) throw;
    replace_process(options_.words, progress);
  }
}

std::set<std::filesystem::path> Session::inputs() {
  return list_inputs([&] {
    try {
      protect_inputs(options_);
      static_cast<void>(open_references(options_.against, open_job(options_), functions_));
    } catch (const Error&) {
      return;  // The round reports it.
    }
  });
}

bool Session::can_use_gpu() {
  try {
    runner().device().synchronize();
    return true;
  } catch (const Error&) {
    return false;
  }
}

void Session::recover_from(ErrorCode failure) {
  const bool may_be_lost = failure == ErrorCode::kernel_fault || failure == ErrorCode::driver;
  if (!runner_ || (failure != ErrorCode::timed_out && (!may_be_lost || can_use_gpu()))) return;
  replace_process(options_.words, progress);
}

}  // namespace cukload::cli
