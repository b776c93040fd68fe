#pragma once

#include "job/bench/measurement.hpp"
#include "verbs/shared/open_job.hpp"
#include "verbs/shared/round.hpp"
#include "verbs/vary/combination.hpp"

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace cukload::cli {

/// What `--vary` and `--watch` have done so far, each in its own packed form.
struct SessionProgress {
  std::string vary{};
  std::string watch{};
  int new_layouts = 0;  ///< How often the command has begun again because a captured address was taken.

  static auto fields(auto& self) { return std::tie(self.vary, self.watch, self.new_layouts); }
};

/// What the rounds of one command share: the context, the compiler, generated inputs and Python references.
class Session {
public:
  /// `options` must outlive it. It starts nothing yet.
  explicit Session(const Options& options);

  [[nodiscard]] job::JobRunner& runner();
  /// Call it before `runner`.
  [[nodiscard]] const job::ChosenTimer& timer();

  /// The job of one round, with its combination of `--vary` and its tuned variant.
  [[nodiscard]] job::JobSpec open(const Options& round);
  /// Builds and plans a job and its references, which last until the next call.
  [[nodiscard]] const PlannedJobs& plan(const job::JobSpec& spec);
  /// Call it after a round of `--vary` that has come to its end.
  void require_varied_names_used() const;
  /// The files that a round would read now, as far as they can be found.
  [[nodiscard]] std::set<std::filesystem::path> inputs();

  /// A kernel's fault leaves a process without CUDA, and only its end stops a kernel. After either, this call starts
  /// the command again in place of this process, with `progress` as it is now. Otherwise it returns.
  void recover_from(ErrorCode failure);

  RoundSummary summary;
  SessionProgress progress;
  int program_ending = 0;  ///< How the program of `startup` or `capture` ended.
  std::function<void(const job::BuiltFile&)> on_built;
  std::function<void(const job::Job&)> on_planned;

private:
  [[nodiscard]] bool can_use_gpu();
  void claim_addresses(const job::Capture& capture);

  const Options& options_;
  std::optional<job::ChosenTimer> timer_;
  std::optional<job::JobRunner> runner_;
  PythonFunctions functions_;
  std::optional<PlannedJobs> planned_;
  VariedNames varied_;
  job::BufferSet previous_;
  std::vector<std::string> last_warnings_;
};

}  // namespace cukload::cli
