#include "compile/dependencies.hpp"

#include "compile/nvcc/installation.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

/// All include folders in one list, with an empty string after each kind of folder.
std::vector<std::string> folders_of(const CompileSettings& settings) {
  std::vector<std::string> all;
  for (const auto* kind :
       {&settings.include_dirs, &settings.cpath, &settings.system_dirs, &settings.cplus_include_path}) {
    all.insert(all.end(), kind->begin(), kind->end());
    all.emplace_back();
  }
  return all;
}

}  // namespace

void Dependencies::add_nvcc(const Toolkit& toolkit) {
  if (nvcc_.empty()) nvcc_ = nvcc_identity(toolkit);
}

void Dependencies::add(const Dependencies& other) {
  if (nvcc_.empty()) nvcc_ = other.nvcc_;
  headers_.add(other.headers_);
  is_reusable_ = is_reusable_ && other.is_reusable_;
}

void Dependencies::set_folders(const CompileSettings& settings) { folders_ = folders_of(settings); }

std::string_view Dependencies::why_stale(const Toolkit& toolkit, const CompileSettings& settings) {
  if (!is_reusable_) return "the last compile met trouble that may have passed";
  if (!nvcc_.empty() && nvcc_ != nvcc_identity(toolkit)) return "nvcc or its host compiler changed";
  if (headers_.empty()) return {};
  const std::vector<std::string> folders = folders_of(settings);
  if (!std::ranges::equal(folders_, folders, {}, &std::string::empty, &std::string::empty))
    return "other folders are searched for headers";
  headers_.move_folders(folders_, folders);
  return headers_.unchanged() ? "" : "a header of the toolkit's or the system's changed, or was installed";
}

}  // namespace cukload::detail
