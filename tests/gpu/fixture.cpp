#include "gpu/fixture.hpp"

#include <cmath>
#include <random>

namespace cukload::test {

const Device& gpu() {
  static const Device device;
  return device;
}

std::vector<float> random_floats(std::size_t count) {
  static std::minstd_rand engine;  // NOLINT(bugprone-random-generator-seed): a failure must be repeatable.
  std::uniform_real_distribution<float> distribution(-1, 1);
  std::vector<float> values(count);
  for (float& value : values) value = distribution(engine);
  return values;
}

void check_close(const std::vector<float>& actual, const std::vector<float>& reference, float tolerance) {
  REQUIRE_EQ(actual.size(), reference.size());
  std::size_t i = 0;
  while (i < actual.size() && std::abs(actual[i] - reference[i]) <= tolerance) ++i;
  CHECK_MESSAGE(i == actual.size(), "element ", i, " is ", i < actual.size() ? actual[i] : 0, ", not ",
                i < actual.size() ? reference[i] : 0);
}

std::vector<float> sums(const std::vector<float>& a, const std::vector<float>& b) {
  std::vector<float> c(a.size());
  for (std::size_t i = 0; i < c.size(); ++i) c[i] = a[i] + b.at(i);
  return c;
}

}  // namespace cukload::test
