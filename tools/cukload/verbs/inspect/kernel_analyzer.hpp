#pragma once

#include "job/plan/arguments/fields.hpp"
#include "verbs/inspect/inspected_file.hpp"
#include "verbs/inspect/kernel_report.hpp"

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <vector>

namespace cukload::cli {

/// A kernel's report, with how it came about.
struct KernelFinding : KernelReport {
  std::size_t member = 0;
  std::optional<std::size_t> module{};  ///< Given if the file has several.
  bool relocatable = false;
  AdviceOptions launch{};  ///< From the command line, or the file's comments.
  bool is_advised = false;
  bool was_assembled_here = false;  ///< If so, the assembler's warnings are known.
  /// By parameter index, the fields of each parameter that is or points to a struct.
  std::map<std::size_t, std::vector<job::Field>> fields{};
};

/// Analyses a file's kernels a member at a time, as deeply as was asked for or is cheap.
class KernelAnalyzer {
public:
  /// With more kernels than this, counted for each target, only what is asked for is worked out.
  static constexpr std::size_t most_analysed = 200;

  explicit KernelAnalyzer(InspectedFile& inspected);

  [[nodiscard]] bool is_small() const noexcept { return is_small_; }
  /// Passes each kernel to `take`, in the file's order. Call it only once.
  void run(const std::function<void(const KernelFinding&)>& take);
  /// The globals of the members that have been read so far.
  [[nodiscard]] const std::vector<GlobalInfo>& globals() const noexcept { return globals_; }

private:
  void plan_depth();
  [[nodiscard]] std::vector<KernelFinding> findings_in(std::size_t member, MemberContents contents);
  [[nodiscard]] bool must_disassemble(const KernelFinding& finding) const;
  void add_launches(std::vector<KernelFinding>& findings) const;
  void add_fields(KernelFinding& finding);
  void add_ptx(std::vector<KernelFinding>& findings);
  void add_sass(std::vector<KernelFinding>& findings);
  void analyse(KernelFinding& finding);

  InspectedFile& inspected_;
  const InspectOptions& inspect_options_;
  std::vector<MemberContents> read_ahead_;
  std::vector<GlobalInfo> globals_;
  std::set<std::pair<std::string, std::size_t>> known_globals_;
  bool is_small_ = true;
  bool analyses_ = true;
  bool disassembles_ = true;
};

}  // namespace cukload::cli
