#pragma once

#include <cukload/tuning.hpp>

#include "support/os/file.hpp"
#include "tuning/key.hpp"

#include <span>

namespace cukload::detail {

/// Returns `chosen`, or else the folder that the environment names. Throws `io` if there is neither.
[[nodiscard]] std::filesystem::path tuning_folder(const std::filesystem::path& chosen = {});

/// One key's results. Each store appends to a file of its own and reads everyone's, so that any number of
/// processes may share a folder, and be killed. Throws `io`, also for a file of this key in a newer format.
class TuningStore {
public:
  /// `folder` is as for `tuning_folder`. Nothing is created until something is written.
  TuningStore(const std::filesystem::path& folder, TuningKey key);

  [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_; }

  /// Each variant's latest result in a sweep (see `sweep_id`), ranked. It reads the folder anew.
  [[nodiscard]] std::vector<VariantResult> results(std::string_view sweep) const;
  /// The winner of the last concluded sweep, over all its shards. Variants that have failed since then are skipped.
  [[nodiscard]] std::optional<VariantResult> winner() const;
  /// The sweep that `winner` comes from; empty if none was concluded.
  [[nodiscard]] std::string concluded_sweep() const;
  /// Why there is no winner, such as how the nearest stored key differs.
  [[nodiscard]] std::string why_no_winner() const;

  void append(std::string_view sweep, const VariantResult& result);
  /// Stores the leaders' second timings, which may be none, and makes this the sweep that `winner` comes from.
  void conclude(std::string_view sweep, std::span<const VariantResult> retimed);

private:
  void write(std::string_view lines);
  [[nodiscard]] std::uint64_t next_time();

  std::filesystem::path folder_;
  TuningKey key_;
  Descriptor file_;
  std::uint64_t last_time_ = 0;
};

/// Copies a file of results, or a folder's, into `folder` (as for `tuning_folder`), and returns how many were new.
/// If one is in a newer format, or `from` holds no results, it throws `io` and copies nothing.
std::size_t merge_tuning(const std::filesystem::path& from, const std::filesystem::path& folder);

}  // namespace cukload::detail
