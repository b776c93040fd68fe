#include "verbs/tune/trial_server.hpp"

#include "compile/workers/channel.hpp"
#include "output/explain.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"
#include "tuning/ranking.hpp"
#include "verbs/shared/engine_options.hpp"
#include "verbs/shared/open_job.hpp"
#include "verbs/tune/protocol.hpp"
#include "verbs/tune/variants.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace cukload::cli {
namespace {

constexpr double compile_timeout_seconds = 600;

bool forever() { return true; }

TrialReply failure(const Error& error) {
  return {.kind = TrialReply::Kind::failed, .code = error.code(), .text = error.what()};
}

TrialReply reply_for(const Error& error) {
  std::optional<VariantStatus> status = detail::status_for(error.code());
  // The variant's values go into the kernel's name, the arguments and the shape, so any of those can be its fault.
  for (const ErrorCode code : {ErrorCode::bad_argument, ErrorCode::bad_option, ErrorCode::not_found}) {
    if (error.code() == code) status = VariantStatus::cannot_launch;
  }
  return {.kind = status ? TrialReply::Kind::rejected : TrialReply::Kind::failed,
          .status = status.value_or(VariantStatus::ok),
          .code = error.code(),
          .text = error.what()};
}

TrialReply carry_out(const TrialRequest& request, job::VariantTrials& trials) {
  for (const auto* list : {&request.variants, &request.upcoming}) {
    for (const std::size_t variant : *list) trials.compile_ahead(variant);
  }
  if (request.kind == RequestKind::retime) return {.timed = trials.time_closely(request.variants)};
  if (request.kind == RequestKind::trial) return {.timed = {trials.time_briefly(request.variants.front())}};
  return {.text = trials.take_baseline(request.variants.front()).value_or("")};
}

std::vector<job::ReferenceSpec> references_to_check_with(std::span<const ReferenceWords> against,
                                                         const job::JobSpec& spec, int device) {
  try {
    PythonFunctions functions(device, detail::environment(kept_results_variable).value_or(""));
    return open_references(against, spec, functions);
  } catch (const Error& error) {
    throw Error(error.code(), std::string("the reference gave no result: ") + error.what());
  }
}

}  // namespace

void serve_sweep(const Options& options, int device) {
  // Ends this process with its parent, so that a hung kernel can't keep the GPU. If the parent has already gone,
  // sending fails.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // NOLINT(*-vararg)
  const detail::Channel channel{detail::Descriptor(STDIN_FILENO)};
  const auto tell = [&](const TrialReply& reply) {
    if (!channel.send(detail::pack(reply), {}, forever)) std::_Exit(EXIT_FAILURE);
  };
  const job::TrialHooks hooks{
      .timeout_seconds = options.run.timeout_seconds.value_or(default_timeout_seconds),
      .on_wait =
          [&](double seconds, bool is_reference) {
            tell({.kind = TrialReply::Kind::waiting, .seconds = seconds, .is_reference = is_reference});
          },
      .around_launch = with_printf_capture(options.run).around_launch};

  std::optional<job::JobRunner> runner;
  std::optional<job::VariantTrials> trials;
  try {
    job::RunnerOptions setup = runner_options(options);
    setup.device = device;
    setup.on_built = nullptr;
    runner.emplace(std::move(setup));
    job::JobSpec spec = open_job(options);
    if (spec.build.compile.timeout_seconds == 0) spec.build.compile.timeout_seconds = compile_timeout_seconds;
    trials.emplace(*runner, spec, references_to_check_with(options.against, spec, device),
                   read_variants(options.vary, options.settings), hooks);
  } catch (const Error& error) {
    if (channel.receive(forever)) tell(failure(error));
    return;
  }

  TrialRequest request;
  for (auto message = channel.receive(forever); message && detail::unpack(message->bytes, request);
       message = channel.receive(forever)) {
    try {
      tell(carry_out(request, *trials));
    } catch (const job::KernelChoiceNeeded& error) {
      tell(failure(with_commands(error, options.words)));
    } catch (const job::ReferenceFailed& error) {
      tell(failure(error));
    } catch (const Error& error) {
      tell(reply_for(error));
    }
  }
}

}  // namespace cukload::cli
