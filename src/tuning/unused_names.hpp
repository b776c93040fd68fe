#pragma once

// Finds the varied names that can't change anything, which are probably misspelt.

#include <cukload/compile.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// How often `word` stands in `text` as a whole identifier.
[[nodiscard]] std::size_t count_word(std::string_view text, std::string_view word);

/// Those of `names` that stand nowhere in the source, its linked sources, their headers or the options' macros and
/// instances. The toolkit's headers aren't searched.
[[nodiscard]] std::vector<std::string> absent_from_source(std::vector<std::string> names, const Input& source,
                                                          const CompileOptions& options, const Compiler& compiler);

}  // namespace cukload::detail
