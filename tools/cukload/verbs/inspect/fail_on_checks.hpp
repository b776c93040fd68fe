#pragma once

#include "output/json.hpp"
#include "verbs/inspect/kernel_analyzer.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace cukload::cli {

/// Whether deciding on this advice needs the kernel's SASS, besides its resource counts.
[[nodiscard]] bool needs_sass(AdviceKind kind, const KernelInfo& kernel);

/// `--fail-on` and `--max-registers`.
class FailOnChecks {
public:
  explicit FailOnChecks(const InspectOptions& inspect_options) : inspect_options_(inspect_options) {}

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

  [[nodiscard]] bool is_set() const noexcept {
    return inspect_options_.max_registers || !inspect_options_.fail_on.empty();
  }
  [[nodiscard]] static std::string listed(const std::vector<Failure>& verdicts);

  const InspectOptions& inspect_options_;
  std::vector<Failure> offenders_;
  std::vector<Failure> unchecked_;
  std::set<std::string> with_machine_code_;
  std::map<std::string, Failure> with_ptx_;
};

}  // namespace cukload::cli
