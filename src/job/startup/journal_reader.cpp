#include "job/startup/journal_reader.hpp"

#include "image/names/cxx_text.hpp"
#include "image/names/cxx_type.hpp"
#include "support/os/file.hpp"
#include "support/serialise.hpp"

#include <cstring>
#include <map>

namespace cukload::job {
namespace {

using attach::EntryKind;

std::vector<attach::LaunchCounts> read_counts(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) return {};
  const std::string bytes = detail::read_file(file);
  std::vector<attach::LaunchCounts> counts(bytes.size() / sizeof(attach::LaunchCounts));
  if (!counts.empty()) std::memcpy(counts.data(), bytes.data(), counts.size() * sizeof(attach::LaunchCounts));
  while (!counts.empty() && counts.back().launches == 0) counts.pop_back();
  counts.shrink_to_fit();
  return counts;
}

}  // namespace

std::vector<ProcessJournal> read_journal(const std::filesystem::path& folder) {
  const std::string text = detail::read_file(folder / attach::journal_file);
  std::vector<ProcessJournal> processes;
  std::map<std::int32_t, std::size_t> latest;
  std::string_view rest = text;
  std::string bytes;
  for (attach::JournalEntry entry; detail::unpack_from(rest, bytes) && detail::unpack(bytes, entry);) {
    const auto known = latest.find(entry.pid);
    ProcessJournal* own = known != latest.end() ? &processes[known->second] : nullptr;
    if (entry.kind != EntryKind::process) {
      if (own != nullptr && entry.kind == EntryKind::exit) own->end_ns = entry.end_ns;
      if (own != nullptr && entry.kind != EntryKind::exit) own->entries.push_back(entry);
      continue;
    }
    if (own == nullptr || own->end_ns || !own->entries.empty()) {
      if (own != nullptr && !own->end_ns) own->end_ns = entry.start_ns;
      const auto parent = latest.find(entry.number);
      latest[entry.pid] = processes.size();
      own = &processes.emplace_back(ProcessJournal{.pid = entry.pid, .start_ns = entry.start_ns});
      if (parent != latest.end()) own->parent = parent->second;
    }
    own->program = entry.name;
    own->command = entry.words;
    own->counts = read_counts(folder / attach::counts_file(entry.pid, entry.start_ns));
  }
  return processes;
}

std::string readable_kernel(const std::string& symbol) {
  if (symbol.empty()) return "(a kernel that the driver doesn't name)";
  const std::optional<std::string> text = detail::demangle(symbol);
  return text ? detail::without_hidden_scopes(detail::split_function(*text).name) : symbol;
}

}  // namespace cukload::job
