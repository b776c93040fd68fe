#include "source/host_headers/real_headers.hpp"

#include "source/embedded_library.hpp"
#include "source/host_headers/header_kinds.hpp"
#include "source/host_headers/header_scan.hpp"
#include "source/text_patterns.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <span>
#include <system_error>
#include <unordered_set>
#include <utility>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

/// The macro in a conditional that only tests whether one macro is defined, or undefined if `wants_defined` is false.
/// Empty for any other conditional.
std::string_view tested_macro(const DirectiveLine& line, bool wants_defined) {
  std::string_view rest = line.operand.substr(0, line.operand.find('/'));
  if (line.name == "if") {
    if (rest.starts_with('!') == wants_defined) return {};
    rest = trim(rest.substr(wants_defined ? 0 : 1));
    if (!rest.starts_with("defined")) return {};
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t(", std::string_view("defined").size()), rest.size()));
  } else if (line.name != (wants_defined ? "ifdef" : "ifndef")) {
    return {};
  }
  const std::string_view macro = leading_word(rest);
  return rest.find_first_not_of(" \t)", macro.size()) == std::string_view::npos ? macro : std::string_view();
}

/// Whether nvcc always takes the branch that starts at `lines`: an include guard, or a test for C++ or CUDA.
bool is_always_taken(std::span<const DirectiveLine> lines, bool is_first) {
  if (matches_list("__cplusplus __CUDACC__ __NVCC__", tested_macro(lines.front(), true))) return true;
  const std::string_view absent = tested_macro(lines.front(), false);
  const bool defines_it = lines.size() > 1 && lines[1].name == "define" && leading_word(lines[1].operand) == absent;
  return absent == "__CUDACC_RTC__" || (is_first && !absent.empty() && defines_it);
}

/// Collects the macros that a file leaves defined. A helper macro that is undefined in the branch that defined it
/// doesn't count.
class ExportedMacros {
public:
  void follow(std::span<const DirectiveLine> lines) {
    const DirectiveLine& line = lines.front();
    if (line.name == "define" || line.name == "undef") {
      note(line);
    } else if (line.name.starts_with("if")) {
      const bool is_taken = is_certain() && is_always_taken(lines, branch_count_ == 0);
      branches_.push_back({.number = ++branch_count_, .is_certain = is_taken});
    } else if (line.name.starts_with("el")) {
      branches_.back() = {.number = ++branch_count_};
    } else if (line.name == "endif" && branches_.size() > 1) {
      branches_.pop_back();
    }
  }

  [[nodiscard]] bool is_certain() const { return branches_.back().is_certain; }

  void add_to(std::unordered_map<std::string, std::string>& macros) const {
    for (const auto& [name, definition] : definitions_) {
      const auto [place, is_new] = macros.emplace(name, definition.certain_text);
      if (!is_new) place->second.clear();
    }
  }

private:
  static constexpr int several_branches = -1;

  struct Branch {
    int number = 0;
    bool is_certain = false;
  };

  struct Definition {
    int branch = 0;
    std::string_view certain_text{};
  };

  void note(const DirectiveLine& line) {
    const int branch = branches_.back().number;
    const std::string_view name = leading_word(line.operand);
    const auto known = definitions_.find(name);
    if (known == definitions_.end()) {
      if (line.name == "define") definitions_[name] = {.branch = branch, .certain_text = is_certain() ? line.text : ""};
    } else if (line.name == "undef" && known->second.branch == branch) {
      definitions_.erase(known);
    } else {
      known->second.certain_text = {};
      if (line.name == "define" && known->second.branch != branch) known->second.branch = several_branches;
    }
  }

  std::unordered_map<std::string_view, Definition> definitions_;
  std::vector<Branch> branches_{{.is_certain = true}};
  int branch_count_ = 0;
};

}  // namespace

int host_compiler_version() {
  static const int version = [] {
    std::error_code error;
    const std::string target = fs::read_symlink("/usr/bin/g++", error).filename().string();
    if (const int linked = leading_number<int>(std::string_view{target}.substr(target.rfind('-') + 1))) return linked;
    int newest = 0;
    for (fs::directory_iterator at{"/usr/include/c++", error}; at != fs::directory_iterator{}; at.increment(error)) {
      newest = std::max(newest, leading_number<int>(at->path().filename().string()));
    }
    return newest > 0 ? newest : 13;
  }();
  return version;
}

const std::vector<fs::path>& system_header_folders() {
  static const std::vector<fs::path> dirs = [] {
#ifdef __aarch64__
    const std::string machine = "aarch64";
#else
    const std::string machine = "x86_64";
#endif
    const std::string version = std::to_string(host_compiler_version());
    const fs::path include = "/usr/include";
    std::vector<fs::path> found{include / "c++" / version, "/usr/local/include", include};
    for (const std::string& triple : {machine + "-linux-gnu", machine + "-redhat-linux", machine + "-pc-linux-gnu"}) {
      found.insert(found.end(),
                   {include / triple, include / triple / "c++" / version, include / "c++" / version / triple,
                    fs::path{"/usr/lib/gcc"} / triple / version / "include"});
    }
    std::erase_if(found, [](const fs::path& dir) {
      std::error_code ignored;
      return dir != "/usr/local/include" && !fs::is_directory(dir, ignored);
    });
    return found;
  }();
  return dirs;
}

RealHeaders::RealHeaders(std::vector<fs::path> toolkit_dirs, std::vector<fs::path> more_dirs,
                         std::span<const NamedText> embedded)
    : toolkit_dirs_(std::move(toolkit_dirs)), system_dirs_(std::move(more_dirs)), embedded_(embedded) {}

bool RealHeaders::may_define(std::string_view header, std::string_view macro) {
  const std::string name{macro};
  return std::ranges::any_of(reach(header, false), [&](const File* each) { return each->macros.contains(name); });
}

bool RealHeaders::may_include(std::string_view header, std::string_view pattern) {
  const auto matches = [&](const Included& included) { return matches_pattern(pattern, included.name); };
  return matches_pattern(pattern, header) || std::ranges::any_of(reach(header, false), [&](const File* each) {
           return std::ranges::any_of(each->includes, matches);
         });
}

std::optional<std::string_view> RealHeaders::definition(std::string_view header, std::string_view macro) {
  const std::string name{macro};
  const auto defines = [&](const File* each) { return each->macros.contains(name); };
  if (std::ranges::count_if(reach(header, false), defines) != 1) return std::nullopt;
  const Files& certain = reach(header, true);
  const auto definer = std::ranges::find_if(certain, defines);
  if (definer == certain.end() || (*definer)->macros.at(name).empty()) return std::nullopt;
  return (*definer)->macros.at(name);
}

const RealHeaders::Files& RealHeaders::reach(std::string_view header, bool only_certain) {
  const auto [place, is_new] = reach_.try_emplace({std::string{header}, only_certain});
  Files& reached = place->second;
  if (!is_new) return reached;
  reached.push_back(&file(header));
  std::unordered_set<const File*> seen{reached.front()};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const Included& included : reached[i]->includes) {
      if (only_certain && !included.is_certain) continue;
      const File* const next = &file(included.name);
      if (seen.insert(next).second) reached.push_back(next);
    }
  }
  return reached;
}

const RealHeaders::File& RealHeaders::file(std::string_view name) {
  const auto [place, is_new] = files_.try_emplace(std::string{name});
  File& found = place->second;
  if (!is_new || is_implicit_header(name)) return found;
  if (const NamedText* header = library_header(embedded_, name)) {
    scan_text(
        name, header->text, [&](const std::string& other) { return library_header(embedded_, other) != nullptr; },
        found);
    found.place = Place::toolkit;
    return found;
  }
  if (std::ranges::any_of(toolkit_dirs_, [&](const fs::path& dir) { return scan(dir, name, found); })) {
    found.place = Place::toolkit;
    return found;
  }
  // Read every header of this name, since one may reach the next through #include_next.
  for (const auto* dirs : {&std::as_const(system_dirs_), &system_header_folders()}) {
    for (const fs::path& dir : *dirs) found.place = scan(dir, name, found) ? Place::system : found.place;
  }
  return found;
}

bool RealHeaders::scan(const fs::path& folder, std::string_view name, File& into) {
  const std::optional<std::string> text = tracked_.read(folder, name);
  std::error_code ignored;
  if (text)
    scan_text(
        name, *text, [&](const std::string& other) { return fs::is_regular_file(folder / other, ignored); }, into);
  return text.has_value();
}

void RealHeaders::scan_text(std::string_view name, std::string_view text,
                            const std::function<bool(const std::string&)>& has_neighbour, File& into) {
  const std::vector<DirectiveLine> lines = directive_lines(text);
  ExportedMacros macros;
  for (std::span rest(lines); !rest.empty(); rest = rest.subspan(1)) {
    macros.follow(rest);
    const auto header =
        rest.front().name.starts_with("include") ? parse_header_name(rest.front().operand) : std::nullopt;
    if (!header) continue;
    const fs::path beside = (fs::path(name).parent_path() / header->name).lexically_normal();
    const bool is_beside = !header->is_angled && !is_implicit_header(header->name) && has_neighbour(beside);
    into.includes.push_back({.name = is_beside ? beside.string() : header->name, .is_certain = macros.is_certain()});
  }
  macros.add_to(into.macros);
}

}  // namespace cukload::detail
