#pragma once

#include <cukload/compile.hpp>
#include <cukload/image.hpp>

#include "compile/signatures/struct_layouts.hpp"
#include "image/arguments/layout.hpp"

#include <cstddef>
#include <mutex>
#include <optional>

namespace cukload::python {

/// Code that was built for one architecture, and the layouts of its types. Thread-safe. Building and finding a layout
/// may compile, so do both without the GIL.
class Program {
public:
  Program(const Compiler& compiler, const Input& input, const CompileOptions& options);

  /// For a fatbin, the member that the GPU of the options would load.
  [[nodiscard]] const Image& image() const noexcept { return image_; }

  /// The layout of a parameter. That of a pointer to a struct has the struct as its one part, if its fields are known.
  [[nodiscard]] detail::Layout layout_of(const KernelInfo& kernel, std::size_t param);
  [[nodiscard]] detail::Layout layout_of(const GlobalInfo& global);

private:
  Image image_;
  std::mutex mutex_;  // Guards `layouts_`.
  detail::StructLayouts layouts_;
};

}  // namespace cukload::python
