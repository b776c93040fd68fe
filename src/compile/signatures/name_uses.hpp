#pragma once

#include <cukload/compile.hpp>

#include <cstdint>
#include <string_view>

namespace cukload::detail {

/// In rising order of certainty about what the name is.
enum class NameUse : std::uint8_t { none, mentioned, kernel_parameter };

/// How a source, its linked sources and their headers use a name, judged by their text alone. A macro with the name of
/// a kernel's parameter would break the declaration.
[[nodiscard]] NameUse use_of_name(std::string_view name, const Input& source, const CompileOptions& options,
                                  const Compiler& compiler);

/// Whether `word` stands in `text` as a whole word.
[[nodiscard]] bool mentions(std::string_view text, std::string_view word);

}  // namespace cukload::detail
