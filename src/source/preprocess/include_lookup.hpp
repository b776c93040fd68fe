#pragma once

#include "source/preprocess/conditions.hpp"
#include "source/preprocess/preprocessed.hpp"

#include <optional>

namespace cukload::detail {

/// Finds the header that an `#include` or `__has_include` names, with the macros as they are now.
class IncludeLookup {
public:
  IncludeLookup(const SourceTree& tree, const HostEnvironment& host, Conditions& conditions) noexcept
      : tree_(&tree), host_(&host), conditions_(&conditions) {}

  /// Null if it isn't known which header the `#include` names.
  [[nodiscard]] const IncludeTarget* included_by(const SourceRange& directive) const;

  /// Answers the `__has_include` whose operand begins at `place`, which is in the current directive or in the
  /// definition of a macro that it uses. Returns nothing if the answer isn't known.
  [[nodiscard]] std::optional<bool> exists(const char* place) const;

private:
  /// Answers a `__has_include` that the tree doesn't record. NVRTC then reads the user's folders from disk too.
  [[nodiscard]] std::optional<bool> exists_on_disk(const SourceFile& file, const char* place) const;
  [[nodiscard]] const IncludeTarget* target_of(const Include& include) const;

  const SourceTree* tree_;
  const HostEnvironment* host_;
  Conditions* conditions_;
};

}  // namespace cukload::detail
