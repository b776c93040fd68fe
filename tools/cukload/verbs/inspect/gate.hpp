#pragma once

#include "output/json.hpp"
#include "verbs/inspect/survey.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace cukload::cli {

/// Whether a kernel's resources alone leave it open if that advice applies.
[[nodiscard]] bool needs_sass(AdviceKind kind, const KernelInfo& kernel);

/// `--fail-on` and `--max-registers`.
class Gate {
public:
  explicit Gate(const InspectOptions& asked) : asked_(asked) {}

  void check(const KernelFinding& finding);
  /// Sets "offenders". Throws if there are any, or if a kernel couldn't be judged, or there was none.
  void conclude(const std::string& file, Json& document) const;

private:
  struct Failure {
    std::string name{};
    std::string arch{};
    std::string check{};
    std::string reason{};
  };

  [[nodiscard]] bool is_set() const noexcept { return asked_.max_registers || !asked_.fail_on.empty(); }
  [[nodiscard]] static std::string listed(const std::vector<Failure>& verdicts);

  const InspectOptions& asked_;
  std::vector<Failure> offenders_;
  std::vector<Failure> unjudged_;
  std::set<std::string> with_machine_code_;
  std::map<std::string, Failure> with_ptx_;
};

}  // namespace cukload::cli
