#include "compile/workers/worker.hpp"

#include "compile/diagnostics.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/serialise.hpp"

#include <fcntl.h>

#include <optional>
#include <vector>

namespace cukload::detail {
namespace {

/// A worker greets before it opens any of the toolkit, so only some other program takes this long.
constexpr double greeting_limit_ms = 10'000;

}  // namespace

Worker::Worker(const std::filesystem::path& program, const WorkerLimits& limits)
    : Worker(program, limits, Channel::make_sockets()) {}

Worker::Worker(const std::filesystem::path& program, const WorkerLimits& limits,
               std::pair<Descriptor, Descriptor> sockets)
    : limits_(limits),
      channel_(std::move(sockets.first)),
      child_({.words = {program}}, {.in = sockets.second.get()},
             [headers = private_pch_cache()] { headers->clear(); }) {}

bool Worker::handshake(const Toolkit& toolkit, std::string_view work, const Stop& stop) {
  const auto keep_waiting = [&] { return !stop.requested() && child_.is_running(); };
  const double deadline_ms = now_ms() + greeting_limit_ms;
  const std::string expected = greeting();
  const auto received = channel_.receive([&] { return keep_waiting() && now_ms() < deadline_ms; }, expected.size());
  if (received && received->bytes == expected &&
      channel_.send(pack(WorkerSetup::describe(toolkit, limits_.idle_ms)), {}, keep_waiting)) {
    if (auto layout = channel_.receive(keep_waiting)) {
      layout_ = std::move(layout->bytes);
      is_ready_ = true;
      return true;
    }
  }
  stop.check(work);
  return false;
}

template <class Result>
Result Worker::ask(const WorkerRequest& request, int pch, std::string_view work, const Stop& stop) {
  // Unlike a path, a descriptor still works if the folder was renamed or removed.
  const Descriptor folder(::open(".", O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!folder) throw WorkerLost();
  std::vector<int> files{folder.get()};
  if (pch >= 0) files.push_back(pch);

  const auto keep_waiting = [&] { return !stop.requested() && child_.is_running(); };
  is_ready_ = false;
  const bool has_begun =
      channel_.send(pack(request), files, keep_waiting) && channel_.receive(keep_waiting).has_value();
  const std::optional<ChannelMessage> answer = has_begun ? channel_.receive(keep_waiting) : std::nullopt;
  WorkerReply reply;
  if (answer && unpack(answer->bytes, reply)) {
    is_ready_ = true;
    resident_bytes_ = reply.resident_bytes;
    reply.failure.throw_if_any();
    if (Result result; unpack(reply.result, result)) return result;
  }
  stop.check(work);
  if (!has_begun) throw WorkerLost();
  fail(ErrorCode::compiler_crashed, "the compiler crashed while {}: its worker process {}. {}", work,
       child_.wait_for_exit(), crash_advice);
}

NvrtcRun Worker::compile(const NvrtcJob& job, const PchStep& step, const Stop& stop) {
  return ask<NvrtcRun>({.kind = WorkerRequest::Kind::compile, .job = pack(job), .create_pch_at = step.create_at},
                       step.use, describe_work(job), stop);
}

LinkResult Worker::link(const LinkJob& job, const Stop& stop) {
  return ask<LinkResult>({.kind = WorkerRequest::Kind::link, .job = pack(job)}, -1, describe_work(job), stop);
}

bool Worker::can_take_jobs() const noexcept {
  return is_ready_ && resident_bytes_ <= limits_.resident_bytes && child_.is_running();
}

}  // namespace cukload::detail
