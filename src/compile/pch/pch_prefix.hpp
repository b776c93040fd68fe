#pragma once

#include "compile/nvrtc/nvrtc.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cukload::detail {

/// The ways to split a job into a prefix that can be precompiled, and the rest.
///
/// A prefix is a run of the directives that a source begins with. It may end inside one of the user's headers, so that
/// a kernel in a header can change without changing the prefix. Its directives are moved into a header of their own.
class PchPrefixes {
public:
  /// Some directives of one file: an `#include`, a `#define`, or a whole conditional.
  struct Step {
    const NvrtcHeader* header = nullptr;  ///< Null for the source.
    std::string_view text{};
    std::uint32_t line = 0;
    std::string moved{};      ///< What the prefix gets.
    std::string_view left{};  ///< What stays in the file, besides the line ends.
    bool has_include = false;
  };

  struct Prefix {
    std::vector<Step> steps{};
    /// Covers all that affects the prefix. NVRTC itself would accept a stale precompiled header.
    std::string digest{};
  };

  /// The job must outlive this object.
  explicit PchPrefixes(const NvrtcJob& job);
  PchPrefixes(const PchPrefixes&) = delete;
  PchPrefixes(PchPrefixes&&) = delete;
  PchPrefixes& operator=(const PchPrefixes&) = delete;
  PchPrefixes& operator=(PchPrefixes&&) = delete;
  ~PchPrefixes() = default;

  /// The shortest first, which has no steps and covers only NVRTC's own declarations. Empty if the job can't use a
  /// precompiled header.
  [[nodiscard]] std::span<const Prefix> all() const noexcept { return prefixes_; }

  [[nodiscard]] const NvrtcJob& whole_job() const noexcept { return job_; }

  /// The job that compiles the prefix alone.
  [[nodiscard]] NvrtcJob job_to_make(const Prefix& prefix) const;

  /// The whole job, with the prefix split off. Without `sends_all_headers`, it lacks the text of the headers that only
  /// the prefix reaches. NVRTC needs those only to quote a line in a diagnostic, and their names go to `left_out`.
  [[nodiscard]] NvrtcJob job_to_use(const Prefix& prefix, bool sends_all_headers,
                                    std::vector<std::string>& left_out) const;

private:
  using ChangedTexts = std::map<const NvrtcHeader*, std::string>;

  /// Adds the prefixes that end in this text. Returns false if no prefix can go past the text.
  bool walk(const NvrtcHeader* header, std::string_view text, std::vector<Step>& steps, int depth);
  void add_prefix(std::vector<Step> steps);
  [[nodiscard]] const NvrtcHeader* own_header_in(std::string_view directive) const;
  [[nodiscard]] bool is_included_once(const NvrtcHeader& header) const;
  /// The headers that a text reaches, together with those that the compiler or the toolkit's headers may include.
  [[nodiscard]] std::set<const NvrtcHeader*> reached_from(std::string_view text, const ChangedTexts& changed) const;
  [[nodiscard]] NvrtcJob job_without_texts() const;

  const NvrtcJob& job_;
  std::unordered_map<std::string_view, const NvrtcHeader*> by_name_;
  std::vector<std::string> options_;  // Without the user's pre-includes.
  std::string pre_includes_;          // The user's, as `#include` lines.
  bool has_stopped_ = false;
  std::vector<Prefix> prefixes_;
};

}  // namespace cukload::detail
