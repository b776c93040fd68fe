#include "runtime/fixture.hpp"

#include <array>
#include <cstdint>
#include <limits>

namespace cukload::test {
namespace {

struct alignas(16) Span {
  long long lo;
  long long hi;
};

enum class Mode : std::uint8_t { off = 0, on = 200 };

constexpr double infinity = std::numeric_limits<double>::infinity();

struct WithTake : WithKernels {
  /// The bytes that the driver gets when `value` is passed for a parameter of `type`.
  template <class T>
  [[nodiscard]] std::string passed(const std::string& type, const T& value) const {
    module.kernel("take<" + type + ">").launch(one_thread, value);
    return last_launch().params.at(0);
  }

  template <class T>
  void check_refused(const std::string& type, const T& value, std::initializer_list<std::string_view> parts) const {
    INFO("for a parameter of type ", type);
    const Kernel kernel = module.kernel("take<" + type + ">");
    stand_in::clear();
    const auto message = check_error(ErrorCode::bad_argument, parts, [&] { kernel.launch(one_thread, value); });
    check_contains(message, {"take<", "value"});
    CHECK(stand_in::record().launches.empty());
  }
};

TEST_CASE_FIXTURE(WithStandIn, "each parameter reaches the driver with its own size") {
  const Device gpu;
  const Kernel width = gpu.load(arguments_case()).kernel("width");
  const auto out = gpu.allocate<long long>(1);
  const Span span{.lo = 10, .hi = 50};
  width.launch(one_thread, 1, span, out, 2);

  const std::vector expected{bytes_of(char{1}), bytes_of(span), bytes_of(out.native()), bytes_of(short{2})};
  CHECK(last_launch().params == expected);
  CHECK_EQ(last_launch().function, width.native());
  std::vector<std::size_t> offsets;
  for (const Parameter& param : width.info().params) offsets.push_back(param.offset);
  CHECK(offsets == std::vector<std::size_t>{0, 16, 32, 40});
}

TEST_CASE_FIXTURE(WithStandIn, "a wrong count is refused with the signature") {
  const Device gpu;
  const Kernel gain = gpu.load(arguments_case()).kernel("gain");
  check_error(ErrorCode::bad_argument,
              {"gain takes 3 arguments", "float* out, float factor, long long count", "2 were"},
              [&] { gain.launch(one_thread, nullptr, 1.0F); });
  check_error(ErrorCode::bad_argument, {"3 arguments", "4 were"}, [&] { gain.launch(one_thread, nullptr, 1, 2, 3); });
  check_error(ErrorCode::bad_argument, {"3 arguments"}, [&] { gain.launch(one_thread); });
  check_error(ErrorCode::bad_argument, {"count", "2.5"}, [&] { gain.launch(one_thread, nullptr, 1, 2.5); });
  check_error(ErrorCode::bad_argument, {"count", "2.5"}, [&] { gain.launch(cover(0), nullptr, 1, 2.5); });
  CHECK(stand_in::record().launches.empty());
}

TEST_CASE_FIXTURE(WithTake, "a number is converted as C++ would") {
  CHECK(passed("float", 3) == bytes_of(3.0F));
  CHECK(passed("float", 0.1) == bytes_of(0.1F));
  CHECK(passed("float", 16777217) == bytes_of(16777216.0F));
  CHECK(passed("float", -infinity) == bytes_of(-std::numeric_limits<float>::infinity()));
  CHECK(passed("double", 0.1F) == bytes_of(static_cast<double>(0.1F)));
  CHECK(passed("double", 2.5L) == bytes_of(2.5));
  CHECK(passed("double", 7ULL) == bytes_of(7.0));
  CHECK(passed("__half", 1.5) == bytes_of(std::uint16_t{0x3e00}));
  CHECK(passed("int", 4.0) == bytes_of(4));
  CHECK(passed("int", std::size_t{2147483647}) == bytes_of(2147483647));
  CHECK(passed("int", -2147483648LL) == bytes_of(std::numeric_limits<int>::min()));
  CHECK(passed("int", 9ULL) == bytes_of(9));
  CHECK(passed("int", true) == bytes_of(1));
  CHECK(passed("int", Mode::on) == bytes_of(200));
  CHECK(passed("long long", -1) == bytes_of(-1LL));
  CHECK(passed("long long", 4294967295U) == bytes_of(4294967295LL));
  CHECK(passed("unsigned long long", ~0ULL) == bytes_of(~0ULL));
  CHECK(passed("short", std::int8_t{-3}) == bytes_of(short{-3}));
  CHECK(passed("signed char", -128) == bytes_of(std::int8_t{-128}));
  CHECK(passed("unsigned char", 255) == bytes_of(std::uint8_t{255}));
  CHECK(passed("bool", 1) == bytes_of(true));
}

TEST_CASE_FIXTURE(WithTake, "a number that would be lost is refused") {
  check_refused("int", 2.5, {"2.5"});
  check_refused("int", infinity, {"inf"});
  check_refused("int", std::numeric_limits<float>::quiet_NaN(), {"nan"});
  check_refused("int", 2147483648LL, {"2147483648"});
  check_refused("int", 2147483648U, {"2147483648"});
  check_refused("unsigned int", -1, {"-1"});
  check_refused("unsigned long long", -1LL, {"-1"});
  check_refused("long long", ~0ULL, {"18446744073709551615"});
  check_refused("signed char", Mode::on, {"200"});
  check_refused("unsigned char", 256, {"256", "255"});
  check_refused("unsigned short", 65536, {"65536"});
  check_refused("short", -32769, {"-32769"});
  check_refused("bool", 2, {"2"});
  check_refused("float", 1e300, {"1e+300"});
  check_refused("__half", 70000, {"70000"});
}

TEST_CASE_FIXTURE(WithTake, "a pointer parameter takes buffers, raw pointers and addresses") {
  const auto floats = gpu.allocate<float>(8);
  const std::string address = bytes_of(floats.native());
  const float* read_only = floats.data();
  CHECK(passed("float*", floats) == address);
  CHECK(passed("const float*", floats) == address);
  CHECK(passed("void*", floats) == address);
  CHECK(passed("float*", Memory(floats)) == address);  // NOLINT(cppcoreguidelines-slicing): it drops the type.
  CHECK(passed("float*", floats.data() + 2) == bytes_of(floats.native() + 8));
  CHECK(passed("const float*", read_only) == address);
  CHECK(passed("float*", static_cast<void*>(floats.data())) == address);
  CHECK(passed("float*", CUdeviceptr{floats.native()}) == address);
  CHECK(passed("Pair*", floats.as<Pair>()) == address);
  CHECK(passed("float*", nullptr) == bytes_of(0ULL));
  CHECK(passed("float*", Buffer<float>()) == bytes_of(0ULL));
}

TEST_CASE_FIXTURE(WithTake, "a pointer of the wrong kind is refused") {
  const auto floats = gpu.allocate<float>(8);
  const float* read_only = floats.data();
  check_refused("float*", floats.as<int>(), {"float*"});
  check_refused("const float*", floats.as<double>(), {"const float*"});
  check_refused("float*", floats.as<int>().data(), {"float*"});
  check_refused("float*", read_only, {"const"});
  check_refused("float4*", floats.as<Pair>(), {"float4*"});
  check_refused("float*", 5, {"float*"});
  check_refused("float*", 2.5, {"float*"});
  check_refused("int", floats, {"int"});
  check_refused("double", floats, {"double"});
  check_refused("long long", floats.data(), {"long long"});
}

TEST_CASE_FIXTURE(WithTake, "a buffer from another device is refused") {
  check_refused("float*", Device(1).allocate<float>(1), {"device"});
  const auto same_device = Device(0).allocate<float>(1);
  CHECK(passed("float*", same_device) == bytes_of(same_device.native()));
}

TEST_CASE_FIXTURE(WithTake, "a struct passes by value if its size is right") {
  const Pair pair{.count = 3, .weight = 0.5F};
  CHECK(passed("Pair", pair) == bytes_of(pair));
  check_refused("Pair", Span{}, {"16", "8"});
  check_refused("Pair", 1, {"Pair"});
  check_refused("float*", Span{}, {"float*"});
}

TEST_CASE_FIXTURE(WithStandIn, "PTX is checked as far as it gives types") {
  const Device gpu;
  const Kernel vadd = gpu.load(project_file("ptx/vadd.ptx")).kernel("vadd");
  const auto data = gpu.allocate<float>(1);
  vadd.launch(one_thread, data, data.data(), data.native(), std::size_t{7});
  const std::string address = bytes_of(data.native());
  CHECK(last_launch().params == std::vector{address, address, address, bytes_of(7)});
  check_error(ErrorCode::bad_argument, {"2.5"}, [&] { vadd.launch(one_thread, data, data, data, 2.5); });
  check_error(ErrorCode::bad_argument, {"4294967296"}, [&] { vadd.launch(one_thread, data, data, data, 1LL << 32); });
  check_error(ErrorCode::bad_argument, {"vadd"}, [&] { vadd.launch(one_thread, data, data, data, data); });
}

TEST_CASE_FIXTURE(WithStandIn, "a copy of an argument list outlives the list, its struct and its buffer") {
  const Device gpu;
  const Kernel width = gpu.load(arguments_case()).kernel("width");
  ArgumentList copy;
  DeviceAddress address = 0;
  {
    Span span{.lo = 10, .hi = 50};
    const auto out = gpu.allocate<long long>(1);
    address = out.native();
    ArgumentList list;
    list.add(1).add(span).add(out);
    span = {};
    copy = list;
    copy.add(2.0);
    CHECK_EQ(list.size(), 3);
  }
  CHECK_EQ(stand_in::live().allocations, 1);
  width.launch(one_thread, copy);
  const std::vector expected{bytes_of(char{1}), bytes_of(Span{.lo = 10, .hi = 50}), bytes_of(address),
                             bytes_of(short{2})};
  CHECK(last_launch().params == expected);
}

TEST_CASE_FIXTURE(WithKernels, "raw bytes are checked for their size alone") {
  const Kernel kernel = module.kernel("take<float>");
  const std::array<std::byte, 5> bytes{std::byte{1}, std::byte{2}, std::byte{3}, std::byte{4}, std::byte{5}};
  kernel.launch(one_thread, ArgumentList().add_bytes(std::span(bytes).first(4)));
  CHECK(last_launch().params.at(0) == "\1\2\3\4");
  check_error(ErrorCode::bad_argument, {"value", "5", "4"},
              [&] { kernel.launch(one_thread, ArgumentList().add_bytes(bytes)); });
}

TEST_CASE_FIXTURE(WithStandIn, "arguments are checked with no driver call") {
  const KernelInfo& gain = arguments_case().kernel("gain");
  CHECK_NOTHROW(check_arguments(gain, ArgumentList().add(nullptr).add(2.5).add(4)));
  check_error(ErrorCode::bad_argument, {"count", "2.5"},
              [&] { check_arguments(gain, ArgumentList().add(nullptr).add(2.5).add(2.5)); });
  check_error(ErrorCode::bad_argument, {"3 arguments"}, [&] { check_arguments(gain, {}); });
  CHECK(stand_in::record().calls.empty());
}

TEST_CASE_FIXTURE(WithStandIn, "a kernel may have hundreds of parameters") {
  constexpr int count = 300;
  std::string ptx = ".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry wide(";
  ArgumentList arguments;
  std::vector<std::string> expected;
  for (int i = 0; i < count; ++i) {
    ptx += (i == 0 ? ".param .f32 p" : ", .param .f32 p") + std::to_string(i);
    arguments.add(i);
    expected.push_back(bytes_of(static_cast<float>(i)));
  }
  Device().load(Image::text("wide.ptx", ptx + ") { ret; }\n")).kernel("wide").launch(one_thread, arguments);
  CHECK(last_launch().params == expected);
}

}  // namespace
}  // namespace cukload::test
