#include "support/hash.hpp"

#include "support/os/wall_clock.hpp"
#include "support/serialise.hpp"

#include <unistd.h>

// OpenSSL 3's replacement for these calls first reads its configuration and loads a provider, which
// takes longer than a whole cache hit.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <array>

namespace cukload::detail {

std::string sha256(std::string_view bytes) {
  SHA256_CTX state{};
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_Init(&state);
  SHA256_Update(&state, bytes.data(), bytes.size());
  SHA256_Final(digest.data(), &state);

  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned byte : digest) text.append({digits[byte >> 4U], digits[byte & 15U]});
  return text;
}

std::string unique_digest() {
  std::string seed(16, '\0');
  if (::getentropy(seed.data(), seed.size()) != 0) seed = pack(::gettid()) + pack(wall_seconds());
  return sha256(seed);
}

}  // namespace cukload::detail
