// Loading modules, and finding what they hold.

#include <cukload/error.hpp>

#include "image/image_state.hpp"
#include "image/target.hpp"
#include "stand_in/state.hpp"
#include "support/text.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace cukload::stand_in {
namespace {

/// CUDA 13.0 brought PTX 9.0, and 12.4 brought 8.4.
int newest_ptx_of(int version) { return (version / 1000 - 4) * 10 + version % 1000 / 10; }

template <class T>
T read_at(const char* bytes, std::size_t offset) {
  T value{};
  std::memcpy(&value, bytes + offset, sizeof(T));
  return value;
}

/// A cubin ends with its tables of sections and segments.
std::size_t cubin_length(const char* bytes) {
  const auto header = read_at<Elf64_Ehdr>(bytes, 0);
  return std::max(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
                  header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
}

/// Like the real driver, this has to trust an image to say where it ends.
std::size_t image_length(const char* bytes) {
  if (std::strncmp(bytes, ELFMAG, SELFMAG) == 0) return cubin_length(bytes);
  if (std::strncmp(bytes, "\x50\xed\x55\xba", 4) == 0) {
    return read_at<std::uint16_t>(bytes, 6) + read_at<std::uint64_t>(bytes, 8);
  }
  return std::strlen(bytes);
}

void write_error_log(std::span<const CUjit_option> options, void** values, const std::string& text) {
  char* log = nullptr;
  void** size = nullptr;
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER) log = static_cast<char*>(values[i]);
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) size = &values[i];
  }
  if (log == nullptr || size == nullptr || *size == nullptr) return;
  std::snprintf(log, reinterpret_cast<std::size_t>(*size), "%s", text.c_str());
  *size = reinterpret_cast<void*>(std::strlen(log));  // NOLINT(performance-no-int-to-ptr)
}

CUmodule install(State& driver, CUctx_st& context, const Image& image, std::string_view bytes) {
  CUmod_st& module = driver.modules.emplace_back(CUmod_st{.context = &context});
  for (const KernelInfo& kernel : image.kernels()) {
    module.functions[kernel.symbol] = {
        .info = kernel,
        .context = &context,
        .registers = kernel.registers.value_or(driver.ptx_registers),
        .max_dynamic_shared = limit::default_shared - kernel.shared_bytes,
        .prints = detail::contains(bytes, "vprintf") || detail::contains(bytes, "__assertfail"),
        .allocates = detail::contains(bytes, "malloc")};
  }
  for (const GlobalInfo& global : image.globals()) {
    const CUdeviceptr address = driver.allocate({.size = global.size, .context = &context, .is_global = true});
    if (address != 0) module.globals[global.symbol] = address;
  }
  return &module;
}

CUresult call_on_module(std::string_view name, CUmodule module, const std::function<CUresult(State&)>& body) {
  return call_in_context(name, [&](State& driver, CUctx_st& context) {
    const bool loaded = std::ranges::any_of(driver.modules, [&](const CUmod_st& known) { return &known == module; });
    if (loaded && module->context == &context) return body(driver);
    return driver.misuse(CUDA_ERROR_INVALID_HANDLE, "not a live module of this context");
  });
}

}  // namespace
}  // namespace cukload::stand_in

using namespace cukload;
using namespace cukload::stand_in;

CUresult cuModuleLoadDataEx(CUmodule* module, const void* data, unsigned count, CUjit_option* options, void** values) {
  return unsafe_call("cuModuleLoadDataEx", [&](State& driver, CUctx_st& context) {
    const auto* bytes = static_cast<const char*>(data);
    // Before sm_100, only CUDA 13 writes version 8 of the cubin's format.
    const bool is_new_cubin = std::strncmp(bytes, ELFMAG, SELFMAG) == 0 && bytes[EI_ABIVERSION] >= 8;
    if (is_new_cubin && driver.version < std::min(CUDA_VERSION, 12080)) return CUDA_ERROR_INVALID_IMAGE;
    const int newest_ptx = newest_ptx_of(driver.version);
    try {
      detail::ImageState read = detail::read_image("the image", std::string(bytes, image_length(bytes)));
      if (read.ptx_version > newest_ptx) {
        write_error_log({options, count}, values,
                        fmt::format("ptxas application ptx input, line 1; fatal   : Unsupported .version {}.{}; "
                                    "current version is '{}.{}'",
                                    read.ptx_version / 10, read.ptx_version % 10, newest_ptx / 10, newest_ptx % 10));
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
      }
      const detail::Target gpu{.number = driver.gpus.at(static_cast<std::size_t>(context.ordinal)).arch};
      *module = install(driver, context, detail::make_image(std::move(read)).select(to_string(gpu)),
                        {bytes, image_length(bytes)});
      return CUDA_SUCCESS;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::wrong_target) return CUDA_ERROR_NO_BINARY_FOR_GPU;
      return driver.misuse(CUDA_ERROR_INVALID_IMAGE, error.what());
    }
  });
}

CUresult cuModuleLoadData(CUmodule* module, const void* data) {
  const auto* bytes = static_cast<const char*>(data);
  const std::string_view image(bytes, image_length(bytes));
  if (image.size() > sizeof(Elf64_Ehdr) + 8 * sizeof(Elf64_Shdr) || detail::contains(image, ".entry"))
    return cuModuleLoadDataEx(module, data, 0, nullptr, nullptr);
  // Nothing that small can hold a kernel.
  return unsafe_call("cuModuleLoadData", [&](State& driver, CUctx_st& context) {
    return give(module, &driver.modules.emplace_back(CUmod_st{.context = &context, .is_empty = true}));
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return call_on_module("cuModuleUnload", module, [&](State& driver) {
    if (const CUresult refusal = refuse_unsafe_call(driver); refusal != CUDA_SUCCESS) return refusal;
    if (const CUresult fault = wait_for_context(driver, *module->context); fault != CUDA_SUCCESS) return fault;
    for (const auto& [symbol, address] : module->globals) driver.free(address);
    driver.modules.remove_if([&](const CUmod_st& known) { return &known == module; });
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* symbol) {
  return call_on_module("cuModuleGetFunction", module, [&](State&) {
    const auto found = module->functions.find(symbol);
    if (found == module->functions.end()) return CUDA_ERROR_NOT_FOUND;
    *function = &found->second;
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, std::size_t* size, CUmodule module, const char* symbol) {
  return call_on_module("cuModuleGetGlobal", module, [&](State& driver) {
    const auto found = module->globals.find(symbol);
    if (found == module->globals.end()) return CUDA_ERROR_NOT_FOUND;
    if (address != nullptr) *address = found->second;
    if (size != nullptr) *size = driver.allocations.at(found->second).size;
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return call("cuModuleGetLoadingMode", [&](State& driver) {
    const bool lazy = driver.lazy_loading.value_or(detail::environment("CUDA_MODULE_LOADING") != "EAGER");
    return give(mode, lazy ? CU_MODULE_LAZY_LOADING : CU_MODULE_EAGER_LOADING);
  });
}
