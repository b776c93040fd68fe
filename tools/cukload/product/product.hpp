#pragma once

#include <cukload/compile.hpp>

#include "product/destinations.hpp"
#include "setup/input_file.hpp"

#include <string>
#include <vector>

namespace cukload::cli {

/// What `compile` has made of one input, image or object alike.
struct Product {
  std::string bytes{};
  std::vector<std::string> targets{};
  std::vector<std::string> warnings{};
  /// Its files are all that was read, each once, the input itself first.
  Origin origin{};
  Costs costs{};
};

/// Puts the input first among the files, and keeps each once.
[[nodiscard]] Origin with_input(Origin origin, const InputFile& file);

/// The options that make `format` of a file.
[[nodiscard]] CompileOptions options_for(const InputFile& file, OutputFormat format, const std::string& gpu);

/// The compiler gives prebuilt code back as it is, so this throws `wrong_target` if `options` ask for another.
[[nodiscard]] Product image_product(const InputFile& file, const CompileOptions& options, const Image& image);

/// Compiles source, and stops before linking.
[[nodiscard]] Product object_product(const Compiler& compiler, const InputFile& file, CompileOptions options);

}  // namespace cukload::cli
