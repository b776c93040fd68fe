// Each kind of argument reaches a real kernel as it was meant.

#include "gpu/fixture.hpp"
#include "harness/command/outcome.hpp"

namespace cukload::test {
namespace {

/// Checks the first values of the first buffer.
void check_first_buffer(const Words& words, std::string_view values) {
  const Outcome outcome = run_cukload(joined({"run", "--grid", "1", "--json"}, words));
  INFO(outcome);
  CHECK_EQ(outcome.status, 0);
  if (outcome.status == 0) CHECK_EQ(outcome.json()["buffers"].at(0)["first"].dump(), values);
}

Words kernel(const std::string& name, const Words& rest, const std::string& block = "1") {
  return joined({"types.cu", "-k", name, "--block", block}, rest);
}

TEST_CASE("half, bf16 and fp8 arrive in buffers, in pairs and by value") {
  check_first_buffer(kernel("narrow", {"zeros:3", "1,1.5", "iota:2", "1,-3", "0.5", "4", "2"}), "[6,1.5,-6]");
}

TEST_CASE("enums arrive by name") { check_first_buffer(kernel("modes", {"zeros:2", "Back", "High"}), "[-2,8]"); }

TEST_CASE("structs arrive in a buffer and by value, with a pointer after padding") {
  check_first_buffer(
      kernel("structs", {"zeros:3", "f32:iota:2", "i8:100,@x+4,i16:3", "i32:5,6,7", "--buffer", "x=f32:iota:8"}),
      "[4,107,7]");
}

TEST_CASE("a texture over a buffer is fetched from") {
  check_first_buffer(kernel("fetch", {"zeros:3", "tex:@x", "--buffer", "x=i32:7,-8,9"}, "32"), "[9,-8,7]");
}

TEST_CASE("a 2-D texture of odd width filters and addresses as asked") {
  const auto at = [](const std::string& options, const std::string& x, const std::string& y,
                     const std::string& buffer = "f32:iota:2x5") {
    return kernel("sample", {"zeros:1", "tex:@x" + options, x, y, "--buffer", "x=" + buffer});
  };
  check_first_buffer(at("", "3.5", "1.5"), "[8]");
  check_first_buffer(at("", "9", "1.5"), "[9]");
  check_first_buffer(at(":linear", "2", "0.5"), "[1.5]");
  check_first_buffer(at(":border", "9", "1.5", "f32:ones:2x5"), "[0]");
  check_first_buffer(at(":normalized:wrap", "1.3", "0.75"), "[6]");
  check_first_buffer(at("", "3.5", "1.5", "f16:iota:2x5"), "[8]");
  check_first_buffer(at(":unit", "1.5", "0.5", "u8:full:2x5:255"), "[1]");
}

TEST_CASE("a texture of vectors arrives in a struct") {
  check_first_buffer(kernel("texel", {"zeros:1", "i32:2,tex:@x:vec4", "--buffer", "x=f32:iota:2x3x4"}),
                     "[20,21,22,23]");
}

TEST_CASE("a kernel shaped as Triton's runs without its hidden arguments") {
  const Outcome outcome =
      run_cukload({"run", "like_triton.ptx", "i32:zeros:64", "100", "--grid", "1", "--shared", "256", "--json"});
  INFO(outcome);
  CHECK_EQ(outcome.json()["buffers"].at(0)["first"].at(1).dump(), "162");
}

}  // namespace
}  // namespace cukload::test
