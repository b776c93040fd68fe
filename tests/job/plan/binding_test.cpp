#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "job/plan/kernels.hpp"
#include "job/values/files/npy.hpp"

namespace cukload::test {
namespace {

constexpr std::string_view gain = "f32* out, f32 factor, i64 count";

std::string bytes_for(std::string_view params, std::string_view typed) {
  return hex_of(plan_for(kernel_taking(params), typed).params.at(0));
}

TEST_CASE("arguments go in order or by name") {
  for (const char* typed : {"zeros:4 2.5 4", "count=4 zeros:4 2.5", "arg1=2.5 out=zeros:4 4"}) {
    const PlannedLaunch plan = plan_for(kernel_taking(gain), typed);
    CHECK(line_of(plan) == "zeros:4 2.5 4 items 4");
    CHECK(hex_of(plan.params[0]) == "0010000000000000");
    CHECK(hex_of(plan.params[1]) == "00002040");
    CHECK(hex_of(plan.params[2]) == "0400000000000000");
    CHECK(plan.buffers.find("arg0") == 0);
  }
  check_refused(gain, "zeros:4 out=ones:4", {"out is given twice"});
  check_refused(gain, "count=1 arg2=1", {"count is given twice"});
  check_refused(gain, "factr=1", {"did you mean 'factor'"});
  check_refused("f32*, i32", "n=1", {"no names", "argN"});
}

TEST_CASE("an extra argument is refused with the signature") {
  KernelInfo kernel = kernel_taking(gain);
  kernel.name = "gain";
  kernel.params[0].type.name = "float*";
  kernel.params[1].type.name = "float";
  kernel.params[2].type.name = "long long";
  check_error(ErrorCode::bad_argument,
              {"gain takes 3 arguments (float* out, float factor, long long count), but 4 were given", "'77'"},
              [&] { (void)plan_for(kernel, "zeros:4 2.5 4 77"); });
}

TEST_CASE("a value that doesn't fit is refused by name") {
  check_refused(gain, "count=2.5", {"count", "2.5 is not a whole number"});
  check_refused(gain, "count=i32:4", {"count", "i64, not i32"});
  check_refused(gain, "out=i32:zeros:4", {"out", "f32, not i32"});
  check_refused(gain, "factor=zeros:4", {"factor", "one number"});
  check_refused(gain, "out=tma:@x:64", {"out", "8 bytes", "a tensor map has 128"});
  check_refused(gain, "count=tex:@x", {"count", "tex:", "cudaTextureObject_t"});
  check_refused(gain, "count=1e15", {"of memory"});
  check_refused(gain, "--grid 0", {"--grid", "from 1"});
  check_refused(gain, "--block 16x16", {"--block", "X,Y"});
  check_refused(gain, "--shared -1", {"--shared", "negative"});
}

TEST_CASE("where the image knows little, spelling decides and sizes are checked") {
  CHECK(line_of(plan_for(kernel_taking("int8 dst"), "i32:zeros:1")) == "i32:zeros:1 grid 1 block 1");
  CHECK(bytes_for("int8", "5") == "0500000000000000");
  CHECK(bytes_for("int8", "i32:5,") == "0010000000000000");
  CHECK(bytes_for("int4", "-1") == "ffffffff");
  CHECK(bytes_for("int4", "4294967295") == "ffffffff");
  CHECK(bytes_for("4", "2.5") == "00002040");
  CHECK(bytes_for("8", "i32:1,f32:2.5") == "0100000000002040");
  check_contains(plan_for(kernel_taking("4"), "2").assumptions.back(), {"arg0 is an integer"});
  check_refused("int8 dst", "zeros:1", {"dst", "i32:zeros:1"});
  check_refused("int8 dst", "", {"dst=f32:rand:1M"});
  check_refused("int4", "2.5", {"not a whole number"});
  check_refused("int4", "f32:1", {"an integer, not f32"});
  check_refused("4", "i64:1", {"4 bytes", "i64 has 8"});
  check_refused("4", "f32:zeros:1", {"4 bytes", "pointer"});
}

TEST_CASE("structs are laid out as C++ does") {
  const PlannedLaunch width =
      plan_for(kernel_taking("i8 tag, struct16 s, i64* out, i16 bias"), "1 i64:10,i64:50 zeros:1 2 --grid 1 --block 1");
  CHECK(hex_of(width.params[1]) == "0a000000000000003200000000000000");
  CHECK(hex_of(width.params[3]) == "0200");
  CHECK(bytes_for("struct24 s", "u8:1,@x+2,i16:-1 --buffer x=f32:iota:4") ==
        "01000000000000000810000000000000ffff000000000000");
  CHECK(bytes_for("struct3", "hex:0aFf01") == "0aff01");
  CHECK(bytes_for("struct4", "3") == "03000000");
  CHECK(line_of(plan_for(kernel_taking("struct1 op, f32* x"), "ones:2")) == " ones:2 grid 1 block 2");
  check_refused("struct16 s", "i64:10", {"16 bytes", "1 field came to 8"});
  check_refused("struct16 s", "10,50", {"type of its field"});
  check_refused("struct16 s", "", {"s=i64:10"});
  check_refused("struct2 s", "hex:0g00", {"'0g'"});
}

TEST_CASE("vector types take their components") {
  KernelInfo kernel = kernel_taking("struct8 v, struct12 d, f32* p");
  kernel.params[0].type.scalar = Scalar::i32;
  kernel.params[1].type.name = "dim3";
  kernel.params[2].type.element_size = 16;
  const PlannedLaunch plan = plan_for(kernel, "1,2 7 iota:3");
  CHECK(hex_of(plan.params[0]) == "0100000002000000");
  CHECK(hex_of(plan.params[1]) == "070000000100000001000000");
  CHECK(plan.buffers[0].data.count() == 12);
  check_error(ErrorCode::bad_argument, {"2 numbers, not 3"}, [&] { (void)plan_for(kernel, "1,2,3 7"); });
  check_error(ErrorCode::bad_argument, {"4 to an element"}, [&] { (void)plan_for(kernel, "1,2 7 1,2,3"); });
}

TEST_CASE("a pointer may point into another's buffer") {
  constexpr std::string_view three = "f32* a, f32* b, const f32* c, i32 n";
  const PlannedLaunch plan = plan_for(kernel_taking(three), "@b+1 @c+2 iota:10");
  CHECK(line_of(plan) == "@b+1 @c+2 iota:10 7 items 7");
  CHECK(hex_of(plan.params[0]) == "0c10000000000000");
  CHECK_FALSE(plan.buffers[0].read_only);
  CHECK(bytes_for(three, "null n=1") == "0000000000000000");
  check_refused(three, "@c+11 null iota:10", {"only 10 elements"});
  check_refused(three, "@b @a n=1", {"'@b'", "no buffer"});
  check_refused(three, "--buffer a=f32:1,", {"parameter's name"});
  check_refused(three, "--buffer x=f32:1, --buffer x=f32:2,", {"twice"});
}

TEST_CASE("a file's data is found beside it, and converted with a note") {
  const Scratch scratch;
  scratch.write("x.npy", job::npy_bytes(job::Array::zeros(Scalar::f64, {5})));
  const job::LaunchSpec by_file{.arguments = {{.value = "x.npy"}}, .folder = scratch.path()};
  const PlannedLaunch plan = plan_of(kernel_taking("f32* x, i32 n"), {}, by_file);
  CHECK(line_of(plan) == "x.npy 5 items 5");
  check_contains(notes_of(plan), {"f64", "converted to f32"});
}

TEST_CASE("globals") {
  PlannedLaunch plan = plan_for(kernel_taking("f32* x"), "zeros:4");
  const GlobalInfo step{.name = "step", .type = {.kind = TypeKind::scalar, .scalar = Scalar::i32}, .size = 4};
  const GlobalInfo taps{.name = "taps", .type = {TypeKind::aggregate, "short[3]", Scalar::i16, 2}, .size = 6};
  const GlobalInfo table{.name = "table", .type = {TypeKind::pointer, "float*", Scalar::f32, 4}, .size = 8};
  CHECK(hex_of(job::bind_global(step, "9", plan, plan.buffers)) == "09000000");
  CHECK(hex_of(job::bind_global({.name = "bare", .size = 4}, "9", plan, plan.buffers)) == "09000000");
  CHECK(hex_of(job::bind_global(taps, "iota:3", plan, plan.buffers)) == "000001000200");
  CHECK(hex_of(job::bind_global(taps, "7,8", plan, plan.buffers)) == "070008000000");
  check_contains(notes_of(plan), {"2 of its 3 elements"});
  CHECK(hex_of(job::bind_global(table, "@x+1", plan, plan.buffers)) == "0410000000000000");
  CHECK(hex_of(job::bind_global(table, "ones:2", plan, plan.buffers)) == "0020000000000000");
  check_error(ErrorCode::bad_argument, {"taps", "room for 3"},
              [&] { (void)job::bind_global(taps, "iota:4", plan, plan.buffers); });
}

}  // namespace
}  // namespace cukload::test
