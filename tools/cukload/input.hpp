#pragma once

#include <cukload/compile.hpp>
#include <cukload/image.hpp>
#include <cukload/source.hpp>

#include "options/file_defaults.hpp"
#include "options/options.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace cukload::cli {

/// The file that a verb works on: source, or an image that is already built.
class Input {
public:
  /// Reads `options.file`, and its `// cukload:` comments. `options` must outlive it.
  explicit Input(const Options& options);

  [[nodiscard]] bool is_source() const noexcept { return source_.has_value(); }
  [[nodiscard]] const FileDefaults& defaults() const noexcept { return defaults_; }

  /// Opens the compiler, if one will be needed. For a caller that is waiting for the driver anyway.
  void prepare() const;

  /// The image, compiled for `gpu` unless the options name a target. `gpu` is empty where there is none.
  [[nodiscard]] Image build(const std::string& gpu) const;

  /// What the source shows of how a kernel is meant to be launched.
  [[nodiscard]] Hints hints(const KernelInfo& kernel) const;

  /// "kernels/vadd.cu, compiled for sm_90" or "vadd.ptx, ptx for compute_75".
  [[nodiscard]] std::string describe(const Image& image, bool has_gpu) const;

private:
  [[nodiscard]] CompileOptions compile_options(const std::string& gpu) const;

  const Options& options_;
  Compiler compiler_;
  std::optional<Source> source_;
  std::optional<Image> image_;
  FileDefaults defaults_;
};

}  // namespace cukload::cli
