// libFuzzer's entry points. The words are `--target=NAME CORPUS [OPTION...]`; it ignores those that begin with `--`.
#include "fuzz/targets.hpp"
#include "support/os/file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

namespace {

const cukload::fuzz::Target* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer declares these.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::span words(*argv, static_cast<std::size_t>(*argc));
  for (const cukload::fuzz::Target& target : cukload::fuzz::targets()) {
    if (words.size() > 2 && words[1] == fmt::format("--target={}", target.name)) chosen = &target;
  }
  if (chosen == nullptr) {
    for (const cukload::fuzz::Target& target : cukload::fuzz::targets()) fmt::print("{}\n", target.name);
    std::fflush(stdout);
    std::_Exit(words.size() == 1 ? 0 : 2);
  }
  if (const std::filesystem::path corpus = words[2]; std::filesystem::is_directory(corpus)) {
    int number = 0;
    for (const std::string& seed : chosen->seeds({.project = CUKLOAD_SOURCE_DIR, .build = CUKLOAD_BINARY_DIR})) {
      cukload::detail::write_file(corpus / fmt::format("seed-{}", ++number), seed);
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static_cast<void>(chosen->check({reinterpret_cast<const char*>(data), size}));
  return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
