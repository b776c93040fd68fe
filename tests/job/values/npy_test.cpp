#include "job/values/files/npy.hpp"

#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "job/values/numbers.hpp"
#include "job/values/recipe.hpp"

namespace cukload::test {
namespace {

using namespace std::string_literals;

std::string npy(const std::string& descr, const std::string& shape, const std::string& data, bool fortran = false,
                char version = 1) {
  const std::string header =
      "{'descr': " + descr + ", 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': " + shape + ", }\n";
  const std::string length = static_cast<char>(header.size()) + std::string(version == 1 ? 1 : 3, '\0');
  return "\x93NUMPY"s + version + '\0' + length + header + data;
}

job::Array load_npy_bytes(const std::string& bytes, Scalar type = Scalar::none, const char* name = "x.npy") {
  const Scratch scratch;
  scratch.write(name, bytes);
  return job::ArrayRecipe(name, {.type = type}, scratch.path()).make(0);
}

void check_damaged(const std::string& bytes, std::string_view cause) {
  check_error(ErrorCode::bad_image, {"x.npy", cause}, [&] { load_npy_bytes(bytes); });
}

TEST_CASE("each version, byte order and layout of .npy") {
  for (const char version : {'\1', '\2', '\3'}) {
    CHECK(numbers_of(load_npy_bytes(npy("'<i2'", "(2,)", "\1\0\xFF\xFF"s, false, version))) == "1 -1");
  }
  CHECK(numbers_of(load_npy_bytes(npy("'>f4'", "()", "\x40\x20\0\0"s))) == "2.5");
  CHECK(numbers_of(load_npy_bytes(npy("'|b1'", "(2L,)", "\1\0"s))) == "true false");
  CHECK(numbers_of(load_npy_bytes(npy("'|u1'", "(2, 3)", "\0\3\1\4\2\5"s, true))) == "0 1 2 3 4 5");
  CHECK(numbers_of(load_npy_bytes(npy("'|u1'", "(2, 2, 2)", "\0\4\2\6\1\5\3\7"s, true))) == "0 1 2 3 4 5 6 7");
  CHECK(load_npy_bytes(npy("'<f8'", "(0, 3)", "", true)).shape() == job::Shape{0, 3});
  const job::Array complex = load_npy_bytes(npy("'>c8'", "(1,)", "\x3F\x80\0\0\x40\0\0\0"s));
  CHECK(numbers_of(complex) == "1 2");
  CHECK(complex.shape() == job::Shape{1, 2});
}

TEST_CASE("another dtype is converted where every number fits") {
  CHECK(numbers_of(load_npy_bytes(npy("'<i2'", "(2,)", "\1\0\0\1"s), Scalar::f32)) == "1 256");
  check_error(ErrorCode::bad_argument, {"index 1", "256 is outside 0..255"},
              [] { load_npy_bytes(npy("'<i2'", "(2,)", "\1\0\0\1"s), Scalar::u8); });
  check_error(ErrorCode::bad_argument, {"index 0", "2.5 is not a whole number"},
              [] { load_npy_bytes(npy("'>f4'", "(1,)", "\x40\x20\0\0"s), Scalar::i32); });
}

TEST_CASE("what isn't a whole .npy of numbers is refused with the cause") {
  check_damaged("", "empty");
  check_damaged("1,2,3\n", "not a .npy");
  check_damaged(npy("'|O'", "(1,)", ""), "Python objects");
  check_damaged(npy("'<U3'", "(1,)", ""), "strings");
  check_damaged(npy("[('a', '<f4')]", "(1,)", ""), "structured");
  check_damaged(npy("'<f4'", "(-1,)", ""), "'shape'");
  check_damaged(npy("'<f4'", "(1000000000000,)", ""), "cut short");
  check_damaged(npy("'<f4'", "(4294967296, 4294967296)", ""), "damaged");
  check_damaged("\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s, "limit");
  const std::string whole = npy("'<i2'", "(2,)", "\1\0\2\0"s);
  for (std::size_t size = 1; size < whole.size(); ++size) check_damaged(whole.substr(0, size), "cut short");
  const Scratch scratch;
  check_error(ErrorCode::io, {"missing.npy"}, [&] { (void)job::read_data_file(scratch / "missing.npy", {}); });
}

TEST_CASE("a .bin file holds bare numbers") {
  CHECK(numbers_of(load_npy_bytes("\1\0\2\0"s, Scalar::i16, "x.bin")) == "1 2");
  check_error(ErrorCode::bad_argument, {"3 bytes", "i16"}, [] { load_npy_bytes("abc", Scalar::i16, "x.bin"); });
}

TEST_CASE("a written .npy has NumPy's header, and float32 for the types that NumPy lacks") {
  const std::string bytes = job::npy_bytes(job::ArrayRecipe("iota:3", {.type = Scalar::bf16}).make(0));
  CHECK(bytes.starts_with("\x93NUMPY\1\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }"s));
  CHECK(bytes.size() == 128 + 12);
  CHECK(numbers_of(load_npy_bytes(bytes)) == "0 1 2");
}

}  // namespace
}  // namespace cukload::test
