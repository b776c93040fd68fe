// Each case lists, on its second line, the instances that nvcc makes of it.

#include <cukload/compile.hpp>

#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "support/text.hpp"

#include <fstream>
#include <set>

namespace cukload::test {
namespace {

void check_instances(const std::string& name, const std::string& standard = "c++17") {
  const std::filesystem::path path = project_file("tests/source/launches/cases/" + name + ".cu");
  std::ifstream file(path);
  std::string listed;
  std::getline(std::getline(file, listed), listed);
  listed.erase(0, listed.find(':') + 1);

  const Image image = Compiler({.cache = false}).compile(Source::file(path), {.standard = standard});
  std::set<const KernelInfo*> found;
  for (const std::string_view instance : detail::split(listed, ';'))
    found.insert(&image.kernel(detail::trim(instance)));
  CHECK(found.size() == image.kernels().size());
  for (const std::string& warning : image.warnings()) FAIL_CHECK(warning);
}

}  // namespace

TEST_CASE("local constants and typedefs decide instances") { check_instances("constants"); }
TEST_CASE("template arguments are deduced from host expressions") { check_instances("deduction"); }
TEST_CASE("pointers are followed out of host containers") { check_instances("containers"); }
TEST_CASE("host templates launch only as they are instantiated") { check_instances("host_templates"); }
TEST_CASE("taking a kernel's address instantiates it") { check_instances("addresses"); }
TEST_CASE("methods of classes and class templates launch") { check_instances("classes"); }
TEST_CASE("generic lambdas launch for each call") { check_instances("lambdas"); }
TEST_CASE("lambdas nest, and take template parameters") { check_instances("template_lambdas", "c++20"); }
TEST_CASE("packs reach a launch") { check_instances("packs"); }
TEST_CASE("names are looked up in their own namespaces") { check_instances("namespaces"); }
TEST_CASE("overloaded, variadic and tagged kernels are told apart") { check_instances("kernel_kinds"); }

TEST_CASE("skeletons are valid under the oldest and newest standards") {
  check_instances("deduction", "c++11");
  check_instances("kernel_kinds", "c++11");
  check_instances("classes", "c++20");
  check_instances("lambdas", "c++20");
}

}  // namespace cukload::test
