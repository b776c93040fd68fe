#pragma once

// Files that may hold many modules, on their way to the compiler or the GPU.

#include <cukload/binary.hpp>
#include <cukload/input.hpp>

#include "image/binary/catalog.hpp"
#include "image/formats/file_bytes.hpp"
#include "support/phase_timer.hpp"

#include <string>
#include <variant>

namespace cukload::detail {

/// A host binary or several fatbins as a `Binary`, and any other file as what it holds. `timer` began before the
/// file was opened.
[[nodiscard]] std::variant<Input, Binary> open_input(std::string name, FileBytes bytes, const PhaseTimer& timer);

/// Whether all of it is code from `nvcc -dc`, which is one module once it is linked.
[[nodiscard]] bool is_relocatable(const Binary& binary);

/// The whole binary, for the linker. Throws `bad_image` for a program or a shared library.
[[nodiscard]] Input whole_input(const Binary& binary);

/// What to build and load for a kernel or global: its member, or else all the relocatable code together.
[[nodiscard]] Input input_at(const Binary& binary, const MemberLocation& location);

}  // namespace cukload::detail
