// What a kernel cache compiles, shares, keeps and drops.

#include "runtime/fixture.hpp"
#include "support/os/file.hpp"

#include <cstdint>
#include <filesystem>
#include <future>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::test {
namespace {

constexpr std::string_view bounded_kernels = R"(#include "base.h"
#ifndef EXTRA
#define EXTRA 0
#endif
__device__ int counter;
template <int N> __global__ void __launch_bounds__(BASE + EXTRA + N) k() {}
__global__ void first() {}
__global__ void second() {}
)";

struct WithCache : WithStandIn {
  WithCache() { set_base(100); }

  void set_base(int base) const { files.write("base.h", "#define BASE " + std::to_string(base) + '\n'); }

  /// Each kernel's launch bound shows what it was compiled from.
  [[nodiscard]] int bound(int number) const { return cache.get(source, instance("k", number)).info().max_threads; }

  Scratch files;
  Device gpu{0, Compiler({.cache_dir = files / "cache", .workers = 2})};
  KernelCache cache{gpu, {}, {.max_modules = 3}};
  Source source = Source::file(files.write("k.cu", bounded_kernels));
};

TEST_CASE_FIXTURE(WithCache, "a kernel that is waited for goes before those that were queued earlier") {
  constexpr int queued = 200;
  for (int number = 1; number <= queued; ++number) cache.prefetch(source, instance("k", number));
  CHECK_EQ(bound(queued), 100 + queued);
  CHECK_GT(cache.stats().pending, 0);
}

TEST_CASE_FIXTURE(WithCache, "an instance may be named with its parameters") {
  CHECK_EQ(cache.get(source, "k<7>() ").native(), cache.get(source, "k<7>").native());
}

TEST_CASE_FIXTURE(WithCache, "asking again gives the same kernel, with no driver call") {
  const Kernel kernel = cache.get(source, "k<1>");
  CHECK_EQ(kernel.info().max_threads, 101);
  CHECK(kernel.costs().has(Phase::freeze));
  stand_in::clear();
  CHECK_EQ(cache.get(source, "k<1>").native(), kernel.native());
  CHECK_EQ(cache.get({.source = Source::text(source.name(), source.code()), .name = "k<1>"}).native(), kernel.native());
  CHECK(stand_in::record().calls.empty());
  CHECK_EQ(cache.stats().hits, 2);
  CHECK_EQ(cache.stats().misses, 1);
}

TEST_CASE_FIXTURE(WithCache, "plain kernels of one source share a module, and other options don't") {
  const Module module = cache.get(source, "first").module();
  CHECK_EQ(cache.get(source, "second").module().native(), module.native());
  module.set("counter", 5);
  CHECK_EQ(cache.get(source, "second").module().get<int>("counter"), 5);
  CHECK_EQ(cache.stats().compiles, 1);

  CHECK_EQ(cache.get({.source = source, .name = "k<1>", .defines = {"EXTRA=10"}}).info().max_threads, 111);
  CHECK_EQ(cache.get({.source = source, .name = "k<1>", .flags = {"-DEXTRA=20"}}).info().max_threads, 121);
  CHECK_EQ(cache.get({.source = source, .name = "k<1>", .headers = {{"base.h", "#define BASE 7"}}}).info().max_threads,
           8);
  CHECK_EQ(cache.get({.source = source, .name = "k<1>", .headers = {{"other.h", "#define BASE 7"}}}).info().max_threads,
           101);
}

TEST_CASE_FIXTURE(WithCache, "threads that ask for one kernel share one compile") {
  std::vector<std::future<CUfunc_st*>> threads(8);
  for (auto& thread : threads)
    thread = std::async(std::launch::async, [&] { return cache.get(source, "k<1>").native(); });
  for (auto& thread : threads) CHECK_EQ(thread.get(), cache.get(source, "k<1>").native());
  CHECK_EQ(cache.stats().misses, 1);
  CHECK_EQ(count_calls("cuModuleLoadDataEx"), 1);
}

TEST_CASE_FIXTURE(WithCache, "files are read once, until a reload") {
  const Kernel before = cache.get(source, "k<1>");
  CHECK_EQ(cache.file(files / "k.cu").code(), source.code());
  set_base(200);
  files.write("k.cu", "// edited\n");
  CHECK_EQ(bound(2), 102);
  CHECK_EQ(cache.file(files / "k.cu").code(), source.code());

  cache.reload();
  CHECK_EQ(bound(1), 201);
  CHECK_EQ(cache.file(files / "k.cu").code(), "// edited\n");
  before.launch(one_thread);
  CHECK_EQ(last_launch().function, before.native());
}

TEST_CASE_FIXTURE(WithCache, "the least recently used module goes, unless the application holds it") {
  const Kernel held = cache.get(source, "k<0>");
  for (const int number : {1, 2, 1, 3}) CHECK_EQ(bound(number), 100 + number);
  CHECK_EQ(cache.stats().modules, 3);
  CHECK_EQ(cache.stats().evictions, 1);
  gpu.synchronize();
  CHECK_EQ(stand_in::live().modules, 3);

  const std::uint64_t misses = cache.stats().misses;
  CHECK_EQ(cache.get(source, "k<0>").native(), held.native());
  CHECK_EQ(bound(1), 101);
  CHECK_EQ(cache.stats().misses, misses);
  CHECK_EQ(bound(2), 102);
  CHECK_EQ(cache.stats().misses, misses + 1);
}

TEST_CASE_FIXTURE(WithCache, "a request can be queued, and asked for without waiting") {
  cache.prefetch(source, "k<1>");
  cache.prefetch(source, "k<wrong>");
  (void)cache.try_get(source, "k<2>");
  while (cache.stats().pending > 0) std::this_thread::yield();
  const std::optional<Kernel> kernel = cache.try_get(source, "k<2>");
  CHECK_EQ(kernel ? kernel->info().max_threads : 0, 102);
  check_error(ErrorCode::not_found, {"wrong"}, [&] { (void)cache.try_get(source, "k<wrong>"); });
  CHECK_EQ(bound(1), 101);
  CHECK_EQ(cache.stats().misses, 3);

  // The cache is destroyed with these still queued.
  for (int number = 10; number < 20; ++number) cache.prefetch(source, instance("k", number));
}

TEST_CASE_FIXTURE(WithCache, "an error in the source is remembered, and one that may pass isn't") {
  const Source wrong = Source::text("wrong.cu", "__global__ void k() { missing(); }");
  for (int round = 0; round < 2; ++round)
    check_error(ErrorCode::compile_failed, {"missing"}, [&] { (void)cache.get(wrong, "k"); });
  CHECK_EQ(cache.stats().failures, 1);
  check_error(ErrorCode::not_found, {"did you mean 'first'"}, [&] { (void)cache.get(source, "frist"); });

  stand_in::fail_next("cuModuleLoadDataEx", CUDA_ERROR_UNKNOWN);
  CHECK_THROWS_AS((void)bound(1), DriverError);
  CHECK_EQ(bound(1), 101);
}

TEST_CASE_FIXTURE(WithCache, "a batch loads the good requests, and throws the first error") {
  check_error(ErrorCode::not_found, {"wrong"}, [&] { (void)cache.get_all({{source, "k<wrong>"}, {source, "k<1>"}}); });
  const std::vector<Kernel> all = cache.get_all({{source, "k<2>"}, {source, "k<1>"}, {source, "k<2>"}});
  CHECK_EQ(all.at(0).native(), all.at(2).native());
  CHECK_EQ(all.at(1).info().max_threads, 101);
  CHECK_EQ(cache.stats().misses, 3);
}

TEST_CASE_FIXTURE(WithCache, "a later run loads what an earlier one asked for") {
  const KernelRequest generated{.source = Source::text("made.cu", bounded_kernels),
                                .name = "k<2>",
                                .defines = {"EXTRA=10"},
                                .headers = {{"base.h", "#define BASE 7"}}};
  CHECK_EQ(bound(1), 101);
  CHECK_EQ(cache.get(generated).info().max_threads, 19);
  CHECK_EQ(cache.get(Source::file(files.write("gone.cu", "__global__ void k() {}")), "k").info().name, "k");
  cache.save_requests(files / "list");
  std::filesystem::remove(files / "gone.cu");
  files.write("k.cu", "#define EXTRA 20\n" + std::string(bounded_kernels));

  const KernelCache later(gpu);
  const std::vector<std::string> errors = later.preload(files / "list");
  REQUIRE_EQ(errors.size(), 1);
  check_contains(errors.front(), {"gone.cu"});
  CHECK_EQ(later.get(Source::file(files / "k.cu"), "k<1>").info().max_threads, 121);
  CHECK_EQ(later.get(generated).info().max_threads, 19);
  CHECK_EQ(later.stats().hits, 2);

  const std::string list = detail::read_file(files / "list");
  check_error(ErrorCode::bad_option, {"damaged"},
              [&] { later.preload(files.write("cut", list.substr(0, list.size() - 1))); });
  check_error(ErrorCode::bad_option, {"newer"}, [&] { later.preload(files.write("new", "cukload requests 2\n")); });
  check_error(ErrorCode::bad_option, {"not a list"}, [&] { later.preload(files / "k.cu"); });
}

TEST_CASE_FIXTURE(WithCache, "load_all resolves every kernel, or loads nothing") {
  const std::vector<Module> modules = gpu.load_all({{source}, {kernels()}, {source, {.instantiate = {"k<1>"}}}});
  stand_in::clear();
  CHECK_EQ(modules.at(2).kernel("k<1>").info().max_threads, 101);
  CHECK_EQ(modules.at(1).kernel("idle").costs().ms(Phase::freeze), modules.at(0).costs().ms(Phase::freeze));
  CHECK(stand_in::record().calls.empty());
  CHECK_THROWS_AS((void)gpu.load_all({{source}, {Source::text("wrong.cu", "wrong")}}), CompileError);
  CHECK_EQ(count_calls("cuModuleLoadDataEx"), 0);
}

}  // namespace

}  // namespace cukload::test
