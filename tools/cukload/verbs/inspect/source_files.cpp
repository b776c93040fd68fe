#include "verbs/inspect/source_files.hpp"

#include <cukload/error.hpp>

#include "compile/compiler_state.hpp"
#include "compile/inputs/unit.hpp"
#include "job/build/compile_options.hpp"
#include "output/file_endings.hpp"
#include "output/protected_files.hpp"
#include "source/live_code.hpp"
#include "support/access.hpp"
#include "support/encoding.hpp"
#include "support/os/file.hpp"
#include "support/os/paths.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;

/// An image may name anything: a pipe, a device, or a file of /proc, which claims to be empty and may never end.
std::string read_if_ordinary(const std::string& file) {
  constexpr std::size_t most_bytes = std::size_t{4} << 20U;
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error) || std::filesystem::file_size(file, error) == 0) return {};
  try {
    const std::string bytes = detail::read_file(file, most_bytes);
    return detail::is_text(bytes) ? detail::decode_text(bytes) : std::string();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

void SourceFiles::read_for(const KernelReport& report) {
  const auto read_named_by = [this](const auto& lines) {
    for (const auto& line : lines) {
      read(line.source.file);
      read(line.call_site.file);
    }
  };
  read_named_by(report.ptx);
  read_named_by(report.sass.instructions);
}

SourceFiles::Readable SourceFiles::find_readable() const {
  Readable readable;
  const Compiler compiler({.cache = false});
  detail::CompilerState& state = *detail::Access::state(compiler);
  bool has_built_code = input_.source() == nullptr;
  const auto add = [&](const Input& input) {
    const detail::Unit unit(input, compiled_with_, state);
    has_built_code = has_built_code || unit.tree() == nullptr;
    if (unit.tree() == nullptr) return;
    const std::vector<detail::Reach> reach = detail::LiveCode(*unit.tree()).reach();
    for (std::size_t i = 0; i < reach.size(); ++i) {
      if (reach[i] == detail::Reach::included) readable.compiled.insert(detail::resolved(unit.tree()->files[i].path));
    }
  };
  if (input_.source() != nullptr) add(input_.input());
  for (const fs::path& link : job::links_of(input_, build_)) {
    if (fs::is_regular_file(link)) add(link);
  }
  try {
    for (const fs::path& folder : state.toolkit().include_dirs)
      readable.toolkit_folders.push_back(detail::resolved(folder));
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unavailable) throw;
  }
  if (!has_built_code) return readable;
  readable.project_folders = {detail::resolved("."), detail::resolved(input_.name()).parent_path()};
  for (const fs::path& folder : build_.compile.include_dirs)
    readable.project_folders.push_back(detail::resolved(folder));
  return readable;
}

bool SourceFiles::may_read(const fs::path& file) {
  const Readable& readable = readable_ ? *readable_ : readable_.emplace(find_readable());
  const auto holds_it = [&](const fs::path& folder) { return file.native().starts_with((folder / "").native()); };
  return readable.compiled.contains(file) || std::ranges::any_of(readable.toolkit_folders, holds_it) ||
         (is_named_like_source(file) && std::ranges::any_of(readable.project_folders, holds_it));
}

void SourceFiles::read(const std::string& file) {
  if (file.empty() || !tried_.insert(file).second) return;
  const Source* own = input_.source();
  const bool is_own = own != nullptr && detail::is_same_file(file, input_.name());
  if (!is_own && !may_read(detail::resolved(file))) return;
  if (!is_own) protect_input(file);
  const std::string text = is_own ? own->code() : read_if_ordinary(file);
  if (text.empty()) return;
  const auto lines =
      detail::split(std::string_view(text).substr(0, text.size() - (text.ends_with('\n') ? 1 : 0)), '\n');
  texts_[file].assign(lines.begin(), lines.end());
}

std::string_view SourceFiles::line(const SourceLine& place) const {
  const auto found = texts_.find(place.file);
  const auto index = static_cast<std::size_t>(place.line) - 1;
  return found != texts_.end() && index < found->second.size() ? detail::trim(found->second[index]) : "";
}

}  // namespace cukload::cli
