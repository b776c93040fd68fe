#include "verbs/profile/ncu.hpp"

#include "compile/nvcc/workspace.hpp"
#include "output/command_line.hpp"
#include "output/protected_files.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/os/process.hpp"
#include "support/text.hpp"
#include "verbs/profile/access.hpp"
#include "verbs/profile/counters.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;
using detail::contains;
using detail::fail;

/// ncu writes numbers as the locale does.
detail::ProcessResult run_ncu(CommandWords words) {
  return detail::run_process({.words = std::move(words), .environment = {"LC_ALL=C"}, .ends_with_caller = true});
}

/// ncu's messages and the program's, without progress and tables.
std::string complaints(std::string_view messages) {
  std::string text;
  for (const std::string_view line : detail::split(messages, '\n')) {
    const bool is_noise = detail::trim(line).empty() || line.starts_with('"') || line.starts_with("==PROF==") ||
                          contains(line, "unmodified GPU clocks");
    if (!is_noise) text.append("\n  ").append(line);
  }
  return text;
}

[[noreturn]] void fail_without_counters(int status, const std::string& messages) {
  if (contains(messages, "ERR_NVGPUCTRPERM")) {
    fail(ErrorCode::unavailable, "this user may not read the GPU's counters (ERR_NVGPUCTRPERM). {}",
         counter_permission_remedy);
  }
  if (contains(messages, "driver resource was unavailable")) {
    fail(ErrorCode::unavailable,
         "another program holds the GPU's counters. Let the other profiler finish, or pause DCGM with "
         "'dcgmi profile --pause'");
  }
  if (contains(messages, "cukload: error:") && contains(messages, "timed out")) {
    fail(ErrorCode::timed_out, "the kernel ran by itself, but not under ncu:{}", complaints(messages));
  }
  fail(ErrorCode::unavailable,
       "the kernel ran by itself, but ncu read no counters, and ended with status {}. Check that it is recent enough "
       "for this GPU and driver.{}",
       status, complaints(messages));
}

std::string kernel_filter(std::span<const std::string> symbols) {
  CommandWords patterns;
  for (const std::string& symbol : symbols) {
    std::string& pattern = patterns.emplace_back();
    for (const char c : symbol) {
      // No compiler makes such a symbol, but to ncu "regex:" starts a pattern and "@" a file of options.
      if (!detail::is_word(c) && c != '%' && c != '.')
        fail(ErrorCode::bad_image, "can't profile the kernel '{}': its symbol is no identifier", symbol);
      pattern += c == '$' || c == '.' ? std::string{'\\', c} : std::string{c};
    }
  }
  return symbols.size() == 1 ? symbols.front() : "regex:^(" + detail::join(patterns, "|") + ")$";
}

}  // namespace

CommandWords run_words(const Options& options) {
  CommandWords words{fs::read_symlink("/proc/self/exe").string(), "run"};
  // To the program, all of ncu's replays are one launch.
  if (const auto seconds = options.run.timeout_seconds) {
    append_words(words, {"--timeout", fmt::format("{}", std::min(60 + (*seconds * 1000), 1e9))});
  }
  for (std::size_t i = 2; i < options.words.size(); ++i) {
    const std::string& word = options.words[i];
    const std::string name = word.substr(0, word.find('='));
    if (name == "--report" || name == "--timeout") {
      if (name == word) ++i;
    } else if (name != "--json" && name != "--dry-run") {
      words.push_back(word);
    }
  }
  return words;
}

CommandWords ncu_command(const fs::path& ncu, std::span<const std::string> symbols, const Options& options,
                         const CommandWords& output) {
  CommandWords words{ncu.string(), "--clock-control", "none", "--target-processes", "application-only"};
  append_words(words, {"--kernel-name-base", "mangled", "--kernel-name", kernel_filter(symbols), "--launch-count",
                       std::to_string(symbols.size())});
  if (options.profile.report) append_words(words, {"--set", "full"});
  append_words(words, collection_words());
  append_words(words, output);
  append_words(words, run_words(options));
  return words;
}

std::vector<Metrics> collect_metrics(const fs::path& ncu, std::span<const std::string> symbols,
                                     const Options& options) {
  // ncu expands macros in the names of its files and adds an ending, so it is never given the user's.
  const detail::Workspace workspace;
  const fs::path log = workspace / "ncu.log";
  const fs::path report = workspace / "kernel.ncu-rep";
  const CommandWords as_table{"--csv", "--page", "raw", "--print-units", "base"};

  // The log keeps ncu's output apart from the kernel's printf.
  CommandWords output{"--log-file", log.string()};
  append_words(output, options.profile.report ? CommandWords{"--export", report.string()} : as_table);
  const detail::ProcessResult profiled = run_ncu(ncu_command(ncu, symbols, options, output));
  // An option that ncu refuses is reported before there is a log.
  std::string said = fs::exists(log) ? detail::read_file(log) : profiled.out;

  if (options.profile.report && fs::exists(report)) {
    write_output(*options.profile.report, detail::read_file(report));
    CommandWords import{ncu.string(), "--import", report.string()};
    append_words(import, as_table);
    const detail::ProcessResult imported = run_ncu(import);
    said += '\n' + imported.out + '\n' + imported.err;
  }
  std::vector<Metrics> metrics = read_metrics(said);
  const auto is_timed = [](const Metrics& row) { return read_counters(row).duration_ns.has_value(); };
  // A launch that fails under ncu still gets a row, of "n/a".
  if (metrics.size() < symbols.size() || !std::ranges::all_of(metrics, is_timed)) {
    fail_without_counters(profiled.status, said + '\n' + profiled.err);
  }
  return metrics;
}

}  // namespace cukload::cli
