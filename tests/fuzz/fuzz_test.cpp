// The fuzzers' checks on seeded mutations, and on what the fuzzers have found.
#include "fuzz/targets.hpp"
#include "harness/check.hpp"
#include "harness/libzip.hpp"
#include "harness/paths.hpp"
#include "job/values/number.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace cukload::test {
namespace {

/// mt19937 gives the same numbers everywhere, which the standard's distributions don't.
class Mutator {
public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must come again.
  explicit Mutator(std::span<const std::string> seeds) : seeds_(seeds) {}

  std::string next() {
    std::string input = seeds_[below(seeds_.size())];
    for (std::size_t edits = 1 + below(3); edits > 0 && !input.empty(); --edits) edit(input);
    return input;
  }

private:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  void edit(std::string& input) {
    constexpr std::string_view edges("\0\1\x7f\x80\xff", 5);
    const std::size_t at = below(input.size());
    const std::size_t length = std::min(1 + below(8), input.size() - at);
    const std::string& other = seeds_[below(seeds_.size())];
    const std::string piece = other.substr(below(other.size()), length);
    switch (below(8)) {
      case 0: input.resize(at); break;
      case 1: input.erase(at, length); break;
      case 2: input.insert(at, piece); break;
      case 3: input.replace(at, length, length, edges[below(edges.size())]); break;
      case 4: input.replace(at, length, piece); break;
      case 5: input[at] = piece.front(); break;
      default: input[at] = static_cast<char>(input[at] ^ (1 << below(8)));
    }
  }

  std::span<const std::string> seeds_;
  std::mt19937 random_;
};

bool accepts(std::string_view name, std::string_view input) {
  // On the heap and with no NUL after it, as libFuzzer gives it, so that ASan sees a read past its end.
  const std::vector<char> exact(input.begin(), input.end());
  return std::ranges::find(fuzz::targets(), name, &fuzz::Target::name)->check({exact.data(), exact.size()});
}

TEST_CASE("each parser takes a damaged input or refuses it with an Error, and keeps its invariants") {
  for (const fuzz::Target& target : fuzz::targets()) {
    CAPTURE(target.name);
    if (skip_if(target.name == "npz" && lacks_libzip, "there is no libzip")) continue;
    const std::vector<std::string> seeds = target.seeds({.project = project_file(""), .build = built_file("")});
    REQUIRE_FALSE(seeds.empty());
    const int count = target.name == "source" ? 300 : 1000;
    int taken = 0;
    Mutator mutator(seeds);
    for (int mutation = 0; mutation < count; ++mutation) {
      CAPTURE(mutation);
      REQUIRE_NOTHROW(taken += int{accepts(target.name, mutator.next())});
    }
    // Otherwise the invariants would go untried.
    CHECK_GT(taken, count / 50);
  }
}

TEST_CASE("the seeds that are written by hand are sound") {
  for (const fuzz::Target& target : fuzz::targets()) {
    if (target.name != "npy" && target.name != "arguments" && target.name != "cache") continue;
    for (const std::string& seed : target.seeds({})) CHECK_MESSAGE(accepts(target.name, seed), seed);
  }
}

TEST_CASE("a number is read without looking past its end") {
  const std::vector<char> text{'n', 'a', 'n'};
  const auto number = job::parse_number({text.data(), text.size()});
  CHECK(std::isnan(detail::to_double(number.value_or(detail::Number::of(0.0)))));
  CHECK_FALSE(accepts("arguments", "A\n\n1,na--priority=n"));
}

}  // namespace
}  // namespace cukload::test
