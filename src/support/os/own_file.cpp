#include "support/os/own_file.hpp"

#include <dlfcn.h>
#include <link.h>

#include <memory>
#include <span>
#include <system_error>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

/// The name of the shared library that holds this code. For the program itself the name is null, as `dlopen` expects.
const char* loaded_name() {
  Dl_info symbol{};
  link_map* object = nullptr;
  const int found =
      ::dladdr1(reinterpret_cast<void*>(&loaded_name), &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  return found != 0 && *object->l_name != '\0' ? object->l_name : nullptr;
}

fs::path real_path(const char* file) {
  std::error_code ignored;
  return file == nullptr ? fs::path() : fs::canonical(file, ignored);
}

}  // namespace

fs::path own_library() { return real_path(loaded_name()); }

fs::path own_program() { return real_path("/proc/self/exe"); }

std::vector<fs::path> loader_folders() {
  const auto close = [](void* handle) { ::dlclose(handle); };
  const std::unique_ptr<void, decltype(close)> self(::dlopen(loaded_name(), RTLD_LAZY | RTLD_NOLOAD));
  Dl_serinfo sizes{};
  if (!self || ::dlinfo(self.get(), RTLD_DI_SERINFOSIZE, &sizes) != 0) return {};

  // The loader writes the list and its names past the end of the first element, whose fields give the size of the
  // buffer.
  std::vector<Dl_serinfo> room((sizes.dls_size / sizeof sizes) + 1, sizes);
  if (::dlinfo(self.get(), RTLD_DI_SERINFO, room.data()) != 0) return {};
  std::vector<fs::path> folders;
  for (const Dl_serpath& entry : std::span(&room.front().dls_serpath[0], sizes.dls_cnt)) {
    if (*entry.dls_name == '/') folders.emplace_back(entry.dls_name);
  }
  return folders;
}

}  // namespace cukload::detail
