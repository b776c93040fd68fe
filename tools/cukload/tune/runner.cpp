#include "tune/runner.hpp"

#include "compile/workers/channel.hpp"
#include "compile/workers/child.hpp"
#include "support/archive.hpp"
#include "support/fail.hpp"

#include <unistd.h>

#include <chrono>
#include <future>

namespace cukload::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// The driver takes a moment to take a hung kernel off the GPU.
constexpr Seconds time_to_die{30};

Answer rejection(VariantStatus status, ErrorCode code, std::string reason) {
  return {.kind = Answer::Kind::rejected, .status = status, .code = code, .text = std::move(reason)};
}

}  // namespace

class Runner::Process {
public:
  Process(const Options& options, int device) : Process(options, device, detail::Channel::make_sockets()) {}
  Process(const Process&) = delete;
  Process(Process&&) = delete;
  Process& operator=(const Process&) = delete;
  Process& operator=(Process&&) = delete;
  ~Process() {
    child_.reset();
    static_cast<void>(ended_.wait_for(time_to_die));
  }

  [[nodiscard]] Answer ask(const Order& order) const {
    Answer last{.kind = Answer::Kind::waiting};
    Clock::time_point since = Clock::now();
    const auto is_late = [&] { return last.seconds > 0 && Clock::now() - since > Seconds(last.seconds); };
    const auto patience = [&] { return child_->is_running() && !is_late(); };
    const bool was_sent = channel_.send(detail::pack(order), {}, patience);
    while (last.kind == Answer::Kind::waiting) {
      const auto message = was_sent ? channel_.receive(patience) : std::nullopt;
      if (!message || !detail::unpack(message->bytes, last)) return silence(last, is_late());
      since = Clock::now();
    }
    return last;
  }

private:
  Process(const Options& options, int device, std::pair<detail::Descriptor, detail::Descriptor> sockets)
      : channel_(std::move(sockets.first)) {
    detail::Command command{.words = options.words, .environment = {fmt::format("{}={}", child_variable, device)}};
    command.words.front() = std::filesystem::read_symlink("/proc/self/exe");
    const auto end = std::make_shared<std::promise<void>>();
    ended_ = end->get_future();
    child_ = std::make_unique<detail::Child>(command, detail::Streams{.in = sockets.second.get(), .err = STDERR_FILENO},
                                             [end] { end->set_value(); });
  }

  /// What it means that nothing came after `last`.
  [[nodiscard]] Answer silence(const Answer& last, bool is_late) const {
    const std::string what = is_late ? fmt::format("it was still running after {:.3g} s", last.seconds)
                                     : "its process " + child_->await_fate();
    const ErrorCode code = is_late ? ErrorCode::timed_out : ErrorCode::kernel_fault;
    if (last.is_reference) detail::fail(code, "the reference gave no result: {}", what);
    if (last.seconds == 0) detail::fail(ErrorCode::io, "the sweep stopped: {}. The same command resumes it", what);
    return rejection(is_late ? VariantStatus::timed_out : VariantStatus::faulted, code, what);
  }

  detail::Channel channel_;
  std::future<void> ended_;
  std::unique_ptr<detail::Child> child_;
};

Runner::Runner(const Options& options, int device)
    : options_(options), device_(device), process_(std::make_unique<Process>(options, device)) {}

Runner::~Runner() = default;

Answer Runner::ask(const Order& order) {
  if (!process_) process_ = std::make_unique<Process>(options_, device_);
  Answer answer = process_->ask(order);
  if (answer.kind == Answer::Kind::failed) throw Error(answer.code, answer.text);
  if (answer.kind == Answer::Kind::done) {
    is_anchored_ = true;
  } else if (answer.status == VariantStatus::faulted || answer.status == VariantStatus::timed_out ||
             answer.code == ErrorCode::driver) {
    process_.reset();
    is_anchored_ = false;
  }
  return answer;
}

bool Runner::is_anchored() const noexcept { return is_anchored_; }

}  // namespace cukload::cli
