// Fails the first, second, ... last driver call of each scenario.

#include "runtime/driver.hpp"
#include "runtime/faults/scenarios.hpp"
#include "stand_in/stand_in.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace cukload::test {
namespace {

enum class Current { none, another, own };

struct Fault {
  CUresult result;
  ErrorCode code;
  std::string_view name;
  Current current;  ///< The caller's context.
  bool retries;     ///< Whether the failed step is tried again, or the scenario is given up.
};

/// Keeps both primary contexts alive, so that what the library leaves in them can be counted.
class Contexts {
public:
  explicit Contexts(Current current) {
    cuInit(0);
    CUcontext own = nullptr;
    cuDevicePrimaryCtxRetain(&own, 1);
    cuDevicePrimaryCtxRetain(&own, 0);
    if (current != Current::none) cuCtxPushCurrent(current == Current::own ? own : another_);
  }
  Contexts(const Contexts&) = delete;
  Contexts(Contexts&&) = delete;
  Contexts& operator=(const Contexts&) = delete;
  Contexts& operator=(Contexts&&) = delete;
  ~Contexts() {
    while (!stand_in::context_stack().empty()) cuCtxPopCurrent(nullptr);
    stand_in::destroy_context(another_);
    cuDevicePrimaryCtxRelease(0);
    while (stand_in::live().primary_retains != 0 && cuDevicePrimaryCtxRelease(1) == CUDA_SUCCESS) {
    }
  }

private:
  CUcontext another_ = stand_in::create_context(0);
};

/// Only what `failed` was to give back may be left, and only one of those.
void check_nothing_leaked(std::string_view failed) {
  const stand_in::Live live = stand_in::live();
  const auto check = [&](std::string_view what, std::size_t left, std::initializer_list<std::string_view> releases) {
    const auto excused = static_cast<std::size_t>(std::ranges::count(releases, failed));
    CHECK_MESSAGE(left <= excused, what, " leaked: ", left);
  };
  check("allocations", live.allocations, {"cuMemFree", "cuMemFreeAsync"});
  check("modules", live.modules, {"cuModuleUnload"});
  check("contexts", live.primary_retains - 2, {"cuDevicePrimaryCtxRelease"});
  check("streams", live.streams, {"cuStreamDestroy"});
  check("events", live.events, {"cuEventDestroy"});
  check("graphs", live.graphs, {"cuGraphDestroy", "cuGraphExecDestroy"});
  check("pinned memory", live.pinned_bytes != 0 ? 1 : 0, {"cuMemFreeHost"});
  check("registered memory", live.registered_bytes != 0 ? 1 : 0, {"cuMemHostUnregister"});
}

/// The thread's contexts and capture mode must be as they were. A pop that fails can't safely be repeated.
void check_thread_restored(std::vector<CUcontext> before, std::string_view failed) {
  const std::vector<CUcontext> after = stand_in::context_stack();
  if (failed == "cuCtxPopCurrent" && after.size() > before.size()) before.push_back(after.back());
  CHECK(after == before);
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  cuThreadExchangeStreamCaptureMode(&mode);
  CHECK_EQ(mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

void check_reports(const Error& error, const Fault& fault) {
  const std::string_view message = error.what();
  INFO(message);
  CHECK_EQ(to_string(error.code()), to_string(fault.code));
  const auto* from_driver = dynamic_cast<const DriverError*>(&error);
  REQUIRE(from_driver != nullptr);
  CHECK_EQ(from_driver->result(), fault.result);
  check_contains(message, {fault.name, fault.code == ErrorCode::kernel_fault ? "lost" : "can't "});
  if (fault.result == CUDA_ERROR_UNKNOWN) CHECK_MESSAGE(message.ends_with("UNKNOWN)"), "it guesses at a cause");
}

/// False if the scenario makes no more than `passed` calls.
bool fail_one_call(const Scenario& scenario, const Fault& fault, int passed) {
  reset_stand_in();
  std::deque<std::vector<int>> host_memory;
  const Contexts contexts(fault.current);
  const std::vector<CUcontext> stack = stand_in::context_stack();
  const bool is_sticky = fault.code == ErrorCode::kernel_fault;
  std::string_view failed;
  INFO(scenario.name, ": ", fault.name, " after ", passed, " calls, from ", stand_in::record().failed, failed);
  {
    int errors = 0;
    const auto note = [&](const Error& error) {
      ++errors;
      check_reports(error, fault);
    };
    Trial trial{.host_memory = &host_memory};
    if (fault.retries) trial.before_retry = note;
    stand_in::fail_next("*", fault.result, passed);
    try {
      scenario.run(trial);
    } catch (const Error& error) {
      note(error);
    }
    const stand_in::Record record = stand_in::record();
    failed = record.failed;
    reset_stand_in();
    CHECK_LE(errors, failed.empty() ? 0 : 1);
    CHECK_EQ(detail::join(record.misuses, "; "), "");
    check_thread_restored(stack, failed);
    if (!is_sticky) CHECK_NOTHROW(scenario.run({.host_memory = &host_memory, .gpu = trial.gpu}));
  }
  CHECK_EQ(detail::join(stand_in::record().misuses, "; "), "");
  // After a fault nothing can be freed but the context itself.
  if (!is_sticky) check_nothing_leaked(failed);
  if (failed != "cuDevicePrimaryCtxRelease") CHECK_EQ(stand_in::live().primary_retains, 2);
  return !failed.empty();
}

void fail_each_call(const Fault& fault) {
  (void)devices();  // The driver starts once in a process, so the command's tests fail those calls.
  for (const Scenario& scenario : scenarios()) {
    int passed = 0;
    while (fail_one_call(scenario, fault, passed)) ++passed;
    CHECK_MESSAGE(passed > 10, scenario.name);
  }
}

TEST_CASE("after any call fails, nothing has leaked and the device works") {
  fail_each_call({CUDA_ERROR_UNKNOWN, ErrorCode::driver, "CUDA_ERROR_UNKNOWN", Current::another, false});
}

TEST_CASE("after any call runs out of memory, the same step works on the same objects") {
  fail_each_call({CUDA_ERROR_OUT_OF_MEMORY, ErrorCode::out_of_memory, "CUDA_ERROR_OUT_OF_MEMORY", Current::own, true});
}

TEST_CASE("whichever call first meets a kernel's fault reports it, and the context is let go") {
  fail_each_call(
      {CUDA_ERROR_ILLEGAL_ADDRESS, ErrorCode::kernel_fault, "CUDA_ERROR_ILLEGAL_ADDRESS", Current::none, false});
}

TEST_CASE("the command reports a failure of the first and the last call of each kind, or doesn't need that call") {
  for (const Words& words : command_scenarios()) {
    const CommandOutcome clean = run_on_stand_in(words);
    clean.expect(0);
    std::map<std::string, int> counts;
    for (const std::string& name : clean.entry_points) ++counts[name == "cuLaunchKernelEx" ? "cuLaunchKernel" : name];
    std::size_t reported = 0;
    for (const auto& [name, count] : counts) {
      for (const int passed : std::set{0, count - 1}) {
        const std::string setting = "FAIL=" + name + ":999:" + std::to_string(passed);
        CAPTURE(setting);
        const CommandOutcome outcome = run_on_stand_in(words, {setting});
        if (outcome.status == 0) {
          outcome.expect(0, {words.front() == "run" ? "texel" : "vadd"});
          continue;
        }
        ++reported;
        outcome.expect(name == "cuInit" ? 3 : 1, {"error: ", "can't ", "CUDA_ERROR_UNKNOWN"});
      }
    }
    CHECK_GT(reported, counts.size());
  }
}

TEST_CASE("the scenarios reach every entry of the driver's table") {
  std::set<std::string, std::less<>> reached;
  for (const Scenario& scenario : scenarios()) {
    reset_stand_in();
    std::deque<std::vector<int>> host_memory;
    scenario.run({.host_memory = &host_memory});
    for (const std::string_view name : stand_in::record().entry_points) reached.emplace(name);
  }
  // Only a failure has a name to look up.
  for (const Words& settings : {Words{}, Words{"FAIL=cuMemAlloc:999"}}) {
    for (const Words& words : command_scenarios()) {
      for (const std::string& name : run_on_stand_in(words, settings).entry_points) reached.insert(name);
    }
  }
#define CUKLOAD_NAME(name) #name,
  for (const std::string_view symbol : {CUKLOAD_DRIVER_FUNCTIONS(CUKLOAD_NAME)}) {
    CHECK_MESSAGE(reached.contains(symbol.substr(0, symbol.find("_v"))), "no scenario calls ", symbol);
  }
#undef CUKLOAD_NAME
}

}  // namespace
}  // namespace cukload::test
