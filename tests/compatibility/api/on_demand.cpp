// What version 0.2.0 added.

#include <cukload/cukload.hpp>

#include "program.hpp"

#include <unistd.h>

#include <typeinfo>

namespace cukload::test {

static_assert(static_cast<int>(Dialect::automatic) == 0 && static_cast<int>(Dialect::nvcc) == 1 &&
              static_cast<int>(Dialect::nvrtc) == 2);
static_assert(Phase::freeze > Phase::first_launch && AdviceKind::performance_loss > AdviceKind::partial_warp);

void call_on_demand() {
  const Device gpu(0, Compiler({.system_include_dirs = {}}));
  const Source source = Source::text("k.cu", "template <class T, int N> __global__ void k(Number* x) {}");
  const Header header{.name = "number.h", .text = "using Number = float;"};
  const std::string name = instance("k", type<float>, 4);
  expect(name == instance("k", typeid(float), "4") && TemplateArgument(4).text() == "4");

  const CompileOptions options{
      .headers = {header}, .pre_includes = {"number.h"}, .dialect = Dialect::nvrtc, .without_headers = {"host.h"}};
  const Origin origin = compile(source, options).origin();
  expect(origin.dialect == Dialect::nvrtc && !origin.compiler_reason.empty());
  expect(gpu.load_all({{.input = source, .options = options}}).size() == 1);

  const KernelCache cache(gpu, options, {.max_modules = 8});
  const KernelRequest request{
      .source = source, .name = name, .defines = {}, .headers = {}, .flags = {}, .instantiate = {}};
  cache.prefetch(source, name);
  cache.prefetch(request);
  const Kernel kernel = cache.get(source, name);
  expect(kernel.native() == cache.get(request).native() && kernel.module().kernel(name).native() == kernel.native());
  expect(cache.try_get(source, name) && cache.try_get(request) && cache.get_all({request}).size() == 1);
  expect(!kernel.info().needs_cluster && !kernel.info().grid_counts_clusters);
  const KernelCacheStats stats = cache.stats();
  expect(stats.hits + stats.joins > 0 && stats.misses == 1 && stats.compiles <= 1 && stats.modules == 1);
  expect(stats.failures + stats.evictions + stats.pending == 0);

  const KernelCache filled(gpu);
  expect(filled.preload("requests.list").empty() && filled.stats().modules == 1);
  const std::filesystem::path saved =
      std::filesystem::temp_directory_path() / ("requests" + std::to_string(::getpid()));
  filled.save_requests(saved);
  expect(std::filesystem::remove(saved));
  filled.reload();
  expect(!filled.file("scale.cu").code().empty());
}

}  // namespace cukload::test
