#pragma once

// Reading one `[TYPE:]VALUE` for one parameter or global.

#include <cukload/signature.hpp>
#include <cukload/tensor_map.hpp>

#include "image/arguments/layout.hpp"
#include "image/arguments/scalar.hpp"
#include "job/plan/arguments/texture_sampling.hpp"
#include "job/values/recipe.hpp"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::job {

inline constexpr std::size_t pointer_size = 8;

/// The parameter, global or field that a value is read for.
struct ValueTarget {
  std::string name{};  ///< `argN` for a parameter that has none.
  Type type{};
  std::size_t size = 0;
  bool named = true;
  bool global = false;
  /// Gives null where the layout isn't known. The first call may take a compile.
  std::function<const detail::Layout*()> layout{};

  /// "long long count", or "arg2 (8 bytes)".
  [[nodiscard]] std::string label() const;
};

/// `@NAME+ELEMENTS`, which can be followed only once every buffer is known.
struct BufferReference {
  std::size_t at = 0;  ///< Where in the value its address goes.
  std::string name{};
  std::uint64_t elements = 0;
  std::optional<TextureSampling> texture{};  ///< For `tex:@NAME`.
  std::optional<ValueTarget> field{};        ///< The field or element that holds it, where its type is known.
};

/// An array of pointers or of structs, which gets a buffer of its own.
struct AggregateArray {
  std::vector<std::byte> bytes{};
  std::shared_ptr<const detail::Layout> layout{};
  std::vector<BufferReference> references{};
};

struct ParsedValue {
  std::string text{};
  std::vector<std::byte> bytes{};
  std::optional<detail::Number> number{};  ///< If it is one number.
  std::optional<ArrayRecipe> buffer{};     ///< If it is a pointer to a buffer of its own.
  std::optional<AggregateArray> table{};   ///< If it is a pointer to an array of pointers or structs.
  std::optional<TensorLayout> tensor{};    ///< If it is a tensor map of its one reference.
  std::vector<BufferReference> references{};
  bool pointer = false;    ///< A buffer, `null`, a reference or a texture.
  bool is_zero = false;    ///< Its buffer is a copy of zeros.
  bool is_output = false;  ///< Its buffer was assumed to be an output.
  std::vector<std::string> assumptions{};
  std::vector<std::string> notes{};
};

/// `[TYPE:]VALUE` in its parts.
struct TypedText {
  Scalar type = Scalar::none;
  std::string_view value{};
};

[[nodiscard]] TypedText split_type(std::string_view text) noexcept;

/// Errors name the target and the text. Files are looked for under `folder`, and `seed` is for a global array.
[[nodiscard]] ParsedValue read_value(const ValueTarget& target, std::string_view text,
                                     const std::filesystem::path& folder = {}, std::uint64_t seed = 0);

}  // namespace cukload::job
