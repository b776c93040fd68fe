#include "verbs/tune/trial_process.hpp"

#include "compile/workers/channel.hpp"
#include "compile/workers/child.hpp"
#include "support/fail.hpp"
#include "support/serialise.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <future>

namespace cukload::cli {
namespace {

using Seconds = std::chrono::duration<double>;

/// The driver takes a moment to take a hung kernel off the GPU.
constexpr Seconds time_to_die{30};

TrialReply rejection(VariantStatus status, ErrorCode code, std::string reason) {
  return {.kind = TrialReply::Kind::rejected, .status = status, .code = code, .text = std::move(reason)};
}

}  // namespace

class TrialProcess::Process {
public:
  explicit Process(const detail::Command& command) : Process(command, detail::Channel::make_sockets()) {}
  Process(const Process&) = delete;
  Process(Process&&) = delete;
  Process& operator=(const Process&) = delete;
  Process& operator=(Process&&) = delete;
  ~Process() {
    child_.reset();
    static_cast<void>(ended_.wait_for(time_to_die));
  }

  [[nodiscard]] TrialReply ask(const TrialRequest& request) const {
    TrialReply last{.kind = TrialReply::Kind::waiting};
    auto since = std::chrono::steady_clock::now();
    const auto is_late = [&] {
      return last.seconds > 0 && std::chrono::steady_clock::now() - since > Seconds(last.seconds);
    };
    const auto is_worth_waiting = [&] { return child_->is_running() && !is_late(); };
    const bool was_sent = channel_.send(detail::pack(request), {}, is_worth_waiting);
    while (last.kind == TrialReply::Kind::waiting) {
      const auto message = was_sent ? channel_.receive(is_worth_waiting) : std::nullopt;
      if (!message || !detail::unpack(message->bytes, last)) return silence(last, is_late());
      since = std::chrono::steady_clock::now();
    }
    return last;
  }

private:
  Process(const detail::Command& command, std::pair<detail::Descriptor, detail::Descriptor> sockets)
      : channel_(std::move(sockets.first)) {
    const auto end = std::make_shared<std::promise<void>>();
    ended_ = end->get_future();
    child_ = std::make_unique<detail::Child>(command, detail::Streams{.in = sockets.second.get(), .err = STDERR_FILENO},
                                             [end] { end->set_value(); });
  }

  /// Explains a child that died or timed out after the reply `last`.
  [[nodiscard]] TrialReply silence(const TrialReply& last, bool is_late) const {
    const std::string what = is_late ? fmt::format("it was still running after {:.3g} s", last.seconds)
                                     : "its process " + child_->wait_for_exit();
    const ErrorCode code = is_late ? ErrorCode::timed_out : ErrorCode::kernel_fault;
    if (last.is_reference) detail::fail(code, "the reference gave no result: {}", what);
    if (last.seconds == 0) detail::fail(ErrorCode::io, "the sweep stopped: {}. The same command resumes it", what);
    return rejection(is_late ? VariantStatus::timed_out : VariantStatus::faulted, code, what);
  }

  detail::Channel channel_;
  std::future<void> ended_;
  std::unique_ptr<detail::Child> child_;
};

TrialProcess::TrialProcess(const Options& options, int device)
    : command_{.words = options.words, .environment = {fmt::format("{}={}", child_variable, device)}} {
  command_.words.front() = std::filesystem::read_symlink("/proc/self/exe");
  if (std::ranges::any_of(options.against, [](const ReferenceWords& each) { return each.function.has_value(); })) {
    kept_results_ = std::make_unique<detail::Workspace>();
    command_.environment.push_back(fmt::format("{}={}", kept_results_variable, (*kept_results_ / ".").string()));
  }
  process_ = std::make_unique<Process>(command_);
}

TrialProcess::~TrialProcess() = default;

TrialReply TrialProcess::ask(const TrialRequest& request) {
  if (!process_) process_ = std::make_unique<Process>(command_);
  TrialReply reply = process_->ask(request);
  if (reply.kind == TrialReply::Kind::failed) throw Error(reply.code, reply.text);
  if (reply.kind == TrialReply::Kind::done) {
    has_baseline_ = true;
  } else if (reply.status == VariantStatus::faulted || reply.status == VariantStatus::timed_out ||
             reply.code == ErrorCode::driver) {
    process_.reset();
    has_baseline_ = false;
  }
  return reply;
}

}  // namespace cukload::cli
