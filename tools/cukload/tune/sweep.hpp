#pragma once

#include <cukload/device_info.hpp>
#include <cukload/error.hpp>

#include "options/options.hpp"
#include "tune/placement.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

/// Which variants are tried. The lists of numbers are places in `all`.
struct Agenda {
  std::vector<Variant> all{};
  std::vector<std::size_t> chosen{};  ///< By `--budget`, over all shards.
  std::vector<std::size_t> own{};     ///< This shard's, in the order to try them.
  Placement placement{};
};

[[nodiscard]] Agenda make_agenda(const Options& options);

struct SweepResult {
  DeviceInfo gpu{};
  std::filesystem::path folder{};
  std::vector<VariantResult> results{};  ///< Ranked, with those of earlier runs and other shards.
  std::optional<VariantResult> winner{};
  std::size_t tried = 0;           ///< By this process.
  std::size_t resumed = 0;         ///< Of its share, those that had a result already.
  std::size_t untried = 0;         ///< Over all shards.
  std::optional<Variant> first{};  ///< The first that runs.
  std::optional<Error> first_failure{};
  std::vector<std::string> warnings{};
};

/// Tries this shard's variants, storing each result as it comes, and settles the winner if no other shard is out.
[[nodiscard]] SweepResult run_sweep(const Options& options, const Agenda& agenda);

}  // namespace cukload::cli
