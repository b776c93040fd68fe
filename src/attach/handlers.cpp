// Which functions are hooked, and the handlers that only time a call.

#include "attach/held_launch.hpp"
#include "attach/journal.hpp"
#include "attach/launches.hpp"
#include "attach/own_calls.hpp"
#include "attach/ready_order.hpp"

#include <algorithm>

namespace cukload::attach {
namespace {

int timed(const HookedCall& call, EntryKind kind, std::string name = {}) {
  const std::int64_t start = begin_cost();
  const int result = call.forward();
  write_entry({.kind = kind, .start_ns = start, .end_ns = clock_ns(), .name = std::move(name)});
  return result;
}

template <EntryKind Kind>
int on_timed(const HookedCall& call) {
  return timed(call, Kind);
}

int on_init(const HookedCall& call) {
  static constinit std::atomic<bool> is_done = false;
  if (is_done) return call.forward();
  announce_if_forked(clock_ns());
  const std::int64_t start = begin_cost();
  const int result = call.forward();
  JournalEntry entry{.kind = EntryKind::driver_init, .start_ns = start, .end_ns = clock_ns()};
  static const OwnCall<CUmoduleLoadingMode*> get_mode("cuModuleGetLoadingMode");
  if (CUmoduleLoadingMode mode = CU_MODULE_LAZY_LOADING; result == CUDA_SUCCESS && get_mode(&mode) == CUDA_SUCCESS)
    entry.name = mode == CU_MODULE_EAGER_LOADING ? "eager" : "lazy";
  is_done = true;
  write_entry(std::move(entry));
  return result;
}

int on_create_context(const HookedCall& call) {
  prepare_to_count();  // Its millisecond matters least beside the longest call.
  return timed(call, EntryKind::context);
}

int on_retain_context(const HookedCall& call) {
  // Only the call that makes the context costs anything.
  static const OwnCall<CUdevice, unsigned*, int*> get_state("cuDevicePrimaryCtxGetState");
  unsigned flags = 0;
  int is_active = 0;
  get_state(call.as<CUdevice>(1), &flags, &is_active);
  return is_active != 0 ? call.forward() : on_create_context(call);
}

/// A thread compiles the program that it has just made.
thread_local std::array<char, 128> program_name{};  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

int on_create_program(const HookedCall& call) {
  const std::string_view path = call.as<const char*>(2) != nullptr ? call.as<const char*>(2) : "";
  program_name = {};
  path.substr(path.rfind('/') + 1).copy(program_name.data(), program_name.size() - 1);
  return call.forward();
}

int on_nvrtc(const HookedCall& call) {
  return timed(call, EntryKind::compile,
               program_name[0] != '\0' ? std::string("NVRTC, for ") + program_name.data() : "NVRTC");
}

int on_get_address(const HookedCall& call) {
  const int result = call.forward();
  auto* const function = call.as<MachineWord*>(1);
  if (result != CUDA_SUCCESS || *function == 0) return result;
  if (const CallHandler handler = handler_for(call.as<const char*>(0))) *function = wrapped(*function, handler);
  return result;
}

template <LaunchCall Kind>
int on_launch_of(const HookedCall& call) {
  return on_launch(call, Kind);
}

template <std::size_t Index>
int on_query_at(const HookedCall& call) {
  return on_query(call, Index);
}

struct NamedHandler {
  std::string_view name;
  CallHandler handler;
};

constexpr CallHandler on_jit_link = [](const HookedCall& call) { return timed(call, EntryKind::link, "nvJitLink"); };
constexpr CallHandler on_link = [](const HookedCall& call) {
  return timed(call, EntryKind::link, "the driver's linker");
};

constexpr auto named_handlers = std::to_array<NamedHandler>({
    {"cuGetProcAddress", on_get_address},
    {"cuInit", on_init},
    {"cuDevicePrimaryCtxRetain", on_retain_context},
    {"cuCtxCreate", on_create_context},
    {"cuCtxDestroy", on_context_end},
    {"cuModuleLoad", on_load_file},
    {"cuModuleLoadData", on_load_image},
    {"cuModuleLoadDataEx", on_load_image},
    {"cuModuleLoadFatBinary", on_load_image},
    {"cuLibraryLoadData", on_load_image},
    {"cuLibraryLoadFromFile", on_load_file},
    {"cuModuleUnload", on_unload},
    {"cuLibraryUnload", on_unload},
    {"cuLibraryGetModule", on_library_module},
    {"cuModuleGetGlobal", on_get_global},
    {"cuLibraryGetGlobal", on_get_global},
    {"cuModuleGetFunction", on_get_function},
    {"cuLibraryGetKernel", on_get_kernel},
    {"cuKernelGetFunction", on_kernel_function},
    {"cuFuncLoad", on_query_at<0>},
    {"cuFuncSetAttribute", on_query_at<0>},
    {"cuFuncGetAttribute", on_query_at<2>},
    {"cuKernelGetAttribute", on_query_at<2>},
    {"cuKernelSetAttribute", on_query_at<2>},
    {"cuOccupancyMaxActiveBlocksPerMultiprocessor", on_query_at<1>},
    {"cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", on_query_at<1>},
    {"cuLaunchKernel", on_launch_of<LaunchCall::plain>},
    {"cuLaunchKernelEx", on_launch_of<LaunchCall::extended>},
    {"cuLaunchCooperativeKernel", on_launch_of<LaunchCall::cooperative>},
    {"cuGraphLaunch", on_launch_of<LaunchCall::graph>},
    {"cuGraphExecDestroy", on_graph_destroy},
    {"cuGraphInstantiate", on_timed<EntryKind::instantiate>},
    {"cuGraphInstantiateWithFlags", on_timed<EntryKind::instantiate>},
    {"cuGraphInstantiateWithParams", on_timed<EntryKind::instantiate>},
    {"cuGraphUpload", on_timed<EntryKind::graph_upload>},
    {"cuStreamBeginCapture", on_begin_recording},
    {"cuStreamBeginCaptureToGraph", on_begin_recording},
    {"cuStreamEndCapture", on_end_recording},
    {"cuTexObjectCreate", on_texture},
    {"cuSurfObjectCreate", on_texture},
    {"cuLinkAddData", on_link},
    {"cuLinkAddFile", on_link},
    {"cuLinkComplete", on_link},
    {"nvrtcCreateProgram", on_create_program},
    {"nvrtcCompileProgram", on_nvrtc},
    {"nvvmCompileProgram", [](const HookedCall& call) { return timed(call, EntryKind::compile, "NVVM"); }},
    {"nvJitLinkAddData", on_jit_link},
    {"nvJitLinkAddFile", on_jit_link},
    {"nvJitLinkComplete", on_jit_link},
});

}  // namespace

CallHandler handler_for(std::string_view name) noexcept {
  // As in "cuLaunchKernel_ptsz", "cuCtxCreate_v2" and "__nvJitLinkComplete_13_0".
  if (name.starts_with("__")) name.remove_prefix(2);
  const auto* const found = std::ranges::find(named_handlers, name.substr(0, name.find('_')), &NamedHandler::name);
  return found != named_handlers.end() ? found->handler : nullptr;
}

}  // namespace cukload::attach
