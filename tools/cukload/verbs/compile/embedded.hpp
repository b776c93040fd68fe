#pragma once

#include "verbs/compile/compiled_output.hpp"

namespace cukload::cli {

/// The file with its headers and options, as a C++ string literal. It must compile for each of the options' targets.
[[nodiscard]] CompiledOutput embedded_source_output(const Compiler& compiler, const job::KernelFile& file,
                                                    std::span<const std::filesystem::path> links,
                                                    CompileOptions options, bool embeds_toolkit_headers);

/// The file's image with its signatures, as a C++ string literal.
[[nodiscard]] CompiledOutput embedded_image_output(const Compiler& compiler, const job::KernelFile& file,
                                                   const CompileOptions& options);

}  // namespace cukload::cli
