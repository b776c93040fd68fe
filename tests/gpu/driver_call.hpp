#pragma once

#include "harness/check.hpp"

#include <cuda.h>
#include <dlfcn.h>

namespace cukload::test {

/// Calls the driver as an application would. `Function` is the type of `symbol`.
template <class Function, class... Args>
void call(const char* symbol, Args... args) {
  static void* const driver = ::dlopen("libcuda.so.1", RTLD_NOW);
  auto* function = reinterpret_cast<Function*>(::dlsym(driver, symbol));
  INFO(std::string_view(symbol));
  REQUIRE((function != nullptr));
  REQUIRE_EQ(function(args...), CUDA_SUCCESS);
}

inline void make_current(CUcontext context) { call<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent", context); }

}  // namespace cukload::test
