#include "support/toolkit/build_info.hpp"

#include "build_id.hpp"
#include "support/hash.hpp"
#include "support/os/own_file.hpp"

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

/// The build folder, if this code runs from inside it. Only a digest of its path is compiled in.
fs::path build_folder() {
  const fs::path library = own_library();
  for (fs::path folder = library.empty() ? own_program() : library; folder.has_relative_path();
       folder = folder.parent_path()) {
    if (sha256(folder.native()) == CUKLOAD_BUILD_FOLDER_DIGEST) return folder;
  }
  return {};
}

/// A folder in the checkout is given relative to the build folder. An installed copy must not run programs from the
/// checkout, which may be gone or belong to someone else.
fs::path located(const fs::path& folder) {
  if (folder.empty() || folder.is_absolute()) return folder;
  const fs::path base = build_folder();
  return base.empty() ? base : (base / folder).lexically_normal();
}

}  // namespace

std::string_view version() noexcept { return CUKLOAD_PROJECT_VERSION; }

std::string_view build_id() noexcept { return CUKLOAD_BUILD_ID; }

fs::path build_toolkit() { return located(CUKLOAD_BUILD_TOOLKIT); }

fs::path build_nvfatbin_folder() { return located(CUKLOAD_NVFATBIN_DIR); }

fs::path build_programs_folder() { return located(CUKLOAD_CUDA_PROGRAMS_DIR); }

}  // namespace cukload::detail
