#pragma once

#include <cukload/source.hpp>

#include <string>

namespace cukload::detail {

/// Everything behind a `Source`.
struct SourceState {
  std::string name{};
  std::string code{};
  Costs costs{};
};

/// A source from a file's bytes, in any encoding. Throws `bad_image` if they aren't text.
[[nodiscard]] Source make_source(std::string name, std::string_view bytes, Costs costs);

}  // namespace cukload::detail
