#include "support/os/unique_digest.hpp"

#include "support/archive.hpp"
#include "support/os/wall_clock.hpp"
#include "support/sha256.hpp"

#include <unistd.h>

namespace cukload::detail {

std::string unique_digest() {
  std::string seed(16, '\0');
  if (::getentropy(seed.data(), seed.size()) != 0) seed = pack(::gettid()) + pack(wall_seconds());
  return sha256(seed);
}

}  // namespace cukload::detail
