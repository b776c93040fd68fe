#pragma once

#include "product/product.hpp"

namespace cukload::cli {

/// The file with its headers and options, as a C++ string literal. It must compile for each of the options' targets.
[[nodiscard]] Product embedded_source_product(const Compiler& compiler, const InputFile& file, CompileOptions options);

/// The file's image with its signatures, as a C++ string literal.
[[nodiscard]] Product embedded_image_product(const Compiler& compiler, const InputFile& file,
                                             const CompileOptions& options);

}  // namespace cukload::cli
