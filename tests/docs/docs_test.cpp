// The manual's commands run, and its links lead somewhere.

#include "command/support/outcome.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;
using detail::contains;

std::vector<fs::path> pages() {
  std::vector<fs::path> found{project_file("README.md")};
  for (const auto& entry : fs::directory_iterator(project_file("docs"))) found.push_back(entry.path());
  return found;
}

/// The commands of a page's `sh` blocks that begin with `cukload`, without that word and without comments.
Words commands_in(const fs::path& page) {
  Words commands;
  bool in_block = false;
  bool goes_on = false;
  const std::string text = detail::read_file(page);
  for (const std::string_view line : detail::split(text, '\n')) {
    if (line.starts_with("```")) in_block = line == "```sh";
    if (!in_block || !(goes_on || line.starts_with("cukload "))) continue;
    std::string_view words = line.substr(0, line.find(" # "));
    if (!goes_on) {
      words.remove_prefix(words.find(' ') + 1);
      commands.emplace_back();
    }
    goes_on = words.ends_with('\\');
    commands.back() += words.substr(0, words.size() - (goes_on ? 1 : 0));
  }
  return commands;
}

/// Where a reader would type a page's commands: a checkout, with vadd as their own `kernel.cu`.
class Reader {
public:
  Reader() {
    for (const char* folder : {"kernels", "ptx"}) fs::create_symlink(project_file(folder), scratch_.path() / folder);
    fs::copy_file(project_file("kernels/vadd.cu"), scratch_.path() / "kernel.cu");
  }

  [[nodiscard]] Outcome type(const std::string& command) const {
    return run_program({.words = {"sh", "-c", "\"$0\" " + command, built_file("bin/cukload").string()},
                        .environment = {"CUKLOAD_TUNING_DIR=" + (scratch_.path() / "tuning").string()},
                        .folder = scratch_.path()});
  }

private:
  Scratch scratch_;
};

bool launches(std::string_view command) {
  const std::string_view verb = command.substr(0, command.find(' '));
  return verb == "run" || verb == "bench" || verb == "profile" || verb == "tune";
}

/// Some commands name files of the reader's own, and not every machine has every part of the toolkit.
bool lacks_something(const Outcome& outcome) {
  if (outcome.status == 3) return true;
  return contains(outcome.err, "No such file") && !contains(outcome.err, "kernels/") && !contains(outcome.err, "ptx/");
}

TEST_CASE("each command of the manual runs, or without a GPU does all but launch") {
  const bool has_gpu = run_cukload({"doctor", "--json"}).json()["can_launch"].dump() == "true";
  int succeeded = 0;
  for (const fs::path& page : pages()) {
    const Reader reader;
    for (const std::string& command : commands_in(page)) {
      const Outcome outcome = reader.type(command + (!has_gpu && launches(command) ? " --dry-run" : ""));
      INFO(page.filename().string(), ": ", outcome);
      // Two timings of one kernel may differ on a busy machine.
      const bool was_slower = contains(command, "--fail-if-slower") && contains(outcome.err, "slower");
      CHECK((outcome.status == 0 || lacks_something(outcome) || was_slower));
      succeeded += outcome.status == 0 ? 1 : 0;
    }
  }
  CHECK_GE(succeeded, 20);
}

TEST_CASE("each link of the manual names a file, and the README names each page") {
  const std::string readme = detail::read_file(project_file("README.md"));
  for (const fs::path& page : pages()) {
    const std::string name = page.filename().string();
    INFO(name);
    if (name != "README.md") CHECK(contains(readme, "(docs/" + name + ")"));
    const std::string text = detail::read_file(page);
    bool in_block = false;
    for (const std::string_view line : detail::split(text, '\n')) {
      if (line.starts_with("```")) in_block = !in_block;
      for (std::size_t at = line.find("]("); !in_block && at != std::string::npos; at = line.find("](", at + 1)) {
        const std::string_view target = line.substr(at + 2, line.find_first_of("#)", at) - at - 2);
        INFO(target);
        CHECK((contains(target, "://") || fs::exists(page.parent_path() / target)));
      }
    }
  }
}

}  // namespace
}  // namespace cukload::test
