#include "tuning/store.hpp"

#include "support/fail.hpp"
#include "support/hash.hpp"
#include "support/os/wall_clock.hpp"
#include "support/sort_stably.hpp"
#include "support/text.hpp"
#include "tuning/format.hpp"
#include "tuning/permissions.hpp"
#include "tuning/ranking.hpp"
#include "tuning/space.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <iterator>
#include <map>
#include <set>

namespace cukload::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view ending = ".tuning";

fs::path file_in(const fs::path& folder, const TuningKey& key, std::string_view digest) {
  return folder / fmt::format("{}-{}{}", key.digest(), digest.substr(0, 16), ending);
}

std::vector<fs::path> files_in(const fs::path& folder, std::string_view prefix = {}) {
  check_tuning_folder(folder);
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    std::error_code ignored;
    if (name.starts_with(prefix) && name.ends_with(ending) && entry->is_regular_file(ignored)) {
      files.push_back(entry->path());
    }
  }
  if (error && error != std::errc::no_such_file_or_directory) fail_tuning_folder("read", folder, error.value());
  std::ranges::sort(files);
  return files;
}

std::string newer_format(const fs::path& path, const TuningFile& file) {
  return fmt::format("{} holds tuning results in format {}, and this cukload reads only format {}", path.native(),
                     file.format, tuning_format);
}

void refuse_newer(const fs::path& path, const TuningFile& file) {
  if (file.format <= tuning_format) return;
  fail(ErrorCode::io, "{}. Upgrade cukload, or use another folder; the file is unchanged", newer_format(path, file));
}

/// Oldest first.
std::vector<TuningRecord> read_records(const fs::path& folder, const TuningKey& key) {
  std::vector<TuningRecord> records;
  for (const fs::path& path : files_in(folder, key.digest())) {
    TuningFile file = parse_tuning_file(read_tuning_file(path));
    refuse_newer(path, file);
    if (file.key.facts == key.facts) std::ranges::move(file.records, std::back_inserter(records));
  }
  sort_stably(records, &TuningRecord::time);
  return records;
}

/// Each variant's last result, in the order in which the variants first appear.
std::vector<VariantResult> latest_results(std::span<const TuningRecord> records, std::string_view sweep) {
  std::vector<VariantResult> results;
  std::map<std::string, std::size_t> places;
  for (const TuningRecord& record : records) {
    if (!record.result || record.sweep != sweep) continue;
    const auto [place, is_new] = places.emplace(variant_id(record.result->variant), results.size());
    if (is_new) results.emplace_back();
    results[place->second] = *record.result;
  }
  return results;
}

bool is_conclusion(const TuningRecord& record) { return !record.result; }

/// The variants whose last result, in any sweep, is a failure. `cannot_launch` doesn't count, since another sweep may
/// use another launch shape.
std::set<std::string> failed_variants(std::span<const TuningRecord> records) {
  std::set<std::string> failed;
  for (const TuningRecord& record : records) {
    if (!record.result) continue;
    if (record.result->status == VariantStatus::ok) {
      failed.erase(variant_id(record.result->variant));
    } else if (record.result->status != VariantStatus::cannot_launch) {
      failed.insert(variant_id(record.result->variant));
    }
  }
  return failed;
}

std::string describe_nearest(const fs::path& folder, const TuningKey& key) {
  std::vector<std::string> nearest;
  for (const fs::path& path : files_in(folder)) {
    const TuningFile file = parse_tuning_file(read_file(path));
    if (file.format > tuning_format) return newer_format(path, file);
    if (file.records.empty()) continue;
    std::vector<std::string> differences = key_differences(file.key, key);
    if (differences.empty()) continue;
    if (nearest.empty() || differences.size() < nearest.size()) nearest = std::move(differences);
  }
  if (nearest.empty()) return fmt::format("nothing has been tuned in {}", folder.native());
  constexpr std::size_t most_shown = 4;
  if (nearest.size() > most_shown + 1) {
    nearest[most_shown] = fmt::format("and {} more", nearest.size() - most_shown);
    nearest.resize(most_shown + 1);
  }
  return fmt::format("the nearest problem tuned in {} differs: {}", folder.native(), join(nearest, "; "));
}

}  // namespace

fs::path tuning_folder(const fs::path& chosen) {
  if (!chosen.empty()) return fs::absolute(chosen);
  if (const auto named = environment("CUKLOAD_TUNING_DIR")) return fs::absolute(*named);
  // The XDG specification has a relative path ignored.
  if (const auto xdg = environment("XDG_DATA_HOME"); xdg && xdg->starts_with('/')) {
    return fs::path(*xdg) / "cukload/tuning";
  }
  if (const auto home = environment("HOME")) return fs::absolute(*home) / ".local/share/cukload/tuning";
  fail(ErrorCode::io, "tuning results have no folder, since HOME is not set. Set CUKLOAD_TUNING_DIR to one");
}

TuningStore::TuningStore(const fs::path& folder, TuningKey key)
    : folder_(tuning_folder(folder)), key_(std::move(key)) {}

std::vector<VariantResult> TuningStore::results(std::string_view sweep) const {
  return ranked(latest_results(read_records(folder_, key_), sweep));
}

std::optional<VariantResult> TuningStore::winner() const {
  const std::vector<TuningRecord> records = read_records(folder_, key_);
  const auto last = std::ranges::find_if(records.rbegin(), records.rend(), is_conclusion);
  if (last == records.rend()) return std::nullopt;
  std::vector<VariantResult> results = latest_results({records.begin(), last.base()}, last->sweep);
  const std::set<std::string> failed = failed_variants({last.base(), records.end()});
  std::erase_if(results, [&](const VariantResult& result) { return failed.contains(variant_id(result.variant)); });
  return detail::winner(results);
}

std::string TuningStore::concluded_sweep() const {
  const std::vector<TuningRecord> records = read_records(folder_, key_);
  std::string last;
  for (const TuningRecord& record : records) {
    if (is_conclusion(record)) last = record.sweep;
  }
  return last;
}

std::string TuningStore::why_no_winner() const {
  const std::vector<TuningRecord> records = read_records(folder_, key_);
  if (records.empty()) return describe_nearest(folder_, key_);
  const auto has_failed = [](const TuningRecord& record) {
    return record.result && record.result->status != VariantStatus::ok;
  };
  if (std::ranges::all_of(records, has_failed)) return "every variant that was tried has failed";
  if (std::ranges::none_of(records, is_conclusion)) return "its sweep has not finished; tune again to resume it";
  return "its last sweep left no variant that is right";
}

void TuningStore::append(std::string_view sweep, const VariantResult& result) {
  write(tuning_line({.sweep = std::string(sweep), .time = next_time(), .result = result}));
}

void TuningStore::conclude(std::string_view sweep, std::span<const VariantResult> retimed) {
  std::string lines;
  for (VariantResult result : retimed) {
    result.retimed = result.status == VariantStatus::ok;
    lines += tuning_line({.sweep = std::string(sweep), .time = next_time(), .result = std::move(result)});
  }
  write(lines + tuning_line({.sweep = std::string(sweep), .time = next_time()}));
  if (::fdatasync(file_.get()) != 0 && errno != EINVAL) fail_tuning_folder("store", folder_, errno);
}

std::uint64_t TuningStore::next_time() {
  // Stored records may come from a machine whose clock is ahead.
  if (last_time_ == 0) {
    const std::vector<TuningRecord> records = read_records(folder_, key_);
    if (!records.empty()) last_time_ = records.back().time;
  }
  last_time_ = std::max(last_time_ + 1, static_cast<std::uint64_t>(wall_seconds() * 1e6));
  return last_time_;
}

void TuningStore::write(std::string_view lines) {
  std::string bytes;
  if (!file_) {
    make_tuning_folder(folder_);
    const fs::path path = file_in(folder_, key_, unique_digest());
    bytes = tuning_header(key_);
    file_ = Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, tuning_file_mode));
    if (!file_) fail_tuning_folder("store", folder_, errno);
  }
  bytes += lines;
  if (write_all(file_.get(), bytes)) return;
  const int cause = errno;
  file_ = Descriptor();  // The file's last line may be incomplete, so later records go to a new file.
  fail_tuning_folder("store", folder_, cause);
}

std::size_t merge_tuning(const fs::path& from, const fs::path& folder) {
  const fs::path into = tuning_folder(folder);
  std::error_code ignored;
  std::vector<std::pair<TuningKey, std::string>> sources;
  for (const fs::path& path : fs::is_directory(from, ignored) ? files_in(from) : std::vector{from}) {
    std::string bytes = read_tuning_file(path);
    TuningFile file = parse_tuning_file(bytes);
    refuse_newer(path, file);
    if (!file.records.empty()) sources.emplace_back(std::move(file.key), std::move(bytes));
  }
  if (sources.empty()) fail(ErrorCode::io, "can't merge {}: it holds no tuning results", from.native());

  make_tuning_folder(into);
  std::size_t copied = 0;
  for (const auto& [key, bytes] : sources) {
    const auto holds_it = [&content = bytes](const fs::path& own) { return read_file(own).starts_with(content); };
    if (std::ranges::any_of(files_in(into, key.digest()), holds_it)) continue;
    // Named by content, so that it never replaces a file that is being appended to.
    write_file(file_in(into, key, sha256(bytes)), bytes, tuning_file_mode);
    ++copied;
  }
  return copied;
}

}  // namespace cukload::detail
