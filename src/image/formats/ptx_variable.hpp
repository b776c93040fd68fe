#pragma once

#include <cukload/signature.hpp>

#include "image/formats/ptx_lexer.hpp"

#include <cstddef>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// A parameter or variable as PTX declares it.
struct PtxVariable {
  std::string_view name{};
  Type type{};
  std::size_t size = 0;
  std::size_t alignment = 1;
  bool managed = false;
  /// False for a texture, sampler or surface reference, and for a numbered set such as `g<3>`.
  bool is_named_memory = true;
  bool is_bare_bits = false;  ///< The type is `.b32` or the like, and not an array.
};

/// Reads what follows `.param`, up to the comma or parenthesis.
[[nodiscard]] PtxVariable read_ptx_parameter(PtxLexer& lexer);

/// Reads what follows a state space such as `.global`, through the semicolon. The statement may declare several names.
[[nodiscard]] std::vector<PtxVariable> read_ptx_variables(PtxLexer& lexer);

}  // namespace cukload::detail
