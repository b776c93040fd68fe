#pragma once

// Chrome's trace format, which Perfetto opens.

#include "output/json.hpp"

#include <string>
#include <vector>

namespace cukload::cli {

struct Slice {
  std::string track{};  ///< "host", "GPU stream 7".
  std::string category{};
  std::string name{};
  double start_ms = 0;
  double ms = 0;
  Json details{};
};

/// The file's text. Slices of one track that overlap get a lane each, since a viewer would nest or drop them.
[[nodiscard]] std::string timeline_text(const std::vector<Slice>& slices, const Json& metadata);

}  // namespace cukload::cli
