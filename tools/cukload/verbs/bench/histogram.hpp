#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace cukload::cli {

struct Bin {
  double low = 0;
  double high = 0;
  std::size_t count = 0;
};

/// Up to six bins of one width. The slowest 2% of the samples get a seventh if they would squeeze the rest.
[[nodiscard]] std::vector<Bin> histogram(std::span<const double> samples);

/// An indented line with a bar for each bin of microseconds.
[[nodiscard]] std::string histogram_text(std::span<const Bin> bins);

}  // namespace cukload::cli
