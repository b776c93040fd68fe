#include "runtime/graph/recording.hpp"

#include "runtime/graph/recorded.hpp"
#include "runtime/memory/slab.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <set>

namespace cukload::detail {
namespace {

struct CaptureLog {
  std::vector<RecordedLaunch> launches;
  std::set<Owner, std::owner_less<>> copied;
  std::set<std::shared_ptr<StreamState>> joined;
};

/// The recordings under way, keyed by the driver's capture id. All the streams of a recording have the same id.
struct CaptureRegistry {
  std::mutex mutex;
  std::map<std::uint64_t, CaptureLog> logs;
};

/// Never destroyed, since a graph may be recorded during exit.
CaptureRegistry& recordings() {
  static auto* const state = new CaptureRegistry;
  return *state;
}

/// Calls `update` on a recording's log, under the lock. Returns false if cukload has no such recording.
template <class Update>
bool update_log(std::uint64_t id, const Update& update) {
  const std::scoped_lock lock(recordings().mutex);
  const auto found = recordings().logs.find(id);
  if (found == recordings().logs.end()) return false;
  update(found->second);
  return true;
}

struct ActiveCapture {
  std::uint64_t id = 0;
  CUgraphNode last = nullptr;  ///< The node that the stream's next work will follow, if there is exactly one such node.
};

std::optional<ActiveCapture> capture_of(Context& context, CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuuint64_t id = 0;
  const CUgraphNode* nodes = nullptr;
  const CUgraphEdgeData* edges = nullptr;
  std::size_t count = 0;
  // The driver's list of nodes is valid only until the next call on the stream. The lock at least keeps two of these
  // queries from overlapping.
  const std::scoped_lock lock(recordings().mutex);
  const CUresult result =
      context.cuda().cuStreamGetCaptureInfo_v3(stream, &status, &id, nullptr, &nodes, &edges, &count);
  if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) return std::nullopt;
  context.check(result, "ask whether a stream is being recorded");
  if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return std::nullopt;
  return ActiveCapture{.id = id, .last = count == 1 ? *nodes : nullptr};
}

/// A launch that covers nothing still gets a node, switched off, so that it keeps its number and can be updated.
void record_empty_launch(KernelState& kernel, LaunchConfig shape, std::span<const Argument> arguments) {
  const Dim3 cluster = shape.cluster.given() ? shape.cluster : kernel.info().required_cluster;
  shape.items = {};
  shape.grid = cluster.given() ? cluster : Dim3(1);
  if (!shape.block.given()) shape.block = kernel.plan(cover(1, {.shared_bytes = shape.shared_bytes})).block;
  kernel.launch(shape, arguments);
  const auto capture = capture_of(kernel.context(), shape.stream.native());
  if (!capture) return;
  update_log(capture->id, [&](CaptureLog& log) {
    const auto launch = std::ranges::find(log.launches, capture->last, &RecordedLaunch::node);
    if (launch != log.launches.end()) launch->is_enabled = false;
  });
}

void refuse_unless_recordable(Context& context, CUstream stream) {
  if (is_default_stream(stream)) {
    fail(ErrorCode::bad_capture,
         "can't record the default stream: the driver doesn't allow it. Record a new Stream; "
         "the graph can then be launched on any stream");
  }
  if (context.recordings().is_this_thread_recording()) {
    fail(ErrorCode::bad_capture,
         "can't record a graph inside another recording; queue the work directly, "
         "or record the two one after the other");
  }
  if (is_capturing(context, stream)) {
    fail(ErrorCode::bad_capture,
         "can't record a graph: that stream is already being captured; use another, or end that capture first");
  }
}

/// Makes the origin stream wait for each stream that joined its recording, as ending a capture requires. The waits add
/// no node, and don't change when the graph ends.
void join_back(StreamState& origin, std::uint64_t id) {
  std::set<std::shared_ptr<StreamState>> joined;
  update_log(id, [&](const CaptureLog& log) { joined = log.joined; });
  for (const auto& stream : joined) {
    if (stream->handle() == origin.handle()) continue;
    if (recording_id(*stream->context(), stream->handle()) == id) origin.wait_for(*stream);
  }
}

CaptureLog take_log(std::uint64_t id) {
  const std::scoped_lock lock(recordings().mutex);
  auto entry = recordings().logs.extract(id);
  return entry ? std::move(entry.mapped()) : CaptureLog{};
}

void abandon(StreamState& stream, std::uint64_t id) noexcept {
  Context& context = *stream.context();
  context.release_now([&] { join_back(stream, id); });
  context.release_now([&] {
    if (!is_capturing(context, stream.handle())) return;
    CUgraph graph = nullptr;
    context.cuda().cuStreamEndCapture(stream.handle(), &graph);
    if (graph != nullptr) context.cuda().cuGraphDestroy(graph);
  });
}

std::string_view advice_for(CUresult result) {
  if (result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED) {
    return "A stream that joined through the driver's own calls must be waited for before the recording ends";
  }
  if (result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED) {
    return "A call that can't be recorded, such as a wait or work on the default stream, spoiled it";
  }
  return {};
}

}  // namespace

const RecordedArguments::Held* RecordedArguments::find(const Owner& owner) const noexcept {
  const auto found = std::ranges::find_if(
      held, [&](const Held& one) { return !one.owner.owner_before(owner) && !owner.owner_before(one.owner); });
  return found == held.end() ? nullptr : &*found;
}

RecordedArguments RecordedArguments::of(const KernelState& kernel, std::span<const Argument> arguments,
                                        const void* const* pointers) {
  RecordedArguments copy;
  const auto hold = [&](DeviceAddress address) {
    Owner owner = address == 0 ? nullptr : kernel.context().owners().find(address);
    if (!owner) owner = block_at(address);
    if (owner && copy.find(owner) == nullptr) copy.held.push_back({.owner = std::move(owner)});
  };
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::span value(static_cast<const std::byte*>(pointers[i]), kernel.info().params[i].size);
    copy.values.emplace_back(value.begin(), value.end());
    // A tensor map's bytes are opaque, so `bits` carries the address of its tensor.
    if (value.size() > sizeof(DeviceAddress)) hold(arguments[i].bits);
    // Any word may be a pointer. A word that only looks like a pointer keeps a buffer alive for longer, which is
    // harmless.
    for (std::size_t at = 0; at + sizeof(DeviceAddress) <= value.size(); at += sizeof(DeviceAddress)) {
      DeviceAddress word = 0;
      std::memcpy(&word, &value[at], sizeof word);
      hold(word);
    }
  }
  return copy;
}

RecordedGraph record_work(StreamState& stream, const std::function<void()>& work) {
  Context& context = *stream.context();
  std::optional<RecordingGate::Recording> gate;
  std::uint64_t id = 0;
  {
    const Context::Scope scope(context);
    refuse_unless_recordable(context, stream.handle());
    gate.emplace(context.recordings());
    // Relaxed, so that any thread may allocate or load meanwhile.
    context.check(context.cuda().cuStreamBeginCapture_v2(stream.handle(), CU_STREAM_CAPTURE_MODE_RELAXED),
                  "begin recording a graph");
  }
  RecordedGraph recorded;
  CUresult ended = CUDA_SUCCESS;
  try {
    {
      const Context::Scope scope(context);
      id = capture_of(context, stream.handle()).value_or(ActiveCapture{}).id;
      const std::scoped_lock lock(recordings().mutex);
      recordings().logs.try_emplace(id);
    }
    work();
    const Context::Scope scope(context);
    join_back(stream, id);
    ended = context.cuda().cuStreamEndCapture(stream.handle(), &recorded.graph);
  } catch (...) {
    abandon(stream, id);
    take_log(id);
    throw;
  }
  if (ended != CUDA_SUCCESS) abandon(stream, id);
  CaptureLog log = take_log(id);
  if (ended != CUDA_SUCCESS) context.fail(ended, "finish recording a graph", advice_for(ended));
  recorded.launches = std::move(log.launches);
  recorded.copied.assign(log.copied.begin(), log.copied.end());
  return recorded;
}

std::optional<std::uint64_t> recording_id(Context& context, CUstream stream) {
  if (!context.recordings().any()) return std::nullopt;
  const auto capture = capture_of(context, stream);
  if (!capture || !is_under_way(capture->id)) return std::nullopt;
  return capture->id;
}

bool is_under_way(std::uint64_t recording) {
  return update_log(recording, [](const CaptureLog& /*log*/) {});
}

void note_joined_stream(const std::shared_ptr<StreamState>& stream) {
  if (const auto id = recording_id(*stream->context(), stream->handle())) {
    update_log(*id, [&](CaptureLog& log) { log.joined.insert(stream); });
  }
}

void note_recorded_launch(KernelState& kernel, const LaunchConfig& shape, std::span<const Argument> arguments,
                          const void* const* pointers) {
  const auto capture = capture_of(kernel.context(), shape.stream.native());
  if (!capture || !is_under_way(capture->id)) return;
  if (shape.grid.x == 0) {
    record_empty_launch(kernel, shape, arguments);
    return;
  }
  RecordedLaunch launch{.kernel = kernel.share(),
                        .node = capture->last,
                        .shape = shape,
                        .arguments = RecordedArguments::of(kernel, arguments, pointers)};
  launch.shape.stream = {};
  update_log(capture->id, [&](CaptureLog& log) { log.launches.push_back(std::move(launch)); });
}

bool keep_if_recording(Context& context, CUstream stream, const std::shared_ptr<const void>& owner) {
  const auto id = recording_id(context, stream);
  return id && update_log(*id, [&](CaptureLog& log) { log.copied.insert(owner); });
}

bool is_capturing(Context& context, CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  context.check(context.cuda().cuStreamIsCapturing(stream, &status), "ask whether a stream is being captured");
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace cukload::detail
