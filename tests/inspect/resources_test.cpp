// The resources that occupancy and advice go by, as images tell them.

#include "compile/project.hpp"
#include "compile/spill_log.hpp"
#include "image/formats/readers.hpp"
#include "image/names/demangle_cache.hpp"
#include "support/access.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

Image build_resources(const CachedProject& project) {
  return project.compiler().compile(project_file("tests/inspect/resources.cu"), project.options);
}

TEST_CASE("spills are those that ptxas reports, from the cache too, and bring no warning") {
  for (const char* target : {"sm_75", "sm_90"}) {
    CachedProject project;
    project.options.targets = {target};
    CHECK(build_resources(project).warnings().empty());
    const Image image = build_resources(project);
    CHECK_EQ(to_string(image.origin().cache), "hit");
    CHECK_GT(image.kernel("spilling").spills.value_or(Spills{}).store_bytes, 0);
    CHECK_GT(image.kernel("spilling_callee").spills.value_or(Spills{}).load_bytes, 0);
    CHECK_EQ(image.kernel("local_array").local_bytes, 256);
    CHECK((image.kernel("local_array").spills == Spills{}));
    CHECK_EQ(image.kernel("tiled").barriers, 6);
    CHECK_EQ(image.kernel("empty").barriers, 0);
    CHECK_GT(image.kernel("tiled").constant_bytes, image.kernel("empty").constant_bytes);

    project.options.flags = {"--ptxas-options=-v"};
    const Image verbose = build_resources(project);
    const std::string& cubin = detail::Access::state(verbose)->bytes;
    const auto reported = detail::read_spill_log(detail::join(verbose.warnings(), "\n"), cubin);
    CHECK_EQ(reported.size(), image.kernels().size());
    for (const detail::KernelSpills& kernel : reported) {
      CAPTURE(kernel.symbol);
      CHECK((image.kernel(kernel.symbol).spills == Spills{kernel.store_bytes, kernel.load_bytes}));
    }
  }
}

TEST_CASE("a function's spills in the log go to the kernel that holds a copy of it") {
  constexpr std::string_view log = R"(ptxas info    : Compiling entry function 'a' for 'sm_90'
ptxas info    : Function properties for a
ptxas         .     256 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Compiling entry function 'b' for 'sm_90'
ptxas info    : Function properties for b
    184 bytes stack frame, 8 bytes spill stores, 0 bytes spill loads
ptxas info    : Function properties for f
    0 bytes stack frame, 304 bytes spill stores, 348 bytes spill loads)";
  const auto copied = detail::read_spill_log(log, "$b$f");
  REQUIRE_EQ(copied.size(), 2);
  CHECK_EQ(copied[0].store_bytes, 0);
  CHECK_EQ(copied[1].store_bytes, 312);
  CHECK_EQ(copied[1].load_bytes, 348);
  // Either kernel may call `f`, so `a` can't be said to have none.
  const auto apart = detail::read_spill_log(log, "");
  REQUIRE_EQ(apart.size(), 1);
  CHECK_EQ(apart[0].symbol, "b");
}

TEST_CASE("PTX tells bounds and barriers") {
  const auto kernels = detail::read_ptx("k.ptx", R"(.version 8.0 .target sm_90
    .func wait() { barrier.cta.sync.aligned 3, 64; ret; }
    .entry caller() .maxntid 128 .minnctapersm 3 .maxclusterrank 4 { bar.sync 0; call wait; ret; }
    .entry reducer() { bar.red.popc.u32 %r1, 1, %p1; bar.warp.sync 15; barrier.cluster.arrive; ret; }
    .entry chooser() { bar.sync %r1; ret; })")
                           .kernels;
  REQUIRE_EQ(kernels.size(), 3);
  CHECK_EQ(kernels[0].min_blocks, 3);
  CHECK_EQ(kernels[0].max_cluster_blocks, 4);
  CHECK_EQ(kernels[0].barriers, 4);
  CHECK_EQ(kernels[1].barriers, 2);
  CHECK_EQ(kernels[2].barriers, 16);
  CHECK_FALSE(kernels[0].spills.has_value());
}

TEST_CASE("a cubin tells the largest cluster") {
  CachedProject project;
  project.options.targets = {"sm_90"};
  project.files.write("k.cu", "__global__ void __launch_bounds__(128, 2, 4) k() {}");
  CHECK_EQ(project.build().kernel("k").max_cluster_blocks, 4);
}

TEST_CASE("a remembered symbol is used only for the same layout") {
  detail::DemangleCache cache;
  const auto signature = [&](std::size_t size) {
    KernelInfo kernel{.symbol = "_Z1kPf", .params = {{.size = size}}};
    cache.apply(kernel);
    CHECK_EQ(kernel.params.at(0).size, size);
    return kernel.signature();
  };
  CHECK_EQ(signature(8), "k(float*)");
  CHECK_EQ(signature(8), "k(float*)");
  CHECK_NE(signature(4), "k(float*)");
}

}  // namespace
}  // namespace cukload::test
