#include "runtime/fixture.hpp"

#include <array>
#include <vector>

namespace cukload::test {
namespace {

TEST_CASE_FIXTURE(WithStandIn, "a buffer gives back what was put in") {
  const Device gpu;
  const auto buffer = gpu.upload(std::vector{1, 2, 3, 4});
  CHECK_EQ(buffer.size(), 4);
  CHECK_EQ(buffer.size_bytes(), 16);
  CHECK(buffer.download() == std::vector{1, 2, 3, 4});

  buffer.upload(std::array{9, 8});
  const std::array last{7};
  buffer.write(std::as_bytes(std::span(last)), 12);
  CHECK(buffer.download() == std::vector{9, 8, 3, 7});
  std::array<int, 2> middle{};
  buffer.read(std::as_writable_bytes(std::span(middle)), 4);
  CHECK(middle == std::array{8, 3});
  CHECK(gpu.upload(std::array{true, false}).download() == std::vector{true, false});
}

TEST_CASE_FIXTURE(WithStandIn, "a copy past a buffer's end is refused, and changes nothing") {
  const auto buffer = Device().upload(std::vector{1, 2});
  std::array<int, 3> three{};
  const auto bytes = std::as_writable_bytes(std::span(three));
  check_error(ErrorCode::bad_argument, {"12", "8"}, [&] { buffer.upload(three); });
  check_error(ErrorCode::bad_argument, {"12", "8"}, [&] { buffer.download(three); });
  check_error(ErrorCode::bad_argument, {"5", "8"}, [&] { buffer.write(bytes.first(4), 5); });
  check_error(ErrorCode::bad_argument, {"8"}, [&] { buffer.read(bytes.first(4), ~std::size_t{0}); });
  check_error(ErrorCode::bad_argument, {"8", "12"}, [&] { (void)buffer.as<std::array<int, 3>>(); });
  check_error(ErrorCode::bad_argument, {"12"}, [&] { Memory().write(bytes); });
  CHECK(buffer.download() == std::vector{1, 2});
}

TEST_CASE_FIXTURE(WithStandIn, "an empty buffer is ordinary") {
  const Device gpu;
  CHECK(gpu.allocate<float>(0).download().empty());
  CHECK(gpu.upload(std::vector<float>()).empty());
  CHECK(Buffer<float>().download().empty());
}

TEST_CASE_FIXTURE(WithStandIn, "running out of memory gives the sizes and leaves the device usable") {
  const Device gpu;
  const auto most = gpu.allocate<char>(std::size_t{60} << 30);
  check_error(ErrorCode::out_of_memory, {"30 GiB", "20 GiB"}, [&] { (void)gpu.allocate<char>(std::size_t{30} << 30); });
  // The count times the element's size wraps round to 8.
  CHECK_THROWS_AS((void)gpu.allocate<double>((std::size_t{1} << 61) + 1), Error);
  CHECK(gpu.upload(std::vector{5}).download() == std::vector{5});
}

TEST_CASE_FIXTURE(WithKernels, "copies wait for work on any stream") {
  const auto buffer = gpu.allocate<float>(1);
  const Kernel kernel = module.kernel("take<float*>");
  const LaunchConfig aside{.grid = 1, .block = 1, .stream = side_stream()};
  kernel.launch(aside, buffer);
  (void)buffer.download();
  kernel.launch(aside, buffer);
  buffer.upload(std::array{1.0F});
  kernel.launch(aside, buffer);
  module.set("status", 1);
  kernel.launch(aside, buffer);
  CHECK_EQ(module.get<int>("status"), 1);
  CHECK_EQ(unwaited_calls(), "");
}

TEST_CASE_FIXTURE(WithKernels, "a new buffer's upload doesn't wait for kernels") {
  module.kernel("idle").launch({.grid = 1, .block = 1, .stream = side_stream()});
  stand_in::clear();
  const auto buffer = gpu.upload(std::array{1});
  CHECK_EQ(count_calls("cuCtxSynchronize"), 0);
}

TEST_CASE_FIXTURE(WithKernels, "globals are read and written by name") {
  module.set("status", 77);
  module.set("scale", 3);
  module.set("origin", -5);
  module.set("pair", Pair{.count = 2, .weight = 0.5F});
  module.global<float>("table").upload(std::array{1.0F, 2.0F, 3.0F, 4.0F});
  CHECK_EQ(module.get<int>("status"), 77);
  CHECK_EQ(module.get<double>("scale"), 3.0);
  CHECK_EQ(module.get<long long>("geo::origin"), -5);
  CHECK_EQ(module.get<Pair>("pair").weight, 0.5F);
  CHECK(module.global("table").as<float>().download() == std::vector{1.0F, 2.0F, 3.0F, 4.0F});
  CHECK_MESSAGE(gpu.load(kernels()).get<int>("status") == 0, "each module has its own");
}

TEST_CASE_FIXTURE(WithKernels, "a global is checked as a parameter is") {
  module.set("level", 7);
  check_error(ErrorCode::bad_argument, {"level", "300"}, [&] { module.set("level", 300); });
  check_error(ErrorCode::bad_argument, {"status", "2.5"}, [&] { module.set("status", 2.5); });
  check_error(ErrorCode::bad_argument, {"table"}, [&] { module.set("table", Pair{}); });
  check_error(ErrorCode::bad_argument, {"status"}, [&] { (void)module.get<double>("status"); });
  check_error(ErrorCode::bad_argument, {"status"}, [&] { (void)module.get<float>("status"); });
  check_error(ErrorCode::bad_argument, {"table"}, [&] { (void)module.global<int>("table"); });
  check_error(ErrorCode::not_found, {"statsu", "status"}, [&] { (void)module.global("statsu"); });
  CHECK_EQ(module.get<unsigned char>("level"), 7);
}

}  // namespace
}  // namespace cukload::test
