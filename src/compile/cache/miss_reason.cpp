#include "compile/cache/miss_reason.hpp"

#include "compile/cache/disk_store.hpp"
#include "compile/cache/entry_format.hpp"
#include "compile/cache/folder.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace cukload::detail {
namespace {

constexpr std::size_t most_entries_read = 4096;
constexpr std::size_t most_changes_named = 3;
/// The value of a fact for a header that was looked for and not found.
constexpr std::string_view absent = "absent";

/// Whether a value is short, on one line, and no digest.
bool is_worth_showing(std::string_view value) {
  const bool digest = value.size() >= 16 && value.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
  return value.size() <= 48 && !digest && std::ranges::none_of(value, is_control);
}

std::string shown(std::string_view value) { return value.empty() ? "nothing" : fmt::format("'{}'", value); }

std::string describe_change(const Fact& now, std::string_view before) {
  if (before == absent) return now.label + " now exists";
  if (now.value == absent) return now.label + " is gone";
  if (!is_worth_showing(before) || !is_worth_showing(now.value)) return now.label + " changed";
  return fmt::format("{} changed from {} to {}", now.label, shown(before), shown(now.value));
}

std::vector<std::string> changes(const std::vector<Fact>& before, const std::vector<Fact>& now) {
  // Facts with the same label are paired in order.
  std::multimap<std::string_view, std::string_view> unpaired;
  for (const Fact& fact : before) unpaired.emplace(fact.label, fact.value);

  // Changed facts are listed first, because an added or removed fact is usually the result of a changed one.
  std::vector<std::string> changed;
  std::vector<std::string> consequences;
  std::vector<std::string> paths_tried;
  for (const Fact& fact : now) {
    const auto old = unpaired.lower_bound(fact.label);
    if (old == unpaired.end() || old->first != fact.label) {
      if (fact.value == absent) {
        paths_tried.push_back(fact.label + " is now looked for");
      } else {
        consequences.push_back(fact.label + " is now used");
      }
      continue;
    }
    if (old->second != fact.value) changed.push_back(describe_change(fact, old->second));
    unpaired.erase(old);
  }
  for (const auto& [label, value] : unpaired) {
    if (value == absent) {
      paths_tried.push_back(fmt::format("{} is no longer looked for", label));
    } else {
      consequences.push_back(fmt::format("{} is no longer used", label));
    }
  }
  changed.insert(changed.end(), consequences.begin(), consequences.end());
  if (changed.empty()) changed = std::move(paths_tried);
  if (changed.empty()) changed.emplace_back("the order of its inputs changed");
  return changed;
}

std::string summarise(std::vector<std::string> found) {
  if (found.size() > most_changes_named) {
    const std::size_t more = found.size() - most_changes_named;
    found.resize(most_changes_named);
    found.push_back("and " + counted(more, "more change"));
  }
  return join(found, ", ");
}

/// Why the key's entry file can't be used. Nothing if there is no such file.
std::optional<std::string> entry_fault(const Folder& store, const DiskSettings& settings, const CacheKey& key) {
  const OpenedFile file = store.open_file(stored_name(key_digest(key), StoredKind::entry));
  switch (file.state) {
    case OpenedFile::State::absent: return std::nullopt;
    case OpenedFile::State::unreadable: return "its entry can't be read";
    case OpenedFile::State::not_a_file: return "its entry is not a regular file";
    case OpenedFile::State::untrusted: return "another user could have written its entry";
    case OpenedFile::State::open: break;
  }
  const StoredEntry entry = read_entry(file, entry_limit(settings), EntryPart::whole);
  if (entry.state == StoredEntry::State::other_version) return "its entry is from another version of cukload";
  if (entry.state == StoredEntry::State::oversized) {
    return "its entry is larger than the limit of " + byte_size(entry_limit(settings));
  }
  if (entry.state == StoredEntry::State::damaged || entry.key.facts != key.facts) return "its entry is damaged";
  return "its entry no longer applies";
}

}  // namespace

std::string miss_reason(const DiskSettings& settings, const CacheKey& key) {
  if (settings.bound == 0) return "the disk cache is turned off";
  if (settings.folder.empty()) return "the cache has no folder";
  const auto store = Folder::open_store(settings);
  if (!store) return "nothing is stored for " + key.subject;
  if (auto fault = entry_fault(*store, settings, key)) return std::move(*fault);

  std::vector<StoredFile> files = store->list();
  std::erase_if(files, [](const StoredFile& file) { return file.kind != StoredKind::entry; });
  std::ranges::sort(files, std::greater{}, &StoredFile::modified);
  const bool complete = files.size() <= most_entries_read;
  if (!complete) files.resize(most_entries_read);

  // Among equally similar entries, prefer the most recently used, which the user is most likely to remember.
  std::vector<std::string> fewest;
  for (const StoredFile& stored : files) {
    const OpenedFile file = store->open_file(stored_name(stored.digest, stored.kind));
    if (file.state != OpenedFile::State::open) continue;
    const StoredEntry entry = read_entry(file, entry_limit(settings), EntryPart::key);
    if (entry.state != StoredEntry::State::sound || entry.key.subject != key.subject) continue;
    if (entry.key.facts == key.facts) continue;
    std::vector<std::string> found = changes(entry.key.facts, key.facts);
    if (fewest.empty() || found.size() < fewest.size()) fewest = std::move(found);
    if (fewest.size() == 1) break;
  }
  if (fewest.empty()) return fmt::format("nothing {}is stored for {}", complete ? "" : "recent ", key.subject);
  return summarise(std::move(fewest));
}

}  // namespace cukload::detail
