#pragma once

#include <cukload/source.hpp>

#include <memory>
#include <string>

namespace cukload::detail {

struct Embedding;

/// Everything behind a `Source`.
struct SourceState {
  std::string name{};
  std::string code{};
  Costs costs{};
  std::shared_ptr<const Embedding> embedding{};  ///< Null unless the source was embedded in the program.
  std::string digest{};  ///< The same for two sources only if they have the same name, text and embedding.
};

/// A source from a file's bytes, in any encoding. Throws `bad_image` if they aren't text.
[[nodiscard]] Source make_source(std::string name, std::string_view bytes, Costs costs);

}  // namespace cukload::detail
