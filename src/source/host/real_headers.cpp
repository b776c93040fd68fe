#include "source/host/real_headers.hpp"

#include <cukload/error.hpp>

#include "source/header_name.hpp"
#include "source/host/catalogue.hpp"
#include "support/decimal.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <system_error>
#include <unordered_map>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view standard_headers =
    " algorithm any array atomic barrier bit bitset cerrno cfenv charconv chrono clocale codecvt compare complex"
    " concepts condition_variable coroutine csetjmp csignal cuchar cwchar cwctype deque exception execution expected"
    " filesystem format forward_list fstream functional future iomanip ios iosfwd iostream istream iterator latch list"
    " locale map memory memory_resource mutex numbers numeric optional ostream print queue random ranges ratio regex"
    " scoped_allocator semaphore set shared_mutex source_location span sstream stack stdexcept stop_token streambuf"
    " string string_view syncstream system_error thread tuple typeindex typeinfo unordered_map unordered_set valarray"
    " variant vector version bits/stdc++.h complex.h errno.h fenv.h locale.h setjmp.h signal.h stdatomic.h tgmath.h"
    " threads.h uchar.h wchar.h wctype.h aio.h arpa/inet.h dirent.h dlfcn.h fcntl.h fnmatch.h getopt.h glob.h grp.h"
    " libgen.h malloc.h net/if.h netdb.h netinet/in.h netinet/tcp.h omp.h poll.h pthread.h pwd.h regex.h sched.h"
    " semaphore.h spawn.h sys/file.h sys/ioctl.h sys/ipc.h sys/mman.h sys/param.h sys/resource.h sys/select.h"
    " sys/shm.h sys/socket.h sys/stat.h sys/statvfs.h sys/syscall.h sys/time.h sys/times.h sys/uio.h sys/un.h"
    " sys/utsname.h sys/wait.h syslog.h termios.h unistd.h utime.h ";

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

const std::vector<fs::path>& system_dirs() {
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
      return !fs::is_directory(dir, ignored);
    });
    return found;
  }();
  return dirs;
}

std::string_view first_word(std::string_view text) { return {text.begin(), std::ranges::find_if_not(text, is_word)}; }

bool is_implicit_header(std::string_view name) {
  return std::ranges::any_of(catalogue().sections, [&](const Section& section) {
    return section.placement == Placement::implicit && section.lists(name);
  });
}

bool begins_line(std::string_view text, std::size_t at) {
  while (at > 0 && (text[at - 1] == ' ' || text[at - 1] == '\t')) --at;
  return at == 0 || text[at - 1] == '\n';
}

/// A file's macros, less its private tools: those that it undefines in the branch that defined them.
struct LastingMacros {
  void follow(std::string_view directive, std::string_view name) {
    if (directive == "define") {
      const auto place = branch_of.try_emplace(name, branches.back()).first;
      if (place->second != branches.back()) place->second = several_branches;
    } else if (directive == "undef") {
      const auto place = branch_of.find(name);
      if (place != branch_of.end() && place->second == branches.back()) branch_of.erase(place);
    } else if (directive.starts_with("if")) {
      branches.push_back(++branch_count);
    } else if (directive.starts_with("el")) {
      branches.back() = ++branch_count;
    } else if (directive == "endif" && branches.size() > 1) {
      branches.pop_back();
    }
  }

  static constexpr int several_branches = -1;
  std::unordered_map<std::string_view, int> branch_of{};
  std::vector<int> branches{0};
  int branch_count = 0;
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

bool is_standard_header(std::string_view name) {
  return !contains(name, " ") && contains(standard_headers, std::string{" "}.append(name).append(" "));
}

bool RealHeaders::in_toolkit(std::string_view header) const {
  return std::ranges::any_of(toolkit_dirs_, [&](const fs::path& dir) { return is_file(dir / header); });
}

bool RealHeaders::in_system(std::string_view header) {
  return std::ranges::any_of(system_dirs(), [&](const fs::path& dir) { return is_file(dir / header); });
}

bool RealHeaders::may_define(std::string_view header, std::string_view macro) {
  const std::scoped_lock lock{mutex_};
  const auto [place, is_new] = reach_.try_emplace(std::string{header});
  std::vector<const File*>& reached = place->second;
  if (is_new) {
    reached.push_back(&contents(place->first));
    std::unordered_set<const File*> seen{reached.front()};
    for (std::size_t i = 0; i < reached.size(); ++i) {
      for (const std::string& name : reached[i]->includes) {
        const File* const file = &contents(name);
        if (seen.insert(file).second) reached.push_back(file);
      }
    }
  }
  const std::string name{macro};
  return std::ranges::any_of(reached, [&](const File* file) { return file->macros.contains(name); });
}

const RealHeaders::File& RealHeaders::contents(const std::string& name) {
  const auto [place, is_new] = files_.try_emplace(name);
  File& file = place->second;
  if (!is_new || is_implicit_header(name)) return file;
  if (name.starts_with('/')) {
    scan(name, file);
    return file;
  }
  for (const fs::path& dir : toolkit_dirs_) {
    if (!is_file(dir / name)) continue;
    scan(dir / name, file);
    return file;
  }
  // Every match counts, since one may reach the next by #include_next.
  for (const fs::path& dir : system_dirs()) scan(dir / name, file);
  return file;
}

void RealHeaders::scan(const fs::path& path, File& into) {
  if (!is_file(path)) return;
  std::string text;
  try {
    text = read_file(path);
  } catch (const Error&) {
    return;  // nvcc couldn't read it either.
  }
  LastingMacros macros;
  for (std::size_t at = text.find('#'); at != std::string::npos; at = text.find('#', at + 1)) {
    if (!begins_line(text, at)) continue;
    const std::string_view line = trim(std::string_view{text}.substr(at + 1, text.find('\n', at) - at - 1));
    const std::string_view directive = first_word(line);
    const std::string_view operand = trim(line.substr(directive.size()));
    macros.follow(directive, first_word(operand));
    if (const auto header = directive.starts_with("include") ? parse_header_name(operand) : std::nullopt) {
      const fs::path beside = path.parent_path() / header->name;
      const bool is_beside = !header->is_angled && !is_implicit_header(header->name) && is_file(beside);
      into.includes.push_back(is_beside ? beside.lexically_normal().string() : header->name);
    }
  }
  for (const auto& [name, branch] : macros.branch_of) into.macros.emplace(name);
}

}  // namespace cukload::detail
