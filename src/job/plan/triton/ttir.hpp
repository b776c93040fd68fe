#pragma once

// The signature in the `.ttir` file that Triton keeps beside a kernel.

#include <cstdint>
#include <string_view>
#include <vector>

namespace cukload::job {

struct TtirParameter {
  std::string_view type{};    ///< "f32", "i64", "!tt.ptr<f32>".
  std::uint64_t divisor = 1;  ///< From `tt.divisibility`.
};

/// Empty if the text has no such kernel. The result refers to the text.
[[nodiscard]] std::vector<TtirParameter> read_ttir_parameters(std::string_view text, std::string_view kernel);

}  // namespace cukload::job
