#include "measure/cupti.hpp"

#include "support/fail.hpp"

#if __has_include(<cupti_activity.h>) && __has_include(<crt/host_defines.h>)

#include "support/os/shared_library.hpp"

#include <cupti_activity.h>
#include <cupti_version.h>

#include <array>
#include <atomic>
#include <cstdlib>

namespace cukload::detail {
namespace {

// The records of CUDA 12.0. The later records of CUDA 12 and 13 begin with the same fields.
using KernelRecord = CUpti_ActivityKernel9;
using CopyRecord = CUpti_ActivityMemcpy5;
using MemsetRecord = CUpti_ActivityMemset4;
constexpr unsigned oldest_version = 18;
constexpr unsigned first_unknown_version = 140'000;

constexpr std::size_t buffer_bytes = std::size_t{1} << 20U;
constexpr CUpti_ExternalCorrelationKind tag_kind = CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM2;
constexpr std::array recorded_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                    CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_DRIVER,
                                    CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION};

template <class Record>
Activity work_of(ActivityKind kind, const Record& record) {
  return {.kind = kind,
          .stream = record.streamId,
          .correlation = record.correlationId,
          .in_graph = record.graphNodeId != 0,
          .start = record.start,
          .end = record.end};
}

Activity read_kernel(const KernelRecord& record) {
  Activity work = work_of(ActivityKind::kernel, record);
  if (record.name != nullptr) work.name = record.name;
  work.queued = record.queued;
  work.submitted = record.submitted;
  return work;
}

ActivityKind kind_of(const CopyRecord& record) {
  switch (record.copyKind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return ActivityKind::copy_to_device;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return ActivityKind::copy_to_host;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD: return ActivityKind::copy_on_device;
    default: return ActivityKind::other_copy;
  }
}

template <class Record>
Activity read_transfer(ActivityKind kind, const Record& record) {
  Activity work = work_of(kind, record);
  work.bytes = record.bytes;
  return work;
}

void read_record(const CUpti_Activity* record, ActivityLog& log) {
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    log.add_work(read_kernel(*reinterpret_cast<const KernelRecord*>(record)));
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = *reinterpret_cast<const CopyRecord*>(record);
    log.add_work(read_transfer(kind_of(copy), copy));
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    log.add_work(read_transfer(ActivityKind::memset, *reinterpret_cast<const MemsetRecord*>(record)));
  } else if (record->kind == CUPTI_ACTIVITY_KIND_DRIVER) {
    const auto& call = *reinterpret_cast<const CUpti_ActivityAPI*>(record);
    log.add_call(call.correlationId, call.start, call.end);
  } else if (record->kind == CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION) {
    const auto& tag = *reinterpret_cast<const CUpti_ActivityExternalCorrelation*>(record);
    if (tag.externalKind == tag_kind) log.add_tag(tag.correlationId, tag.externalId);
  }
}

class OpenCupti final : public Cupti {
public:
  explicit OpenCupti(const std::filesystem::path& path) : library_(path.string()) {
    decltype(&cuptiGetVersion) get_version = nullptr;
    library_.require(get_version, "cuptiGetVersion");
    library_.require(describe_, "cuptiGetResultString");
    check(get_version(&version_), "read its version");
    if (version_ < oldest_version || version_ >= first_unknown_version) {
      fail(ErrorCode::unavailable, "{} has API version {}, and cukload reads only the records of CUDA 12 and 13",
           path.string(), version_);
    }
    library_.require(enable_latency_, "cuptiActivityEnableLatencyTimestamps");
    library_.require(register_callbacks_, "cuptiActivityRegisterCallbacks");
    library_.require(enable_, "cuptiActivityEnable");
    library_.require(disable_, "cuptiActivityDisable");
    library_.require(flush_, "cuptiActivityFlushAll");
    library_.require(next_record_, "cuptiActivityGetNextRecord");
    library_.require(count_dropped_, "cuptiActivityGetNumDroppedRecords");
    library_.require(timestamp_, "cuptiGetTimestamp");
    library_.require(push_tag_, "cuptiActivityPushExternalCorrelationId");
    library_.require(pop_tag_, "cuptiActivityPopExternalCorrelationId");
  }

  [[nodiscard]] unsigned version() const noexcept override { return version_; }

  void start(ActivityLog& log) override {
    log_ = &log;
    started() = this;
    // Only the queued and submitted times are lost if this fails.
    enable_latency_(1);
    check(register_callbacks_(give_buffer, take_buffer), "start");
    try {
      for (const CUpti_ActivityKind kind : recorded_kinds) check(enable_(kind), "record");
    } catch (const Error&) {
      for (const CUpti_ActivityKind kind : recorded_kinds) disable_(kind);
      throw;
    }
  }

  void flush() noexcept override {
    // The plain flush delivers complete buffers. The forced flush also delivers buffers that hold an unfinished record.
    flush_(0);
    flush_(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  }

  [[nodiscard]] std::uint64_t timestamp() const noexcept override {
    std::uint64_t now = 0;
    timestamp_(&now);
    return now;
  }

  [[nodiscard]] bool push_tag(std::uint64_t tag) noexcept override { return push_tag_(tag_kind, tag) == CUPTI_SUCCESS; }

  void pop_tag() noexcept override {
    std::uint64_t tag = 0;
    pop_tag_(tag_kind, &tag);
  }

private:
  /// The instance that is recording. CUPTI's callbacks have no user pointer, so they find the instance here.
  static std::atomic<const OpenCupti*>& started() noexcept {
    static std::atomic<const OpenCupti*> cupti = nullptr;
    return cupti;
  }

  static void give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) noexcept {
    *buffer = static_cast<std::uint8_t*>(std::malloc(buffer_bytes));
    *size = *buffer == nullptr ? 0 : buffer_bytes;
    *most_records = 0;
  }

  static void take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*size*/,
                          std::size_t used) noexcept {
    const OpenCupti& self = *started();
    std::size_t dropped = 0;
    self.count_dropped_(context, stream, &dropped);
    CUpti_Activity* record = nullptr;
    while (used != 0 && self.next_record_(buffer, used, &record) == CUPTI_SUCCESS) {
      try {
        read_record(record, *self.log_);
      } catch (const std::exception&) {
        ++dropped;
      }
    }
    self.log_->add_dropped(dropped);
    std::free(buffer);
  }

  void check(CUptiResult result, std::string_view action) const {
    if (result == CUPTI_SUCCESS) return;
    const char* name = nullptr;
    describe_(result, &name);
    fail(ErrorCode::unavailable,
         "CUPTI can't {} ({}); it needs a driver at least as new as itself, and no other profiler attached", action,
         name != nullptr ? name : "an unknown error");
  }

  SharedLibrary library_;
  std::uint32_t version_ = 0;
  ActivityLog* log_ = nullptr;
  decltype(&cuptiGetResultString) describe_ = nullptr;
  decltype(&cuptiActivityEnableLatencyTimestamps) enable_latency_ = nullptr;
  decltype(&cuptiActivityRegisterCallbacks) register_callbacks_ = nullptr;
  decltype(&cuptiActivityEnable) enable_ = nullptr;
  decltype(&cuptiActivityDisable) disable_ = nullptr;
  decltype(&cuptiActivityFlushAll) flush_ = nullptr;
  decltype(&cuptiActivityGetNextRecord) next_record_ = nullptr;
  decltype(&cuptiActivityGetNumDroppedRecords) count_dropped_ = nullptr;
  decltype(&cuptiGetTimestamp) timestamp_ = nullptr;
  decltype(&cuptiActivityPushExternalCorrelationId) push_tag_ = nullptr;
  decltype(&cuptiActivityPopExternalCorrelationId) pop_tag_ = nullptr;
};

}  // namespace

std::unique_ptr<Cupti> Cupti::open(const std::filesystem::path& library) {
  return std::make_unique<OpenCupti>(library);
}

}  // namespace cukload::detail

#else

std::unique_ptr<cukload::detail::Cupti> cukload::detail::Cupti::open(const std::filesystem::path& library) {
  fail(ErrorCode::unavailable, "can't use {}: cukload was built without CUPTI's headers; build it again",
       library.string());
}

#endif
