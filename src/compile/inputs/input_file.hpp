#pragma once

// Opens files that may hold many modules, for the compiler or the GPU.

#include <cukload/binary.hpp>
#include <cukload/input.hpp>

#include "image/binary/catalog.hpp"
#include "image/formats/file_bytes.hpp"
#include "support/phase_timer.hpp"

#include <string>
#include <variant>

namespace cukload::detail {

/// Opens a host binary or a sequence of fatbins as a `Binary`, and any other file as an `Input`. Start `timer` before
/// opening the file.
[[nodiscard]] std::variant<Input, Binary> open_input(std::string name, FileBytes bytes, const PhaseTimer& timer);

/// Whether the binary holds only code from `nvcc -dc`, which links into one module.
[[nodiscard]] bool is_relocatable(const Binary& binary);

/// The whole binary, for the linker. Throws `bad_image` for a program or a shared library.
[[nodiscard]] Input whole_input(const Binary& binary);

/// The input to load for a kernel or global: its own member, or all the relocatable code if it needs linking.
[[nodiscard]] Input input_at(const Binary& binary, const MemberLocation& location);

}  // namespace cukload::detail
