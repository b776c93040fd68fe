// Files of several arrays, as NumPy and the safetensors package wrote them, and files under the wrong name.

#include "job/values/files/data_file.hpp"

#include "harness/check.hpp"
#include "harness/libzip.hpp"
#include "harness/paths.hpp"
#include "job/values/files/npy.hpp"
#include "job/values/numbers.hpp"
#include "job/values/recipe.hpp"
#include "support/os/file.hpp"

namespace cukload::test {
namespace {

job::Array load(const std::string& text, Scalar type = Scalar::none, std::string_view parameter = "p") {
  return job::ArrayRecipe(text, {.type = type, .name = parameter}, case_file("arrays")).make(0);
}

void check_several_arrays(const std::string& file) {
  INFO(file);
  CHECK_EQ(numbers_of(load(file + ":weights")), "10 20 30 40");
  CHECK(load(file + ":weights", Scalar::f32).shape() == job::Shape{2, 2});
  CHECK_EQ(numbers_of(load(file, Scalar::none, "x")), "1 2 3 4");
  check_error(ErrorCode::bad_argument, {"FILE:NAME", "weights"}, [&] { load(file); });
  check_error(ErrorCode::bad_argument, {"did you mean 'weights'"}, [&] { load(file + ":weigths"); });

  const Scratch scratch;
  const std::string whole = detail::read_file(case_file("arrays/" + file));
  CHECK_EQ(numbers_of(load(scratch.write("other.BIN", whole).string() + ":x", Scalar::f32)), "1 2 3 4");
  const std::string cut = scratch.write(file, whole.substr(0, whole.size() - 30));
  check_error(ErrorCode::bad_image, {"damaged"}, [&] { load(cut + ":x"); });
}

void check_small_floats(const std::string& file) {
  CHECK_EQ(numbers_of(load(file + ":x", Scalar::bf16)), "1 2 3 4");
  CHECK_EQ(numbers_of(load(file + ":e4m3", Scalar::f8e4m3)), "1 2 3 4");
  CHECK_EQ(numbers_of(load(file + ":e5m2", Scalar::f32)), "1 2 3 4");
}

TEST_CASE("an array of a .safetensors file is chosen by name") {
  check_several_arrays("plain.safetensors");
  check_small_floats("small.safetensors");
  CHECK_EQ(numbers_of(load("plain.safetensors:layer.0.mask")), "false false true true");
}

TEST_CASE("so is one of a .npz file, compressed or not") {
  if (skip_if(lacks_libzip, "there is no libzip")) return;
  check_several_arrays("plain.npz");
  check_several_arrays("compressed.npz");
  check_small_floats("small.npz");
  CHECK_EQ(numbers_of(load("single.npz")), "2 4 6 8");
  check_error(ErrorCode::bad_image, {"bf16"}, [] { load("small.npz:x", Scalar::f16); });

  const Scratch scratch;
  std::string bytes = detail::read_file(case_file("arrays/plain.npz"));
  bytes.at(bytes.find("\x93NUMPY") + 130) ^= 1;
  check_error(ErrorCode::bad_image, {"CRC"}, [&] { load(scratch.write("flipped.npz", bytes).string() + ":x"); });
}

TEST_CASE("a file is read by its content, whatever its ending") {
  const Scratch scratch;
  const std::string npy = job::npy_bytes(load("iota:3", Scalar::f32));
  for (const char* name : {"x.bin", "x.npz", "x.safetensors", "x.pt"})
    CHECK_EQ(numbers_of(load(scratch.write(name, npy), Scalar::f32)), "0 1 2");
  check_error(ErrorCode::bad_argument, {"one array", ":y"}, [&] { load((scratch / "x.bin:y").string()); });
}

TEST_CASE("a format that isn't read comes with the way to convert it") {
  const Scratch scratch;
  check_error(ErrorCode::bad_argument, {"numpy.loadtxt", "delimiter"}, [&] { load(scratch.write("x.CSV", "1,2\n")); });
  check_error(ErrorCode::bad_argument, {"torch.load"}, [&] { load(scratch.write("x.pt", "\x80\x04")); });
}

}  // namespace
}  // namespace cukload::test
