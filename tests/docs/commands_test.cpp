// The manual's commands run: on the GPU if there is one, and otherwise on the stand-in driver.

#include "docs/manual.hpp"
#include "harness/command/outcome.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;
using detail::contains;

/// The commands whose file neither a checkout nor every toolkit has. Each must fail for that reason alone.
constexpr auto foreign_files = std::to_array<std::string_view>({"libcurand.so"});

/// The lines of a page's `sh` blocks, joined where they go on, and without comments.
Words lines_of(const Page& page) {
  Words lines;
  for (const Block& block : page.blocks) {
    if (block.language != "sh") continue;
    bool goes_on = false;
    for (const std::string_view line : block.lines) {
      if (!goes_on) lines.emplace_back();
      goes_on = line.ends_with('\\') || line.ends_with('|');
      lines.back() += line.substr(0, line.ends_with('\\') ? line.size() - 1 : line.find(" # "));
    }
  }
  return lines;
}

/// The lines that run the cukload command. One that a launcher starts is run once, by itself.
Words commands_of(const Page& page) {
  Words commands;
  for (std::string line : lines_of(page)) {
    if (line.starts_with("mpirun ") || line.starts_with("srun ")) line.erase(0, line.find("cukload "));
    if (line.starts_with("tools/dev run ")) line.replace(0, line.find(' '), "cukload");
    // tests/python runs the commands that never end, or that need Python's packages.
    if (contains(line, "--watch") || contains(line, ".py:") || contains(line, "--torch")) continue;
    if (line.starts_with("cukload ") || (contains(line, "|") && contains(line, " cukload "))) commands.push_back(line);
  }
  return commands;
}

bool has_verb(std::string_view command, const std::string& verb) { return contains(command, "cukload " + verb + ' '); }

/// What `cukload doctor` finds here.
class Machine {
public:
  Machine() {
    const Json doctor = run_cukload({"doctor", "--json"}).json();
    has_gpu_ = doctor["can_launch"].dump() == "true";
    has_tma_ = !has_gpu_ || std::stoi(doctor["devices"].at(0)["arch"].text().substr(3)) >= 90;
    for (const Json& check : doctor["checks"].items()) {
      if (check["found"].dump() == "true") parts_.insert(check["part"].text());
    }
  }

  [[nodiscard]] bool has_gpu() const { return has_gpu_; }

  /// What the command needs and this machine lacks, or nothing.
  [[nodiscard]] std::string_view lacks_for(std::string_view command) const {
    if (contains(command, ".fatbin") && !parts_.contains("nvFatbin")) return "nvFatbin";
    if (contains(command, "--sass") && !parts_.contains("nvdisasm")) return "nvdisasm";
    if (contains(command, "tma:") && !has_tma_) return "a GPU of sm_90 or later";
    return {};
  }

  /// Options that keep the command short, or stop it before a step that can't be taken here.
  [[nodiscard]] std::string options_for(std::string_view command) const {
    if (has_verb(command, "profile")) {
      return has_gpu_ && parts_.contains("ncu") && parts_.contains("counters") ? "" : " --dry-run";
    }
    // The stand-in runs no kernel.
    const bool checks =
        contains(command, "--expect") || contains(command, "--against") || contains(command, "--sanitize");
    if (!has_gpu_ && checks) return " --dry-run";
    if (has_verb(command, "tune")) return " --budget 3";
    if (has_verb(command, "bench")) return has_gpu_ ? " --max-seconds 0.1" : " --max-seconds 0.1 --timer events";
    return "";
  }

private:
  bool has_gpu_ = false;
  bool has_tma_ = false;
  std::set<std::string> parts_;
};

/// Where a reader would type a page's commands: a checkout, with cukload on `PATH`.
class Checkout {
public:
  explicit Checkout(const Machine& machine) {
    for (const char* folder : {"kernels", "ptx", "tests"}) fs::create_symlink(project_file(folder), scratch_ / folder);
    const auto lead = [&](const char* variable, const fs::path& folder) {
      environment_.push_back(variable + ('=' + folder.string()) + ':' + detail::environment(variable).value_or("/"));
    };
    lead("PATH", built_file("bin"));
    if (!machine.has_gpu()) lead("LD_LIBRARY_PATH", built_file("tests/stand_in"));
  }

  [[nodiscard]] Outcome type(const std::string& command) const {
    // The stand-in runs no kernel, and a sweep needs one that changes something.
    const Words scribble = has_verb(command, "tune") ? Words{"CUKLOAD_STAND_IN_SCRIBBLE=0:3:1"} : Words{};
    return run_program(
        {.words = {"sh", "-c", command}, .environment = joined(environment_, scribble), .folder = scratch_.path()});
  }

private:
  Scratch scratch_;
  Words environment_{"CUKLOAD_TUNING_DIR=" + (scratch_ / "tuning").string()};
};

TEST_CASE("each command of the manual runs") {
  const Machine machine;
  std::size_t commands = 0;
  std::size_t foreign = 0;
  for (const Page& page : read_manual()) {
    INFO(page.file.filename().string());
    const Checkout checkout(machine);
    for (const std::string& command : commands_of(page)) {
      ++commands;
      if (const std::string_view part = machine.lacks_for(command); !part.empty()) {
        report_skip(fmt::format("this needs {}: {}", part, command));
        continue;
      }
      const Outcome outcome = checkout.type(command + machine.options_for(command));
      const auto* file = std::ranges::find_if(foreign_files, [&](auto name) { return contains(command, name); });
      if (file != foreign_files.end()) {
        outcome.expect(1, {*file, "No such file"});
        ++foreign;
      } else if (contains(command, "--fail-if-slower") && outcome.status == 1) {
        // Two timings of one kernel may differ on a busy machine.
        outcome.expect(1, {"slower"});
      } else {
        outcome.expect(0);
      }
    }
  }
  CHECK_GE(commands, 40);
  CHECK_EQ(foreign, foreign_files.size());
}

}  // namespace
}  // namespace cukload::test
