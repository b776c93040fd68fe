#pragma once

// The bytes that a program holds for its embedded kernels. <cukload/detail/embedded.hpp> reads them back.

#include <cukload/compile.hpp>

#include "source/embedding.hpp"
#include "source/source_tree.hpp"

#include <string>

namespace cukload::detail {

/// Packs a source with its headers, and with the options that affect its meaning.
[[nodiscard]] std::string pack_source(const SourceTree& tree, const CompileOptions& options,
                                      std::vector<NamedText> library_headers = {});
[[nodiscard]] std::string pack_embedding(const Embedding& embedding);

/// Packs an image, with the names and types that its bytes don't record.
[[nodiscard]] std::string pack_image(const Image& image);

}  // namespace cukload::detail
