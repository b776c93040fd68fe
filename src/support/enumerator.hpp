#pragma once

#include <string>
#include <tuple>

namespace cukload::detail {

/// One named value of an enum in a kernel's source.
struct Enumerator {
  std::string type{};  ///< The enum's qualified name.
  std::string name{};
  std::string value{};  ///< In decimal. Empty if only a compiler could evaluate the initialiser.

  static auto fields(auto& self) { return std::tie(self.type, self.name, self.value); }
};

}  // namespace cukload::detail
