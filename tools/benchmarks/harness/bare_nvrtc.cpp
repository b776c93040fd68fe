#include "benchmarks/harness/bare_nvrtc.hpp"

#include <cukload/compile.hpp>

#include "support/os/file.hpp"
#include "support/os/shared_library.hpp"
#include "support/toolkit/toolkit.hpp"

#include <fmt/core.h>
#include <nvrtc.h>

#include <algorithm>
#include <stdexcept>

namespace cukload::benchmarks {

struct BareNvrtc::Api {
  decltype(&nvrtcCreateProgram) create = nullptr;
  decltype(&nvrtcCompileProgram) compile = nullptr;
  decltype(&nvrtcGetProgramLogSize) log_size = nullptr;
  decltype(&nvrtcGetProgramLog) log = nullptr;
  decltype(&nvrtcGetCUBINSize) cubin_size = nullptr;
  decltype(&nvrtcGetCUBIN) cubin = nullptr;
  decltype(&nvrtcDestroyProgram) destroy = nullptr;
  nvrtcResult (*set_pch_heap_size)(std::size_t) = nullptr;
  std::vector<std::string> options{fmt::format("--gpu-architecture={}", default_gpu), "--std=c++17"};
};

BareNvrtc::BareNvrtc() {
  const detail::Toolkit toolkit = detail::find_toolkit({});
  const detail::SharedLibrary library(toolkit.nvrtc);
  Api api;
  library.require(api.create, "nvrtcCreateProgram");
  library.require(api.compile, "nvrtcCompileProgram");
  library.require(api.log_size, "nvrtcGetProgramLogSize");
  library.require(api.log, "nvrtcGetProgramLog");
  library.require(api.cubin_size, "nvrtcGetCUBINSize");
  library.require(api.cubin, "nvrtcGetCUBIN");
  library.require(api.destroy, "nvrtcDestroyProgram");
  library.find(api.set_pch_heap_size, "nvrtcSetPCHHeapSize");

  decltype(&nvrtcVersion) version = nullptr;
  library.require(version, "nvrtcVersion");
  int major = 0;
  int minor = 0;
  version(&major, &minor);
  const detail::SharedLibrary builtins(toolkit.nvrtc.parent_path() /
                                       fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
  // Without this, NVRTC starts the driver for a cache of its own, and the baseline is far too easy to beat.
  if (major * 100 + minor >= 1209) api.options.emplace_back("--no-cache");
  for (const auto& folder : toolkit.include_dirs) api.options.push_back("-I" + folder.string());
  api_ = std::make_shared<const Api>(std::move(api));
}

std::string BareNvrtc::compile(const std::filesystem::path& file, const std::vector<std::string>& defines) const {
  std::vector<std::string> options;
  options.reserve(defines.size());
  for (const std::string& define : defines) options.push_back("-D" + define);
  return compile(file, detail::read_file(file), std::move(options));
}

bool BareNvrtc::reserve_pch_heap() const {
  return api_->set_pch_heap_size != nullptr && api_->set_pch_heap_size(std::size_t{1} << 30U) == NVRTC_SUCCESS;
}

std::string BareNvrtc::compile(const std::string& name, const std::string& code,
                               std::vector<std::string> options) const {
  options.insert(options.end(), api_->options.begin(), api_->options.end());
  std::vector<const char*> words(options.size());
  std::ranges::transform(options, words.begin(), [](const std::string& option) { return option.c_str(); });

  nvrtcProgram program = nullptr;
  api_->create(&program, code.c_str(), name.c_str(), 0, nullptr, nullptr);
  const bool compiled = api_->compile(program, static_cast<int>(words.size()), words.data()) == NVRTC_SUCCESS;
  std::size_t size = 0;
  (compiled ? api_->cubin_size : api_->log_size)(program, &size);
  std::string output(size, '\0');
  (compiled ? api_->cubin : api_->log)(program, output.data());
  api_->destroy(&program);
  if (!compiled) throw std::runtime_error(fmt::format("bare NVRTC can't compile {}:\n{}", name, output));
  return output;
}

}  // namespace cukload::benchmarks
