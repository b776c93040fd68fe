#include "compile/link/linker.hpp"
#include "support/fail.hpp"
#include "support/os/shared_library.hpp"
#include "support/text.hpp"
#include "support/toolkit/build_info.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <array>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

/// The calls of nvFatbin.h, which not every install has. Each gives 0 for success.
struct NvFatbin {
  using Handle = void*;

  int (*create)(Handle* handle, const char** options, std::size_t count) = nullptr;
  int (*destroy)(Handle* handle) = nullptr;
  int (*add_ptx)(Handle, const char* code, std::size_t size, const char* arch, const char* name,
                 const char* options) = nullptr;
  int (*add_cubin)(Handle, const void* code, std::size_t size, const char* arch, const char* name) = nullptr;
  int (*size)(Handle, std::size_t* size) = nullptr;
  int (*get)(Handle, void* buffer) = nullptr;
  const char* (*error_string)(int result) = nullptr;

  explicit NvFatbin(const SharedLibrary& library) {
    library.require(create, "nvFatbinCreate");
    library.require(destroy, "nvFatbinDestroy");
    library.require(add_ptx, "nvFatbinAddPTX");
    library.require(add_cubin, "nvFatbinAddCubin");
    library.require(size, "nvFatbinSize");
    library.require(get, "nvFatbinGet");
    library.require(error_string, "nvFatbinGetErrorString");
  }

  void check(int result, std::string_view action) const {
    if (result == 0) return;
    const char* const reason = error_string(result);
    fail(ErrorCode::link_failed, "nvFatbin can't {}: {}", action, reason != nullptr ? reason : "it gave no reason");
  }

  void add(Handle handle, const Image& member) const {
    const std::string& target = member.targets().front();
    const std::string arch = target.substr(target.find('_') + 1);
    // nvFatbin refuses a name that is used twice.
    const std::string name = fmt::format("{}.{}", fs::path(member.name()).filename().string(), target);
    const std::string_view code = as_text(member.data());
    const std::string action = fmt::format("pack {} for {}", member.name(), target);
    if (member.format() == ImageFormat::cubin) {
      check(add_cubin(handle, code.data(), code.size(), arch.c_str(), name.c_str()), action);
      return;
    }
    // CUDA 12.4 drops the first line, where a compiler writes a comment.
    const std::string text = (code.starts_with("//") ? "" : "//\n") + std::string(code);
    check(add_ptx(handle, text.c_str(), text.size() + 1, arch.c_str(), name.c_str(), ""), action);
  }
};

/// The only way to learn which file the dynamic loader would pick is to open the library.
std::optional<fs::path> find_in_system(const std::string& file_name) {
  void* const handle = open_library(file_name);
  const link_map* map = nullptr;
  if (handle == nullptr || ::dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) return std::nullopt;
  return map->l_name;
}

}  // namespace

std::optional<fs::path> find_nvfatbin(const Toolkit& toolkit) {
  if (auto own = toolkit.library("nvfatbin")) return own;
  // An nvFatbin of another major version may not know this toolkit's cubins.
  const std::string file_name = "libnvfatbin.so" + toolkit.nvrtc.extension().string();
  const fs::path folder = build_nvfatbin_folder();
  std::error_code ignored;
  if (!folder.empty() && fs::exists(folder / file_name, ignored)) return folder / file_name;
  return find_in_system(file_name);
}

std::string make_fatbin(const Toolkit& toolkit, std::span<const Image> members) {
  if (members.empty() || std::ranges::count(members, ImageFormat::fatbin, &Image::format) != 0) {
    fail(ErrorCode::bad_option, "a fatbin is made of one or more cubins or pieces of PTX");
  }
  const std::optional<fs::path> file = find_nvfatbin(toolkit);
  if (!file) {
    fail(ErrorCode::unavailable,
         "making a fatbin needs nvFatbin, and there is no libnvfatbin in {} or on the system's library path; "
         "install it, or build a cubin for one target",
         toolkit.nvrtc.parent_path().string());
  }
  const NvFatbin api{SharedLibrary(file->string())};

  std::array options{"-64", "-cuda", "-host=linux"};
  NvFatbin::Handle handle = nullptr;
  api.check(api.create(&handle, options.data(), options.size()), "start");
  const std::unique_ptr<NvFatbin::Handle, decltype(api.destroy)> owner(&handle, api.destroy);
  for (const Image& member : members) api.add(handle, member);

  std::size_t size = 0;
  api.check(api.size(handle, &size), "give the size of its output");
  std::string bytes(size, '\0');
  api.check(api.get(handle, bytes.data()), "give its output");
  return bytes;
}

}  // namespace cukload::detail
