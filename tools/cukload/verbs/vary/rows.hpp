#pragma once

#include <cukload/variant.hpp>

#include "verbs/shared/round.hpp"

#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace cukload::cli {

/// What came of one combination of `--vary`.
struct VariedRound {
  RoundSummary summary{};
  std::string error{};
  std::string json{};  ///< The round's whole report.

  static auto fields(auto& self) { return std::tie(self.summary, self.error, self.json); }
};

/// A heading, and a row for each round. `variants` and `rounds` go together.
[[nodiscard]] std::vector<std::vector<std::string>> varied_rows(std::span<const Variant> variants,
                                                                std::span<const VariedRound> rounds, bool is_timed);

/// A page that plots throughput over the first varied size, beside the references and the roofline.
[[nodiscard]] std::string plot_page(std::string_view title, std::span<const Variant> variants,
                                    std::span<const VariedRound> rounds);

}  // namespace cukload::cli
