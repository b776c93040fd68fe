#include "benchmarks/harness/first_compile.hpp"

#include <cukload/compile.hpp>

#include "benchmarks/harness/bare_nvrtc.hpp"
#include "benchmarks/harness/measure.hpp"
#include "benchmarks/harness/programs.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace cukload::benchmarks {
namespace {

constexpr const char* bare = "--first-bare-compile";
constexpr const char* library_word = "--first-library-compile";

}  // namespace

double first_bare_compile(const std::filesystem::path& file) {
  return std::stod(run_checked({.words = {this_program(), bare, file}}).out);
}

double first_library_compile(const std::filesystem::path& file, const std::filesystem::path& cache, CacheUse expected) {
  const detail::Command command{.words = {this_program(), library_word, file, std::string(to_string(expected))},
                                .environment = {"CUKLOAD_CACHE_DIR=" + cache.string()}};
  return std::stod(run_checked(command).out);
}

bool serve_first_compile(std::span<const std::string_view> words) {
  if (words.size() == 2 && words[0] == bare) {
    fmt::print("{}", seconds_for([&] { static_cast<void>(BareNvrtc().compile(words[1])); }));
    return true;
  }
  if (words.size() != 3 || words[0] != library_word) return false;
  CacheUse use = CacheUse::off;
  fmt::print("{}", seconds_for([&] { use = compile(std::filesystem::path(words[1])).origin().cache; }));
  if (to_string(use) != words[2])
    throw std::runtime_error(fmt::format("expected a {}, not: {}", words[2], to_string(use)));
  return true;
}

}  // namespace cukload::benchmarks
