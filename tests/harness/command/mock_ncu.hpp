#pragma once

#include "harness/command/machines.hpp"
#include "harness/command/mock_toolkit.hpp"

#include <map>
#include <string>

namespace cukload::test {

/// Notes its words, runs the program, and then gives `page` as ncu would.
struct MockNcu {
  using Values = std::map<std::string, std::string>;

  static constexpr const char* load_sectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum";
  static constexpr const char* dram = "dram__throughput.avg.pct_of_peak_sustained_elapsed";
  static constexpr const char* occupancy = "sm__warps_active.avg.pct_of_peak_sustained_active";

  MockToolkit toolkit;

  MockNcu();

  /// The raw page of a kernel that wastes nothing, but for `values`.
  [[nodiscard]] static std::string raw_page(Values values);

  [[nodiscard]] StandInOutcome profile(const std::string& page, const Words& rest = {},
                                       const Words& settings = {}) const;
  [[nodiscard]] std::string bottleneck(const Values& values) const;
  [[nodiscard]] std::string words() const;
};

}  // namespace cukload::test
