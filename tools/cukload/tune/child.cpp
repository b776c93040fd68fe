#include "tune/child.hpp"

#include "against/yardstick.hpp"
#include "compile/workers/channel.hpp"
#include "measure/timing_rig.hpp"
#include "run/prepare.hpp"
#include "run/printf_capture.hpp"
#include "run/report.hpp"
#include "run/timed_work.hpp"
#include "runtime/context.hpp"
#include "setup/compiling.hpp"
#include "support/access.hpp"
#include "support/archive.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "tune/protocol.hpp"
#include "tune/variants.hpp"
#include "tuning/ranking.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <map>

namespace cukload::cli {
namespace {

/// The first pass only tells the leaders from the rest: it takes from 3 to 9 samples, as fit into this.
constexpr double first_pass_seconds = 0.002;
constexpr TimingOptions second_pass{.max_seconds = 0.2, .precision = 0.005, .min_samples = 30, .max_samples = 1000};
constexpr double compile_timeout_seconds = 600;
/// More launches than a timing makes of a kernel that is too slow for its time limit.
constexpr double slow_launches = 30;
/// What a timing may take besides the launches.
constexpr double set_up_seconds = 5;

bool forever() { return true; }

/// A variant on its way through the compiler. The order refers to the options, so it stays where it is made.
struct Compiling {
  Compiling(Options own, const Compiler& compiler, const GpuStartup& startup)
      : options(std::move(own)),
        order(options, compiler, startup),
        image(compiler.compile_async(order.input(), order.compile())) {}

  Options options;
  BuildOrder order;
  PendingImage image;
};

/// The parameters that nobody gave, as they could be typed.
std::vector<std::string> assumed_arguments(const Plan& plan) {
  std::vector<std::string> arguments;
  for (const Binding& param : plan.params) {
    if (param.given == Given::assumed) arguments.push_back(param.name + '=' + param.text);
  }
  return arguments;
}

Answer answer_for(const Error& error) {
  std::optional<VariantStatus> status = detail::status_for(error.code());
  // The variant's values go into the kernel's name, the arguments and the shape, so any of those can be its fault.
  for (const ErrorCode code : {ErrorCode::bad_argument, ErrorCode::bad_option, ErrorCode::not_found}) {
    if (error.code() == code) status = VariantStatus::cannot_launch;
  }
  return {.kind = status ? Answer::Kind::rejected : Answer::Kind::failed,
          .status = status.value_or(VariantStatus::ok),
          .code = error.code(),
          .text = error.what()};
}

/// A variant after its first launch.
struct Trial {
  Results results{};
  double seconds = 0;
  std::vector<std::string> warnings{};
};

bool touches_any(const Results& results) {
  return std::ranges::any_of(results.shown, &Result::is_touched) ||
         std::ranges::any_of(results.globals, &Result::is_touched);
}

class Server {
public:
  Server(Options options, int device, std::function<void(const Answer&)> tell)
      : tell_(std::move(tell)),
        options_(std::move(options)),
        startup_(device, GpuStartup::Need::context),
        compiler_(make_compiler(options_)),
        variants_(read_variants(options_)),
        not_macros_(template_parameters(options_, compiler_)) {
    options_.device = device;
    if (options_.compile.timeout_seconds == 0) options_.compile.timeout_seconds = compile_timeout_seconds;
  }

  [[nodiscard]] Answer carry_out(const Order& order) {
    for (const auto* list : {&order.variants, &order.upcoming}) {
      for (const std::size_t variant : *list) start_early(variant);
    }
    if (order.errand == Errand::anchor) return anchor(order.variants.front());
    return time(order.variants, order.errand);
  }

private:
  Compiling& compiling(std::size_t variant) {
    if (const auto found = compiling_.find(variant); found != compiling_.end()) return found->second;
    return compiling_
        .try_emplace(variant, with_variant(options_, variants_.at(variant), not_macros_), compiler_, startup_)
        .first->second;
  }

  void start_early(std::size_t variant) {
    try {
      compiling(variant);
    } catch (const Error&) {
      return;  // It is thrown again when the variant's turn comes.
    }
  }

  Prepared prepare_variant(const Compiling& variant) {
    Build build = variant.order.finish(variant.image.get());
    const Selection selection = select_kernel(build, variant.options);
    const auto bind = [&](const Options& options) {
      return make_job(selection.image, selection.choice, options, selection.hints, build.gpu, &spent_);
    };
    Job job = bind(variant.options);
    // Assumed sizes follow the launch's shape, but every variant must solve the same problem.
    if (assumed_ && *assumed_ != assumed_arguments(job.plan)) {
      Options pinned = variant.options;
      pinned.request.arguments.insert(pinned.request.arguments.end(), assumed_->begin(), assumed_->end());
      job = bind(pinned);
      for (PlannedBuffer& buffer : job.plan.buffers) buffer.is_assumed_output = assumed_outputs_.contains(buffer.name);
    }
    return {.build = std::move(build), .job = std::move(job)};
  }

  [[nodiscard]] double timeout() const { return options_.timeout_seconds.value_or(default_timeout_seconds); }

  /// Returns the seconds that it took.
  [[nodiscard]] double launch(const LoadedJob& loaded) const {
    tell_({.kind = Answer::Kind::waiting, .seconds = timeout()});
    std::string dropped_output;
    const PrintfCapture capture(dropped_output);
    const detail::PhaseTimer timer(Phase::first_wait);
    loaded.launch();
    startup_.device().synchronize();
    const double seconds = timer.stop().ms / 1e3;
    tell_({.kind = Answer::Kind::waiting});
    return seconds;
  }

  /// Throws `check_failed` unless the results meet `--expect`, and agree with each yardstick.
  [[nodiscard]] Trial try_out(const Job& job, LoadedJob& loaded) const {
    loaded.plan_launch();
    loaded.allocate();
    loaded.upload();
    loaded.remember_globals();
    Trial trial{.seconds = launch(loaded), .warnings = job.plan.notes};
    loaded.check_guards();
    trial.results = download_results(job, loaded);
    const bool is_compared = !options_.against.empty() || options_.expects.empty();
    find_unwritten(job, loaded, is_compared, [&] { static_cast<void>(launch(loaded)); }, trial.results);

    std::vector<Check> checks = check_expectations(job, trial.results);
    std::ranges::move(shape_warnings(job, loaded.shape(), trial.results, checks), std::back_inserter(trial.warnings));
    for (const Yardstick& yardstick : yardsticks_) {
      Verdict verdict = judge(job, trial.results, yardstick);
      if (verdict.checks.empty()) detail::fail(ErrorCode::check_failed, "{}", nothing_compared(yardstick.label));
      for (const std::string& name : verdict.unpaired)
        trial.warnings.push_back(
            fmt::format("{} isn't compared with {}, as only one of the two has it", name, yardstick.label));
      std::ranges::move(verdict.checks, std::back_inserter(checks));
    }
    require_passed(checks);
    std::ranges::move(weak_checks(checks), std::back_inserter(trial.warnings));
    std::ranges::copy(job.image.warnings(), std::back_inserter(trial.warnings));
    return trial;
  }

  void run_references(const Prepared& first, const Options& options) {
    for (const ReferenceJob& reference : prepare_references(first, options, compiler_, startup_)) {
      tell_({.kind = Answer::Kind::waiting,
             .seconds = 2 * std::max(timeout(), default_timeout_seconds),
             .is_reference = true});
      yardsticks_.push_back(run_reference(startup_.device(), reference, first.job, {}));
      tell_({.kind = Answer::Kind::waiting});
    }
  }

  /// Returns a warning if there is nothing that a variant could change.
  std::string take_as_yardstick(const Job& job) {
    LoadedJob loaded(startup_.device(), job);
    Results results = try_out(job, loaded).results;
    if (results.shown.empty() && results.globals.empty())
      return "the kernel has no buffer or global, so its variants are timed without a check";
    if (!touches_any(results)) {
      detail::fail(ErrorCode::check_failed,
                   "it changed no buffer or global, so nothing was compared; use other inputs, or give --expect");
    }
    for (Result& result : results.shown) result.wanted = nullptr;  // The job goes before they do.
    yardsticks_.push_back({.label = "the first variant", .results = std::move(results)});
    return {};
  }

  Answer anchor(std::size_t variant) {
    const Compiling& compiled = compiling(variant);
    Prepared first = prepare_variant(compiled);
    try {
      run_references(first, compiled.options);
    } catch (const Error& error) {
      return {.kind = Answer::Kind::failed,
              .code = error.code(),
              .text = std::string("the reference gave no result: ") + error.what()};
    }
    const bool has_check = !options_.against.empty() || !options_.expects.empty();
    const std::string warning = has_check ? "" : take_as_yardstick(first.job);
    assumed_ = assumed_arguments(first.job.plan);
    for (const PlannedBuffer& buffer : first.job.plan.buffers) {
      if (buffer.is_assumed_output) assumed_outputs_.insert(buffer.name);
    }
    spent_ = std::move(first.job.plan);
    return {.text = warning};
  }

  /// One rig serves every variant, since setting it up takes longer than these samples.
  Timing time_briefly(const TimedWork& work, double launch_seconds) {
    const Device device = startup_.device();
    const detail::Context::Scope scope(*detail::Access::context(device));
    if (!rig_) rig_.emplace(device, detail::SamplingOptions{}).prepare(std::span(&work, 1));
    const auto count = static_cast<std::size_t>(std::clamp(first_pass_seconds / launch_seconds, 3.0, 9.0));
    return {.samples_us = rig_->take(std::vector(count, &work), {})};
  }

  Answer time(const std::vector<std::size_t>& variants, Errand errand) {
    // Deques, since each refers to the one before.
    std::deque<Prepared> prepared;
    std::deque<LoadedJob> loaded;
    std::vector<TimedWork> works;
    std::vector<std::vector<std::string>> warnings;
    double seconds = 0;
    for (const std::size_t variant : variants) {
      compiling(variant);
      const auto compiled = compiling_.extract(variant);
      const Job& job = prepared.emplace_back(prepare_variant(compiled.mapped())).job;
      LoadedJob& on_gpu = loaded.emplace_back(startup_.device(), job);
      Trial trial = try_out(job, on_gpu);
      seconds += trial.seconds;
      warnings.push_back(std::move(trial.warnings));
      works.push_back(timed_work(startup_.device(), on_gpu));
    }
    tell_({.kind = Answer::Kind::waiting, .seconds = timeout() + set_up_seconds + (slow_launches * seconds)});
    std::vector<Timing> timings = errand == Errand::trial ? std::vector{time_briefly(works.front(), seconds)}
                                                          : measure(startup_.device(), works, second_pass);
    tell_({.kind = Answer::Kind::waiting});

    Answer answer;
    for (std::size_t i = 0; i < timings.size(); ++i) {
      answer.measured.push_back(
          {.samples_us = std::move(timings[i].samples_us),
           .max_registers = options_.tune.register_cap ? prepared[i].build.compile.max_registers : 0,
           .warnings = std::move(warnings[i])});
    }
    spent_ = std::move(prepared.back().job.plan);
    return answer;
  }

  std::function<void(const Answer&)> tell_;
  Options options_;
  GpuStartup startup_;
  Compiler compiler_;
  std::vector<Variant> variants_;
  std::set<std::string> not_macros_;
  std::map<std::size_t, Compiling> compiling_;
  std::optional<std::vector<std::string>> assumed_;
  std::set<std::string> assumed_outputs_;
  std::vector<Yardstick> yardsticks_;
  std::optional<detail::TimingRig> rig_;
  Plan spent_;  ///< The last variant's, whose inputs the next takes over.
};

}  // namespace

void serve_sweep(const Options& options, int device) {
  // A kernel that hangs must not keep the GPU once the sweep has gone. If it has gone already, sending fails.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // NOLINT(*-vararg)
  const detail::Channel channel{detail::Descriptor(STDIN_FILENO)};
  const auto tell = [&](const Answer& answer) {
    if (!channel.send(detail::pack(answer), {}, forever)) std::_Exit(EXIT_FAILURE);
  };
  std::optional<Server> server;
  try {
    server.emplace(options, device, tell);
  } catch (const Error& error) {
    if (channel.receive(forever)) tell({.kind = Answer::Kind::failed, .code = error.code(), .text = error.what()});
    return;
  }
  Order order;
  for (auto message = channel.receive(forever); message && detail::unpack(message->bytes, order);
       message = channel.receive(forever)) {
    try {
      tell(server->carry_out(order));
    } catch (const Error& error) {
      tell(answer_for(error));
    }
  }
}

}  // namespace cukload::cli
