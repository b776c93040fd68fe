#include "harness/check.hpp"
#include "job/plan/arguments/expand.hpp"
#include "job/plan/kernels.hpp"
#include "job/plan/launch_shape.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

constexpr std::string_view norm = "f32* out, const f32* in, i32 N, i32 C";
constexpr std::string_view copy_params = "const f32* a, f32* b, i32 n";

std::string line_for(std::string_view params, std::string_view typed, std::string_view by_file = "") {
  return line_of(plan_for(kernel_taking(params), typed, by_file));
}

TEST_CASE("expressions become numbers wherever one stands, and all else stays") {
  job::NameTable names;
  for (const char* definition : {"M=2", "K=3", "N=5", "nx=7", "max_len=9"}) job::define(names, definition);
  const job::ValueTarget pointer{.name = "p", .type = {.kind = TypeKind::pointer}, .size = 8};
  const std::map<std::string, std::string> cases{{"zeros:N*K", "zeros:15"},
                                                 {"rand:MxK", "rand:2x3"},
                                                 {"rand:(M*K)xN", "rand:6x5"},
                                                 {"rand:nxxmax_lenx0x10", "rand:7x9x0x10"},
                                                 {"ones:1Kxmax(M,K)x(N)", "ones:1Kx3x5"},
                                                 {"f32:full:N:1/M", "f32:full:5:0.5"},
                                                 {"i32:rand:N:-M..N-1", "i32:rand:5:-2..4"},
                                                 {"zeros:M>K?M:K", "zeros:3"},
                                                 {"N,cdiv(N,2),1e3", "5,3,1e3"},
                                                 {"@x+N*2", "@x+10"},
                                                 {"tma:@x:MxK:128B", "tma:@x:2x3:128B"}};
  for (const auto& entry : cases) CHECK(job::expanded(pointer, entry.first, names) == entry.second);
  for (const char* text : {"a-b.npy", "N.npy", "N/2.bin", "null", "@N", "tex:@x", "notes.txt", "randm:N"}) {
    CHECK(job::expanded(pointer, text, names) == text);
  }
  const job::ValueTarget fields{.name = "s", .type = {.kind = TypeKind::aggregate}, .size = 24};
  CHECK(job::expanded(fields, "i64:N/2,f32:N/2,@x+M", names) == "i64:2,f32:2.5,@x+2");
  for (const char* text : {"relu", "Mode::relu", "hex:0a"}) CHECK(job::expanded(fields, text, names) == text);
}

TEST_CASE("expressions may come in any order, and shape the launch") {
  CHECK(line_for(norm,
                 "out=zeros:N*C in=rand:NxC C=N*8 N=4 --grid cdiv(N*C,block.x),2 --block C --shared C*sizeof(f32)") ==
        "zeros:128 rand:4x32 4 32 grid 4,2 block 32 shared 128");
  CHECK(line_for("int8, int4", "f32:zeros:arg1*2 8 --grid 1 --block arg1") == "f32:zeros:16 8 grid 1 block 8");
}

TEST_CASE("a typed size carries through the file's expressions, with nothing to note") {
  const std::string_view by_file = "out=zeros:N*C in=rand:NxC N=8 C=64 --grid N --block C --shared 4*C";
  const PlannedLaunch plan = plan_for(kernel_taking(norm), "N=100", by_file);
  CHECK(line_of(plan) == "zeros:6400 rand:100x64 100 64 grid 100 block 64 shared 256");
  CHECK(notes_of(plan).empty());
  CHECK(line_for(norm, "in=ones:3x32", by_file) == "zeros:96 ones:3x32 3 32 grid 3 block 32 shared 128");
  CHECK(line_for(copy_params, "a=ones:2*n", "b=zeros:n n=8 --grid 1 --block n") == "ones:16 zeros:8 8 grid 1 block 8");
  CHECK(detail::contains(
      notes_of(plan_for(kernel_taking(copy_params), "--block 32", "n=1K --grid cdiv(n,256) --block 256")),
      "written for another block"));
}

TEST_CASE("expressions may use what is assumed") {
  CHECK(line_for(copy_params, "a=ones:1000 b=zeros:cdiv(n,256) --grid cdiv(n,block.x)") ==
        "ones:1000 zeros:4 1000 grid 4 block 256");
  CHECK(line_for(copy_params, "a=ones:n --block 64") == "ones:1048576 zeros:1048576 1048576 items 1048576 block 64");
}

TEST_CASE("typed macros override the file's, and the plan keeps every name") {
  job::LaunchSpec typed;
  job::LaunchSpec by_file{.arguments = {{.name = "n", .value = "TILE*DEPTH"}}, .block = "TILE"};
  job::define(typed.names, "TILE=64");
  for (const char* definition : {"TILE=32", "DEPTH=2"}) job::define(by_file.names, definition);
  PlannedLaunch plan = plan_of(kernel_taking(copy_params), typed, by_file);
  CHECK(job::evaluate_integer("n+arg2+block.x+DEPTH", plan.names) == 322);
  const GlobalInfo global{.name = "g", .type = {.kind = TypeKind::scalar, .scalar = Scalar::i32}, .size = 4};
  CHECK(job::bind_global(global, "n-1", plan, plan.buffers).text == "127");
}

TEST_CASE("a wrong expression names its parameter and points at the spot") {
  check_refused(norm, "N=C C=N+1", {"depends on itself"});
  check_refused(norm, "--block block.x", {"depends on itself"});
  check_refused(norm, "out=zeros:NxD", {"out", "'D'", "\n  zeros:NxD\n          ^"});
  check_refused(norm, "N=0 --grid 4/N", {"--grid", "divided by zero"});
  check_refused(norm, "N=1M C=N*N", {"C", "from 'N*N'"});
}

TEST_CASE("a required block is the default beside a grid, and expressions see it") {
  KernelInfo kernel = kernel_taking(copy_params);
  kernel.required_block = Dim3(128);
  for (const char* typed : {"n=1024 --grid 8", "n=1024 --grid n/block.x"}) {
    CHECK(line_of(plan_for(kernel, typed)) == "rand:1024 zeros:1024 1024 grid 8 block 128");
  }
}

}  // namespace
}  // namespace cukload::test
