#include "compile/nvrtc/nvrtc.hpp"

#include "compile/diagnostics.hpp"
#include "support/fail.hpp"
#include "support/os/shared_library.hpp"
#include "support/os/threads.hpp"
#include "support/text.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <ctime>
#include <mutex>
#include <new>

namespace cukload::detail {
namespace {

/// NVRTC replaces three signal handlers while it parses, and restores them with `signal`, which loses their flags and
/// masks. The last guard to be destroyed restores the flags and masks.
class SignalHandlerGuard {
public:
  SignalHandlerGuard() {
    Saved& all = saved();
    const std::scoped_lock lock(all.mutex);
    if (all.compiles++ > 0) return;
    for (auto& [number, action] : all.actions) ::sigaction(number, nullptr, &action);
  }
  SignalHandlerGuard(const SignalHandlerGuard&) = delete;
  SignalHandlerGuard(SignalHandlerGuard&&) = delete;
  SignalHandlerGuard& operator=(const SignalHandlerGuard&) = delete;
  SignalHandlerGuard& operator=(SignalHandlerGuard&&) = delete;

  ~SignalHandlerGuard() {
    Saved& all = saved();
    const std::scoped_lock lock(all.mutex);
    if (--all.compiles > 0) return;
    for (const auto& [number, action] : all.actions) {
      struct sigaction now{};
      ::sigaction(number, nullptr, &now);
      if (now.sa_handler == action.sa_handler) ::sigaction(number, &action, nullptr);
    }
  }

private:
  struct Saved {
    std::mutex mutex;
    int compiles = 0;
    std::array<std::pair<int, struct sigaction>, 3> actions{{{SIGINT, {}}, {SIGTERM, {}}, {SIGXFSZ, {}}}};
  };

  static Saved& saved() {
    static Saved all;
    return all;
  }
};

double thread_cpu_ms() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
}

std::string pch_path(const PchStep& step) {
  return step.use >= 0 ? fmt::format("/proc/self/fd/{}", step.use) : step.create_at;
}

/// Removes NVRTC's message about the precompiled header, if the log begins with that message. An earlier diagnostic
/// means that the header was rejected, or is a warning that later users of the header would never see.
bool take_pch_message(std::string& log, const PchStep& step) {
  const std::string message =
      fmt::format(": {} precompiled header file \"{}\"\n", step.use >= 0 ? "using" : "creating", pch_path(step));
  const std::size_t at = log.find(message);
  if (at == std::string::npos || log.find('\n') < at) return false;
  log.erase(0, at + message.size());
  return true;
}

int is_stopped(void* stop, void* /*reserved*/) { return static_cast<const Stop*>(stop)->requested() ? 1 : 0; }

}  // namespace

#define CUKLOAD_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion)                  \
  X(nvrtcGetErrorString)           \
  X(nvrtcGetNumSupportedArchs)     \
  X(nvrtcGetSupportedArchs)        \
  X(nvrtcCreateProgram)            \
  X(nvrtcDestroyProgram)           \
  X(nvrtcAddNameExpression)        \
  X(nvrtcCompileProgram)           \
  X(nvrtcGetProgramLogSize)        \
  X(nvrtcGetProgramLog)            \
  X(nvrtcGetCUBINSize)             \
  X(nvrtcGetCUBIN)                 \
  X(nvrtcGetPTXSize)               \
  X(nvrtcGetPTX)                   \
  X(nvrtcGetLTOIRSize)             \
  X(nvrtcGetLTOIR)                 \
  X(nvrtcGetLoweredName)

struct Nvrtc::Api {
#define CUKLOAD_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  CUKLOAD_NVRTC_FUNCTIONS(CUKLOAD_DECLARE)  // NOLINT(readability-identifier-naming): NVIDIA's names.
#undef CUKLOAD_DECLARE

  // Null before 12.8, whose header doesn't declare them either.
  nvrtcResult (*set_flow_callback)(nvrtcProgram, int (*)(void*, void*), const void*) = nullptr;
  nvrtcResult (*set_pch_heap_size)(std::size_t) = nullptr;
  nvrtcResult (*pch_create_status)(nvrtcProgram) = nullptr;

  explicit Api(const SharedLibrary& library) {
#define CUKLOAD_RESOLVE(name) library.require(name, #name);
    CUKLOAD_NVRTC_FUNCTIONS(CUKLOAD_RESOLVE)
#undef CUKLOAD_RESOLVE
    library.find(set_flow_callback, "nvrtcSetFlowCallback");
    library.find(set_pch_heap_size, "nvrtcSetPCHHeapSize");
    library.find(pch_create_status, "nvrtcGetPCHCreateStatus");
  }

  void check(nvrtcResult result, std::string_view action) const {
    if (result == NVRTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
    if (result != NVRTC_SUCCESS) {
      fail(ErrorCode::compile_failed, "NVRTC can't {}: {}", action, nvrtcGetErrorString(result));
    }
  }

  std::string fetch(nvrtcProgram program, decltype(nvrtcGetPTXSize) get_size, decltype(nvrtcGetPTX) get) const {
    std::size_t size = 0;
    check(get_size(program, &size), "give the size of its output");
    std::string bytes(size, '\0');
    if (size > 0) check(get(program, bytes.data()), "give its output");
    return bytes;
  }

  /// The sizes of texts count their closing NUL.
  std::string fetch_text(nvrtcProgram program, decltype(nvrtcGetPTXSize) get_size, decltype(nvrtcGetPTX) get) const {
    std::string text = fetch(program, get_size, get);
    text.resize(std::min(text.size(), text.find('\0')));
    return text;
  }
};

Nvrtc::Nvrtc(const Toolkit& toolkit) : api_(std::make_shared<const Api>(SharedLibrary(toolkit.nvrtc))) {
  int major = 0;
  int minor = 0;
  api_->check(api_->nvrtcVersion(&major, &minor), "give its version");
  version_ = major * 1000 + minor * 10;
  if (version_ < 12040) {
    fail(ErrorCode::unavailable, "{} is NVRTC {}.{}, and cukload needs 12.4 or newer; set CUDA_HOME to a newer toolkit",
         toolkit.nvrtc.string(), major, minor);
  }

  // NVRTC asks the system for its builtins by bare name, which finds them only if they are already open.
  const SharedLibrary builtins(toolkit.nvrtc.parent_path() / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));

  int count = 0;
  api_->check(api_->nvrtcGetNumSupportedArchs(&count), "count its architectures");
  architectures_.resize(static_cast<std::size_t>(count));
  api_->check(api_->nvrtcGetSupportedArchs(architectures_.data()), "list its architectures");
}

NvrtcResult Nvrtc::run(const NvrtcJob& job) const { return run(job, {}, Stop()).result; }

NvrtcRun Nvrtc::run(const NvrtcJob& job, const PchStep& step, const Stop& stop) const {
  NvrtcRun done;
  if (api_->pch_create_status == nullptr && !pch_path(step).empty()) return done;
  const SignalHandlerGuard signals;
  run_on_large_stack([&] { done = run_here(job, step, stop); });
  return done;
}

void Nvrtc::reserve_pch_heap(std::size_t bytes) const noexcept {
  if (api_->set_pch_heap_size != nullptr) api_->set_pch_heap_size(bytes);
}

NvrtcRun Nvrtc::run_here(const NvrtcJob& job, const PchStep& step, const Stop& stop) const {
  const Api& api = *api_;
  nvrtcProgram program = nullptr;
  std::vector<const char*> header_names;
  std::vector<const char*> header_code;
  for (const NvrtcHeader& header : job.headers) {
    header_names.push_back(header.name.c_str());
    header_code.push_back(header.code.c_str());
  }
  api.check(api.nvrtcCreateProgram(&program, job.code.c_str(), job.name.c_str(), static_cast<int>(job.headers.size()),
                                   header_code.data(), header_names.data()),
            "start");
  const std::unique_ptr<nvrtcProgram, decltype(api.nvrtcDestroyProgram)> owner(&program, api.nvrtcDestroyProgram);
  for (const std::string& expression : job.name_expressions) {
    api.check(api.nvrtcAddNameExpression(program, expression.c_str()), "take the name " + expression);
  }

  std::vector<const char*> options{"--modify-stack-limit=false"};
  // From 12.9 on, NVRTC's own cache initialises the driver, which is slow and makes fork() unsafe.
  if (version_ >= 12090) options.push_back("--no-cache");
  for (const std::string& option : job.options) options.push_back(option.c_str());
  const bool has_step = !pch_path(step).empty();
  const std::string pch_option = (step.use >= 0 ? "--use-pch=" : "--create-pch=") + pch_path(step);
  // Instantiating early would change what a template sees of the declarations that follow the headers.
  if (has_step) options.insert(options.end(), {pch_option.c_str(), "--instantiate-templates-in-pch=false"});
  if (api.set_flow_callback != nullptr) api.set_flow_callback(program, is_stopped, &stop);

  const double start_ms = thread_cpu_ms();
  const nvrtcResult status = api.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  NvrtcRun done{.cpu_ms = thread_cpu_ms() - start_ms};
  if (status != NVRTC_SUCCESS) stop.check("compiling " + job.name);

  NvrtcResult& result = done.result;
  result.succeeded = status == NVRTC_SUCCESS;
  result.log = api.fetch_text(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog);
  if (!job.quiet_folders.empty()) {
    std::vector<std::string> diagnostics = split_diagnostics(result.log);
    drop_warnings_under(diagnostics, job.quiet_folders);
    result.log = join(diagnostics, "\n") + '\n';
  }
  done.pch_worked = has_step && take_pch_message(result.log, step) &&
                    (step.use >= 0 || api.pch_create_status(program) == NVRTC_SUCCESS);
  if (status == NVRTC_ERROR_INVALID_OPTION) {
    fail(ErrorCode::bad_option, "can't compile {}: {}", job.name, trim(result.log));
  }
  if (!result.succeeded) {
    if (trim(result.log).empty()) api.check(status, "compile " + job.name);
    return done;
  }

  switch (job.output) {
    case NvrtcJob::Output::cubin: result.output = api.fetch(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN); break;
    case NvrtcJob::Output::ptx: result.output = api.fetch_text(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX); break;
    case NvrtcJob::Output::lto_ir: result.output = api.fetch(program, api.nvrtcGetLTOIRSize, api.nvrtcGetLTOIR); break;
  }
  for (const std::string& expression : job.name_expressions) {
    const char* lowered = nullptr;
    api.check(api.nvrtcGetLoweredName(program, expression.c_str(), &lowered), "give the symbol of " + expression);
    result.lowered_names.emplace_back(lowered);
  }
  return done;
}

}  // namespace cukload::detail
