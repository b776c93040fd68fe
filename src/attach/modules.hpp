#pragma once

// Which module and which kernel each of the driver's handles stands for.

#include "attach/hook.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

namespace cukload::attach {

/// A `CUmodule`, or a `CUlibrary` with its modules.
struct SeenModule {
  std::uint32_t number = 0;
  std::string library{};
  const char* image = nullptr;  ///< Null unless the image lasts: in a library, or as `copy`.
  std::string copy{};
  std::atomic<bool> are_targets_written = false;
  std::atomic<bool> was_touched = false;
};

/// A `CUfunction`, or a `CUkernel` with its functions.
struct SeenKernel {
  std::uint32_t number = 0;
  std::string symbol{};
  std::shared_ptr<SeenModule> module{};  ///< Null if its load wasn't seen.
  std::atomic<bool> was_launched = false;
  std::atomic<bool> was_queried = false;
  std::atomic<bool> is_unwanted = false;  ///< The command will never capture it.
};

int on_load_image(const HookedCall& call);
int on_load_file(const HookedCall& call);
int on_unload(const HookedCall& call);
int on_library_module(const HookedCall& call);
int on_get_global(const HookedCall& call);
int on_get_function(const HookedCall& call);
int on_get_kernel(const HookedCall& call);
int on_kernel_function(const HookedCall& call);
/// For a call that may load a lazy kernel, whose handle is the argument `index`.
int on_query(const HookedCall& call, std::size_t index);

struct ResolvedKernel {
  std::shared_ptr<SeenKernel> kernel;
  MachineWord function = 0;
  MachineWord module = 0;  ///< 0 if the driver doesn't tell.
};

/// What a launch's handle stands for. A `CUkernel` is loaded now, so that its load is timed apart from its launch.
[[nodiscard]] ResolvedKernel resolve_kernel(MachineWord handle);

}  // namespace cukload::attach
