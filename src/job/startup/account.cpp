#include "job/startup/account.hpp"

#include "image/target.hpp"
#include "job/startup/partition.hpp"
#include "support/sort_stably.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace cukload::job {
namespace {

using attach::EntryKind;
using attach::JournalEntry;

/// Reading a module from the driver's cache of compiled PTX is quicker than this.
constexpr double least_ptx_compile_ms = 2;

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename(); }

bool is_compiler(const ProcessJournal& process) {
  constexpr std::array names{"nvcc", "ptxas", "cicc", "fatbinary", "nvlink",  "tileiras", "gcc",
                             "g++",  "cc",    "c++",  "cc1",       "cc1plus", "clang",    "clang++"};
  if (std::ranges::count(process.command, "--version") != 0) return false;
  // As in "x86_64-linux-gnu-g++-12" and "ptxas-blackwell".
  const std::string name = file_name(process.program);
  return std::ranges::any_of(detail::split(name, '-'),
                             [&](std::string_view part) { return std::ranges::count(names, part) != 0; });
}

bool uses_driver(const ProcessJournal& process) {
  return std::ranges::any_of(process.entries, [](const JournalEntry& entry) {
    return entry.kind != EntryKind::compile && entry.kind != EntryKind::link;
  });
}

bool needs_compile(const JournalEntry& targets) {
  const auto fits = [&](const std::string& name) {
    const std::optional<detail::Target> target = detail::try_parse_target(name);
    return target && !target->is_ptx && runs_on(*target, targets.number);
  };
  return !targets.words.empty() && std::ranges::none_of(targets.words, fits);
}

std::optional<double> median_later_ms(const attach::LaunchCounts& counts) {
  std::vector<std::uint32_t> samples(counts.later_ns.begin(), counts.later_ns.end());
  std::erase(samples, 0);
  std::ranges::sort(samples);
  return samples.empty() ? std::nullopt : std::optional(samples[samples.size() / 2] / 1e6);
}

class AccountBuilder {
public:
  AccountBuilder(const ProcessJournal& process, const ProgramTimes& times, bool is_first)
      : process_(process), times_(times), start_ns_(is_first ? times.start_ns : process.start_ns) {
    for (const JournalEntry& entry : process.entries) {
      if (entry.kind == EntryKind::module_load) modules_[entry.module].library = entry.name;
      if (entry.kind != EntryKind::module_targets) continue;
      StartupModule& module = modules_[entry.module];
      module = {.library = module.library,
                .targets = entry.words,
                .gpu = entry.number,
                .needs_compile = needs_compile(entry)};
    }
    for (const JournalEntry& entry : process.entries) add(entry);
  }

  void add_call(StartupPhase phase, std::int64_t start_ns, std::int64_t end_ns, std::string note) {
    account_.calls.push_back({.phase = phase,
                              .start_ms = ms_at(start_ns),
                              .ms = ms_at(end_ns) - ms_at(start_ns),
                              .note = std::move(note),
                              .is_late = times_.ready_ns && start_ns >= *times_.ready_ns});
  }

  void add(const JournalEntry& entry) {
    const auto add_as = [&](StartupPhase phase, std::string note) {
      add_call(phase, entry.start_ns, entry.end_ns, std::move(note));
    };
    switch (entry.kind) {
      case EntryKind::driver_init:
        account_.module_loading = entry.name;
        add_as(StartupPhase::driver_init, "");
        break;
      case EntryKind::context: add_as(StartupPhase::context, ""); break;
      case EntryKind::module_load:
      case EntryKind::resolve: add_load(entry); break;
      case EntryKind::first_launch: add_first_launch(entry); break;
      case EntryKind::compile: add_as(StartupPhase::compile, entry.name); break;
      case EntryKind::link: add_as(StartupPhase::link, entry.name); break;
      case EntryKind::instantiate: add_as(StartupPhase::instantiate, ""); break;
      case EntryKind::graph_upload: add_as(StartupPhase::graph_upload, ""); break;
      default: break;
    }
  }

  [[nodiscard]] ProcessAccount finish(bool is_first) && {
    const std::int64_t last_seen_ns = process_.entries.empty() ? start_ns_ : process_.entries.back().end_ns;
    const std::int64_t end_ns = is_first ? times_.end_ns : process_.end_ns.value_or(last_seen_ns);
    account_.pid = process_.pid;
    account_.command = process_.command;
    account_.start_ms = ms_at(start_ns_);
    account_.wall_ms = std::max(0.0, ms_at(end_ns) - account_.start_ms);
    account_.uses_cuda = uses_driver(process_);
    for (auto& [number, module] : modules_) account_.modules.push_back(std::move(module));
    detail::sort_stably(account_.calls, &StartupCost::start_ms);
    account_.costs = partition(account_.calls, account_.start_ms, ms_at(end_ns),
                               times_.ready_ns ? std::optional(ms_at(*times_.ready_ns)) : std::nullopt);
    return std::move(account_);
  }

private:
  [[nodiscard]] double ms_at(std::int64_t ns) const { return static_cast<double>(ns - times_.start_ns) / 1e6; }

  [[nodiscard]] StartupModule module_of(const JournalEntry& entry) const {
    const auto found = modules_.find(entry.module);
    return found != modules_.end() ? found->second : StartupModule{.library = "an unknown module"};
  }

  void add_load(const JournalEntry& entry) {
    const StartupModule module = module_of(entry);
    const double ms = ms_at(entry.end_ns) - ms_at(entry.start_ns);
    load_ms_[entry.kernel] += ms;
    if (module.needs_compile && ms >= least_ptx_compile_ms) {
      add_call(StartupPhase::ptx_compile, entry.start_ns, entry.end_ns, file_name(module.library));
    } else if (entry.kernel == 0) {
      add_call(StartupPhase::module_load, entry.start_ns, entry.end_ns, file_name(module.library));
    } else {
      add_call(StartupPhase::resolve, entry.start_ns, entry.end_ns, readable_kernel(entry.name));
    }
  }

  void add_first_launch(const JournalEntry& entry) {
    add_call(StartupPhase::first_launch, entry.start_ns, entry.end_ns, readable_kernel(entry.name));
    const StartupCost& call = account_.calls.back();
    StartupKernel kernel{.name = call.note,
                         .symbol = entry.name,
                         .module = entry.module != 0 ? module_of(entry).library : "",
                         .load_ms = entry.kernel != 0 ? std::exchange(load_ms_[entry.kernel], 0) : 0,
                         .first_launch_ms = call.ms,
                         .launches = 1,
                         .is_late = call.is_late};
    if (const auto index = static_cast<std::size_t>(entry.number); index < process_.counts.size()) {
      kernel.launches = process_.counts[index].launches;
      kernel.later_launch_ms = median_later_ms(process_.counts[index]);
    }
    account_.kernels.push_back(std::move(kernel));
  }

  const ProcessJournal& process_;
  const ProgramTimes& times_;
  std::int64_t start_ns_;
  std::map<std::uint32_t, StartupModule> modules_;
  std::map<std::uint32_t, double> load_ms_;
  ProcessAccount account_;
};

}  // namespace

std::string_view to_string(StartupPhase phase) noexcept {
  constexpr std::array names{"before_cuda",  "driver_init",  "context", "module_load", "ptx_compile",
                             "resolve",      "first_launch", "compile", "link",        "instantiate",
                             "graph_upload", "other",        "running"};
  return names.at(static_cast<std::size_t>(phase));
}

std::vector<ProcessAccount> account_for(std::span<const ProcessJournal> processes, const ProgramTimes& times) {
  std::map<std::size_t, AccountBuilder> builders;
  std::vector<std::size_t> owners(processes.size());
  std::vector<bool> is_in_compiler(processes.size());
  for (std::size_t i = 0; i < processes.size(); ++i) {
    const ProcessJournal& process = processes[i];
    if (i == 0 || uses_driver(process)) {
      builders.try_emplace(i, process, times, i == 0);
      owners[i] = i;
      continue;
    }
    const std::size_t parent = process.parent.value_or(0);
    owners[i] = owners[parent];
    is_in_compiler[i] = is_in_compiler[parent];
    AccountBuilder& owner = builders.at(owners[i]);
    for (const JournalEntry& entry : process.entries) owner.add(entry);
    if (!is_compiler(process)) continue;
    if (!is_in_compiler[parent]) {
      owner.add_call(StartupPhase::compile, process.start_ns, process.end_ns.value_or(process.start_ns),
                     file_name(process.command.empty() ? process.program : process.command.front()));
    }
    // A compiler that was killed has no known end, so its children count in its place.
    is_in_compiler[i] = is_in_compiler[parent] || process.end_ns;
  }
  std::vector<ProcessAccount> accounts;
  accounts.reserve(builders.size());
  for (auto& [index, builder] : builders) accounts.push_back(std::move(builder).finish(index == 0));
  return accounts;
}

}  // namespace cukload::job
