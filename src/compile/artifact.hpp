#pragma once

#include <cukload/dialect.hpp>

#include "compile/signatures/source_facts.hpp"

#include <string>
#include <tuple>
#include <vector>

namespace cukload::detail {

/// The output of a compile or link, as the cache stores it.
struct Artifact {
  std::string bytes{};
  std::string target{};
  std::string compiler{};
  std::vector<std::string> warnings{};
  std::vector<std::string> notes{};
  Dialect dialect = Dialect::automatic;
  std::string compiler_reason{};
  std::vector<SourceFacts> facts{};
  /// The paths of the user's files at compile time. The project may have moved since.
  std::vector<std::string> paths{};
  bool holds_paths = false;  ///< One of `paths` appears in `bytes`.

  static auto fields(auto& self) {
    return std::tie(self.bytes, self.target, self.compiler, self.warnings, self.notes, self.dialect,
                    self.compiler_reason, self.facts, self.paths, self.holds_paths);
  }
};

}  // namespace cukload::detail
