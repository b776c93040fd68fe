#include "compile/nvrtc.hpp"

#include "support/fail.hpp"
#include "support/large_stack.hpp"
#include "support/shared_library.hpp"
#include "support/text.hpp"

#include <nvrtc.h>

#include <algorithm>
#include <new>

namespace cukload::detail {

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

  explicit Api(const SharedLibrary& library) {
#define CUKLOAD_RESOLVE(name) library.require(name, #name);
    CUKLOAD_NVRTC_FUNCTIONS(CUKLOAD_RESOLVE)
#undef CUKLOAD_RESOLVE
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

NvrtcResult Nvrtc::run(const NvrtcJob& job) const {
  NvrtcResult result;
  run_on_large_stack([&] { result = run_here(job); });
  return result;
}

NvrtcResult Nvrtc::run_here(const NvrtcJob& job) const {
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
  // From 12.9 on, NVRTC initialises the driver for a cache of its own: slow, and the end of fork().
  if (version_ >= 12090) options.push_back("--no-cache");
  for (const std::string& option : job.options) options.push_back(option.c_str());
  const nvrtcResult status = api.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());

  NvrtcResult result{.succeeded = status == NVRTC_SUCCESS,
                     .log = api.fetch_text(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog)};
  if (status == NVRTC_ERROR_INVALID_OPTION) {
    fail(ErrorCode::bad_option, "can't compile {}: {}", job.name, trim(result.log));
  }
  if (!result.succeeded) {
    if (trim(result.log).empty()) api.check(status, "compile " + job.name);
    return result;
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
  return result;
}

}  // namespace cukload::detail
