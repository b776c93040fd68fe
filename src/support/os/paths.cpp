#include "support/os/paths.hpp"

namespace cukload::detail {

std::filesystem::path resolved(const std::filesystem::path& file) {
  std::error_code error;
  // `weakly_canonical` alone would leave a path relative if no part of the path exists yet.
  const std::filesystem::path whole = std::filesystem::absolute(file, error);
  const std::filesystem::path real = std::filesystem::weakly_canonical(whole, error);
  return error ? whole.lexically_normal() : real;
}

bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other) {
  return resolved(one) == resolved(other);
}

}  // namespace cukload::detail
