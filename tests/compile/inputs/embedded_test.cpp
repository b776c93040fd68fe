// What a program's embedded bytes hold, and what the library makes of them.

#include "compile/inputs/embedded.hpp"

#include <cukload/arguments.hpp>
#include <cukload/detail/embedded.hpp>

#include "harness/command/outcome.hpp"
#include "harness/toolkit.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

std::string packed(const fs::path& file, const CompileOptions& options = {}) {
  const detail::IncludeSearch search{.include_dirs = options.include_dirs, .defines = options.defines};
  return detail::pack_source(detail::scan_includes(Source::file(file), search), options);
}

/// The kernel's launch bound shows which text and macros it was compiled from.
constexpr std::string_view bounded = "__global__ void __launch_bounds__(BOUND) k() {}\n";

int bound_of(const Source& source, const CompileOptions& options = {}) {
  return compile(source, options).kernel("k").max_threads;
}

TEST_CASE("an embedded source finds each header as it did on disk, after the files are gone") {
  std::string bytes;
  {
    const Scratch project;
    project.write("src/a.h", "#pragma once\nconstexpr int near = 1;\n#include \"../lib/deep/b.h\"\n");
    project.write("lib/a.h", "constexpr int far = 2;\n");
    project.write("lib/deep/b.h", "#pragma once\n#include \"a.h\"\n#include \"../../src/a.h\"\n");
    project.write("lib/deep/a.h", "constexpr int deep = 4;\n");
    project.write("lib/named.h", "constexpr int named = 8;\n");
    project.write("lib/probed.h", "");
    const auto file = project.write("src/k.cu", R"(#include "a.h"
#include <a.h>
#include <cstdint>
#include <cuda_fp16.h>
#include HEADER
#if __has_include("probed.h") && !__has_include("absent.h")
#define BOUND (near + far + deep + named + 16)
#endif
)" + std::string(bounded));
    bytes = packed(file, {.defines = {"HEADER=<named.h>"}, .include_dirs = {project / "lib"}});
    CHECK_FALSE(detail::contains(bytes, project.path().string()));
  }
  const Source source = detail::embedded_source(bytes);
  CHECK_EQ(source.name(), "k.cu");
  const Image image = compile(source);
  CHECK_EQ(image.kernel("k").max_threads, 31);
  CHECK(image.origin().files.empty());
  CHECK_EQ(compile(source).origin().cache, CacheUse::hit);
  CHECK_EQ(Compiler().compile_async(source, {.gpu = "sm_80"}).get().kernel("k").max_threads, 31);
  CHECK_EQ(bound_of(source, {.compiler = CompilerChoice::automatic}), 31);
}

TEST_CASE("files at run time add to the embedded headers, and never replace them") {
  const Scratch project;
  project.write("own.h", "#define OWN 1\n");
  const std::string code =
      "#include \"own.h\"\n#if __has_include(\"more.h\")\n#include \"more.h\"\n#else\n"
      "#define MORE 0\n#endif\n#define BOUND (OWN + MORE)\n";
  const Source source = detail::embedded_source(packed(project.write("k.cu", code + std::string(bounded))));
  project.write("own.h", "#define OWN 2\n");
  project.write("more.h", "#define MORE 10\n");

  const fs::path before = fs::current_path();
  fs::current_path(project.path());
  CHECK_EQ(bound_of(source), 1);
  fs::current_path(before);

  const Image image = compile(source, {.include_dirs = {project.path()}});
  CHECK_EQ(image.kernel("k").max_threads, 11);
  CHECK(image.origin().files == std::vector{project / "more.h"});
  CHECK_EQ(bound_of(source, {.flags = {"-I" + project.path().string()}}), 11);
  check_error(ErrorCode::bad_option, {"k.cu with its embedded headers", "@flags.txt"},
              [&] { static_cast<void>(compile(source, {.flags = {"@flags.txt"}})); });
}

TEST_CASE("embedded options hold unless they are overridden, and the cache tells them apart") {
  const Scratch project;
  project.write("bound.h", "#define BOUND (A + B)\n");
  const auto file = project.write("k.cu", "#include \"bound.h\"\n" + std::string(bounded) +
                                              "template <auto N> requires(N > 0) __global__ void t() {}\n");
  const auto embed = [&](const std::string& define) {
    return detail::embedded_source(
        packed(file, {.instantiate = {"t<1>"}, .defines = {define, "B=100"}, .standard = "c++20"}));
  };
  const Source source = embed("A=1");
  CHECK_EQ(bound_of(source), 101);
  CHECK_EQ(bound_of(embed("A=2")), 102);
  project.write("bound.h", "#define BOUND (A + B + 1)\n");
  CHECK_EQ(bound_of(embed("A=2")), 103);

  const Image image = compile(source, {.instantiate = {"t<2>"}, .defines = {"A=5"}});
  CHECK_EQ(image.kernel("k").max_threads, 105);
  CHECK_EQ(image.kernels().size(), 3);
  CHECK(image.warnings().empty());

  // They are that source's alone, also when it is linked to another.
  const Source other = Source::text("other.cu", "#ifdef A\n#error\n#endif\n__global__ void other() {}");
  CHECK_EQ(bound_of(other, {.link = {source}}), 101);
}

TEST_CASE("any standard that is given replaces the embedded one") {
  const Scratch project;
  const auto file = project.write("k.cu", "#define BOUND (__cplusplus / 100 % 100)\n" + std::string(bounded));
  const Source source = detail::embedded_source(packed(file, {.standard = "c++20"}));
  CHECK_EQ(bound_of(source), 20);
  CHECK_EQ(bound_of(source, {.standard = "c++17"}), 17);
  CHECK_EQ(bound_of(detail::embedded_source(packed(file))), 17);
}

TEST_CASE("an embedded image keeps the names and types that its cubin lacks") {
  const Source source = Source::text("/somewhere/gain.cu", R"(__device__ float level;
extern "C" __global__ void gain(float* out, int count) { out[count] = level; }
template <class T> __global__ void fill(T* out) {})");
  const Image built = compile(source, {.targets = skip_without_nvfatbin() ? Words{"sm_90"} : Words{"sm_80", "sm_90"}});
  const Image image = detail::embedded_image(detail::pack_image(built));
  CHECK_EQ(image.name(), "gain.cu");
  CHECK(std::ranges::equal(image.data(), built.data()));
  const Image member = image.select("sm_90");
  CHECK_EQ(member.kernel("gain").signature(), "gain(float* out, int count)");
  CHECK(member.kernel("gain").params == built.kernel("gain").params);
  CHECK_EQ(member.global("level").type.name, "float");
  check_error(ErrorCode::bad_argument, {"count"},
              [&] { check_arguments(member.kernel("gain"), ArgumentList().add(nullptr).add(2.5)); });
  check_error(ErrorCode::not_found, {"fill", "template"}, [&] { static_cast<void>(member.kernel("fill<int>")); });
}

std::string number(char value) { return value + std::string(7, '\0'); }
std::string text(const std::string& content) { return number(static_cast<char>(content.size())) + content; }

TEST_CASE("the first formats stay readable, and damage to them is refused") {
  const std::string code = "#include \"h\"\n" + std::string(bounded);
  const auto source_with = [&](char header) {
    return "cukload source 1\n" + number(2) + text("k.cu") + text(code) + number(1) + text("h") + '\0' +
           number(header) + text("/embedded/h") + text("#define BOUND A\n") + number(0) + number(1) + text("A=7") +
           number(0) + text("c++17") + "\0\0\0\0\0\0\0"s;
  };
  const std::string source = source_with(1);
  CHECK_EQ(bound_of(detail::embedded_source(source)), 7);

  const std::string ptx = ".version 8.0\n.target sm_75\n.address_size 64\n.entry k(.param .u64 p) { ret; }\n";
  const std::string image = "cukload image 1\n" + text("k.cu") + text(ptx) + number(1) + text("k") +
                            text("compute_75") + number(1) + text("out") + '\3' + text("const float*") + '\14' +
                            number(4) + '\1' + number(0);
  const Type pointer{
      .kind = TypeKind::pointer, .name = "const float*", .scalar = Scalar::f32, .element_size = 4, .read_only = true};
  CHECK(detail::embedded_image(image).kernel("k").params.at(0) == Parameter{.name = "out", .type = pointer, .size = 8});

  const auto refuses = [](auto read, const std::string& bytes) {
    check_error(ErrorCode::bad_image, {"rebuild the program"}, [&] { static_cast<void>(read(bytes)); });
  };
  for (std::size_t size = 0; size < source.size(); ++size) refuses(detail::embedded_source, source.substr(0, size));
  for (std::size_t size = 0; size < image.size(); ++size) refuses(detail::embedded_image, image.substr(0, size));
  refuses(detail::embedded_source, source_with(2));
  refuses(detail::embedded_source, image);
  refuses(detail::embedded_source, std::string(source).replace(source.find('1'), 1, "2"));
}

TEST_CASE("the command refuses what can't be embedded, and writes nothing") {
  const Scratch project;
  const std::string out = project / "k.inc";
  const auto embed = [&](const std::string& kind, const Words& words) {
    return run_cukload(joined({"compile", "--format", "embedded-" + kind, "-o", out}, words));
  };
  const std::string next = project.write("next.cu", "#include_next <x.h>\n");
  const std::string wrong = project.write("wrong.cu", "__global__ void k() { LATER; }\n");
  embed("source", {next}).expect(1, {"as source", "next.cu:1 has #include_next", "as an image"});
  embed("source", {wrong, "--arch", "sm_90"}).expect(1, {"wrong.cu", "LATER"});
  embed("source", {"today.ptx"}).expect(2, {"today.ptx is ptx, not source"});
  embed("source", {"caller.cu", "callee.cu"}).expect(2, {"callee.cu linked to it"});
  embed("image", {"names.cu"}).expect(2, {"names.cu", "--arch"});
  embed("image", {"names.cu", "--arch", "sm_90", "-dc"}).expect(2, {"-dc can't be embedded"});
  CHECK_FALSE(fs::exists(out));

  embed("source", {wrong}).expect(0, {"k.inc: embedded-source, "});
  embed("image", {"today.ptx"}).expect(0, {"k.inc: embedded-image for compute_"});
}

}  // namespace
}  // namespace cukload::test
