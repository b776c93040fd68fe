#include "harness/command/project.hpp"

#include "support/os/file.hpp"

namespace cukload::test {

namespace fs = std::filesystem;

Project::Project() : folder_(root_ / "project") {
  fs::copy(case_file("stale_header"), folder_, fs::copy_options::recursive);
}

void Project::write(std::string_view relative, std::string_view content) const {
  root_.write((folder_.filename() / relative).string(), content);
}

std::string Project::read(std::string_view relative) const { return detail::read_file(folder_ / relative); }

detail::Command Project::command(Words words, const Words& environment) const {
  return {.words = std::move(words),
          .environment = joined({"CUKLOAD_CACHE_DIR=" + cache().string()}, environment),
          .folder = folder_};
}

Outcome Project::cukload(const Words& words, const Words& environment) const {
  return run_program(command(joined({built_file("bin/cukload")}, words), environment));
}

void Project::edit_level() const {
  const fs::file_time_type before = fs::last_write_time(folder_ / "level.h");
  fs::copy_file(folder_ / "level.h.edited", folder_ / "level.h", fs::copy_options::overwrite_existing);
  fs::last_write_time(folder_ / "level.h", before);
}

void Project::shadow_offset() const { fs::copy_file(folder_ / "first/offset.h.later", folder_ / "first/offset.h"); }

void Project::move() {
  const fs::path elsewhere = root_ / "moved";
  fs::rename(folder_, elsewhere);
  folder_ = elsewhere;
}

}  // namespace cukload::test
