#pragma once

#include <cukload/advice.hpp>
#include <cukload/listing.hpp>
#include <cukload/occupancy.hpp>
#include <cukload/signature.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

/// All that `inspect` has found out about one kernel for one target. What wasn't asked for or can't be had is empty.
struct KernelReport {
  KernelInfo kernel{};
  std::vector<Occupancy> by_block{};
  std::optional<Occupancy> occupancy{};  ///< For the block that was given or is required, or else the best.
  std::vector<PtxLine> ptx{};
  SassListing sass{};
  std::vector<MixEntry> mix{};
  std::vector<Advice> advice{};
};

/// The lines of each source file that the listings name and that could be read, by `SourceLine::file`.
using SourceTexts = std::map<std::string, std::vector<std::string>>;

}  // namespace cukload::cli
