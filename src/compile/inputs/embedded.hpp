#pragma once

// The bytes that a program holds for its embedded kernels. <cukload/detail/embedded.hpp> reads them back.

#include <cukload/compile.hpp>

#include "source/source_tree.hpp"

#include <string>

namespace cukload::detail {

/// A source with its headers, and those of the options that say what it means.
[[nodiscard]] std::string pack_source(const SourceTree& tree, const CompileOptions& options);

/// An image with the names and types that its own bytes lack.
[[nodiscard]] std::string pack_image(const Image& image);

}  // namespace cukload::detail
