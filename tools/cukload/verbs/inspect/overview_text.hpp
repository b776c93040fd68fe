#pragma once

#include "verbs/inspect/kernel_analyzer.hpp"
#include "verbs/inspect/source_files.hpp"

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

namespace cukload::cli {

/// The text of `inspect`: a few kernels in full, or many in a line each.
class Overview {
public:
  /// Prints what the file is, and its members.
  Overview(const InspectedFile& inspected, const KernelAnalyzer& analyzer, const SourceFiles& sources);

  void add(const KernelFinding& finding);
  void finish();

private:
  struct Range {
    std::size_t least = SIZE_MAX;
    std::size_t most = 0;

    void add(std::size_t value) noexcept;
    [[nodiscard]] std::string text() const;
  };
  /// A kernel, over all its targets.
  struct KernelRow {
    std::string name{};
    std::optional<std::size_t> module{};
    std::vector<bool> targets{};
    Range registers{};
    Range shared{};
    Range local{};
    Range occupancy{};
    std::vector<KernelFinding> builds{};  ///< Kept only if the file has few kernels.
  };

  [[nodiscard]] std::string targets_text(const KernelRow& row) const;
  void print_rows() const;

  const InspectedFile& inspected_;
  const KernelAnalyzer& analyzer_;
  const SourceFiles& sources_;
  bool wants_details_;
  std::vector<std::string> targets_;
  std::vector<KernelRow> rows_;
  std::unordered_map<std::string, std::size_t> row_of_symbol_;
  std::string last_chart_;
  bool has_kernels_ = false;
};

}  // namespace cukload::cli
