#include "harness/command/outcome.hpp"
#include "harness/toolkit.hpp"
#include "image/binary/files.hpp"
#include "runtime/fixture.hpp"

namespace cukload::test {
namespace {

TEST_CASE_FIXTURE(WithStandIn, "only the module that is asked for is loaded, and once") {
  const Device gpu;
  const auto out = gpu.allocate<int>(1);
  for (const std::string name : holders_of_both) {
    CAPTURE(name);
    stand_in::clear();
    const Module module = gpu.load(host_binary(name));
    CHECK_EQ(count_calls("cuModuleLoadDataEx"), 0);
    module.kernel("first").launch(one_thread, out);
    module.set("first_step", 5);
    CHECK_EQ(module.holding("twin@0").get<int>("first_step"), 5);
    CHECK_EQ(count_calls("cuModuleLoadDataEx"), 1);
    module.kernel("second").launch(one_thread, out);
    CHECK_EQ(last_launch().symbol, "_Z6secondPi");
    CHECK_EQ(count_calls("cuModuleLoadDataEx"), 2);
    CHECK_NE(module.holding("first").native(), module.holding("second").native());
    CHECK(module.costs().has(Phase::module_load));
    CHECK(module.warm_up().has(WarmUpStep::code));
    check_error(ErrorCode::ambiguous, {"2 modules", "holding(kernel).image()"}, [&] { (void)module.image(); });
    check_error(ErrorCode::ambiguous, {"shared_name", "choose one of"}, [&] { (void)module.global("shared_name"); });
  }
}

TEST_CASE_FIXTURE(WithStandIn, "a binary of one module is that module") {
  if (skip_without_own_nvcc()) return;
  CHECK_EQ(Device().load(host_binary("first.o")).image().targets().at(0), "sm_90a");
  CHECK_EQ(Device().load(host_binary("second_to_be_linked.o")).image().kernel("second").arch, "sm_90");
  stand_in::set_arch(1, 75);
  check_error(ErrorCode::wrong_target, {"first.o", "sm_75"}, [] { (void)Device(1).load(host_binary("first.o")); });
}

TEST_CASE_FIXTURE(WithStandIn, "a file's only module may be named by its number") {
  const Module module = Device().load(host_binary("first.o"));
  CHECK_EQ(module.kernel("twin@0").native(), module.kernel("twin").native());
  CHECK_EQ(module.holding("first@0").native(), module.native());
  module.set("first_step@0", 5);
  CHECK_EQ(module.get<int>("first_step"), 5);
  CHECK_EQ(count_calls("cuModuleLoadDataEx"), 1);
  check_error(ErrorCode::not_found, {"module 1 of"}, [&] { (void)module.kernel("twin@1"); });
}

TEST_CASE_FIXTURE(WithStandIn, "relocatable code beside finished code is linked") {
  if (skip_without_own_nvcc()) return;
  const Module module = Device().load(host_binary("libmixed.a"));
  CHECK_EQ(module.kernel("first").info().arch, "sm_90a");
  CHECK_EQ(module.kernel("second").info().arch, "sm_90");
}

TEST_CASE("run finds a kernel in a host binary") {
  if (skip_without_own_nvcc()) return;
  const auto run = [](std::string_view file, const Words& more) {
    return run_cukload(joined({"run", host_binary(file), "--dry-run", "zeros:1"}, more));
  };
  for (const char* file : holders_of_both) {
    run(file, {"-k", "first"}).expect(0, {"first(int*"});
    run(file, {"-k", "twin@1"}).expect(0, {"twin(int*"});
    run(file, {}).expect(2, {"4 kernels", "-k first", "twin@1"});
  }
  run("libmixed.a", {"-k", "second"}).expect(0, {"linked"});
  run("first.o", {"-k", "frist"}).expect(2, {"did you mean 'first'"});
}

}  // namespace
}  // namespace cukload::test
