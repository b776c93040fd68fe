#pragma once

#include "compile/signatures/source_facts.hpp"
#include "image/image_state.hpp"
#include "source/declarations.hpp"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// Asks the compiler for the true types of kernels' parameters and of device variables.
///
/// An `extern "C"` symbol has no types, and a mangled symbol lacks a struct's size and an enum's underlying type. So
/// each name goes, through `decltype`, into the template arguments of a kernel that is declared and never defined.
/// NVRTC reports that kernel's mangled name, and the compiled code doesn't change.
class TypeProbe {
public:
  /// Asks about the kernels and variables that the source declares, and the template instances that the user named.
  [[nodiscard]] static TypeProbe before_compiling(const Declarations& declared, std::span<const std::string> instances);
  /// Asks about the unmangled kernels that are still without types, such as those that a macro defines.
  [[nodiscard]] static TypeProbe for_untyped_kernels(const ImageState& image, const Declarations& declared);

  /// Whether a diagnostic is about the probe and not about the user's code.
  [[nodiscard]] static bool caused(std::string_view diagnostic);

  [[nodiscard]] bool empty() const noexcept { return subjects_.empty(); }
  /// What to append to the source.
  [[nodiscard]] std::string code() const;
  [[nodiscard]] std::vector<std::string> name_expressions() const;

  /// `lowered` are the lowered names of `name_expressions`, and `instance_symbols` those of the instances.
  [[nodiscard]] std::vector<TypeAnswer> answers(std::span<const std::string> lowered,
                                                std::span<const std::string> instance_symbols) const;

  /// The types in an answer: one for each parameter, or a variable's. Nothing if the name didn't exist.
  [[nodiscard]] static std::optional<std::vector<Type>> read_answer(std::string_view symbol);

private:
  struct Subject {
    Scope scope{};
    std::string name{};
    bool is_instance = false;
  };

  std::vector<Subject> subjects_;  // Instances first.
};

}  // namespace cukload::detail
