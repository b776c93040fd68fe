#include "compile/link/parts.hpp"
#include "support/os/file.hpp"
#include "support/os/process.hpp"

namespace cukload::test {
namespace {

using detail::read_file;

detail::Toolkit without_ptxas() {
  detail::Toolkit bare = toolkit();
  // Among the wheels of CUDA 12, nvJitLink is found from the root.
  bare.nvrtc = bare.library("nvJitLink").value_or("");
  bare.root = project_file("tests/cases");
  return bare;
}

LinkPart case_ptx(const std::string& name) { return read_part(name, read_file(case_file(name))); }

TEST_CASE("lone PTX gives the very cubin that ptxas makes") {
  const LinkPart code = part("a.ptx", "__global__ void k(float* x) { printf(\"%p %f\", malloc(4), x[0] / x[1]); }",
                             ObjectFormat::ptx, "80", true);
  CHECK_EQ(link({.parts = {code}}, without_ptxas()).kernel("k").arch, "sm_90");

  const auto ptxas = toolkit().bundled_program("ptxas");
  if (!ptxas) {
    report_skip("there is no ptxas");
    return;
  }
  const Scratch folder;
  folder.write("a.ptx", code.bytes);
  REQUIRE_EQ(detail::run_process({.words = {*ptxas, "-arch=sm_90", "a.ptx"}, .folder = folder.path()}).status, 0);
  CHECK(bytes_of(link({.parts = {code}})) == read_file(folder / "elf.o"));
}

TEST_CASE("ptxas is found among the wheels of CUDA 12, and leaves PTX that it is too old for to nvJitLink") {
  const Scratch wheels;
  detail::Toolkit with = without_ptxas();
  with.root = wheels / "cuda_nvrtc";
  const std::string identity = with.identity();
  const auto assemble_with_answer = [&](const std::string& answer) {
    const auto ptxas = wheels.write("cuda_nvcc/bin/ptxas",
                                    "#!/bin/sh\necho 'ptxas input, line 1; fatal   : " + answer + "' >&2; exit 1\n");
    std::filesystem::permissions(ptxas, std::filesystem::perms::owner_all);
    return link({.parts = {case_ptx("today.ptx")}}, with);
  };
  check_error(ErrorCode::compile_failed, {"the wheel has spoken"},
              [&] { assemble_with_answer("the wheel has spoken"); });
  CHECK_NE(with.identity(), identity);
  CHECK(assemble_with_answer("Unsupported .version 8.0; current version is 7.8").format() == ImageFormat::cubin);
}

TEST_CASE("assembling takes a cap on registers") {
  const LinkPart code = part("a.ptx", R"(__global__ void k(volatile float* x) {
    float v[48];
    for (int i = 0; i < 48; ++i) v[i] = x[i];
    for (int i = 0; i < 48; ++i) x[i] = v[47 - i];
  })",
                             ObjectFormat::ptx);
  for (const detail::Toolkit& with : {toolkit(), without_ptxas()}) {
    CHECK_GT(link({.parts = {code}}, with).kernel("k").registers, 48);
    CHECK_LE(link({.parts = {code}, .max_registers = 32}, with).kernel("k").registers, 32);
  }
}

TEST_CASE("an assembler's error has the user's file and line") {
  LinkPart wrong = case_ptx("today.ptx");
  wrong.bytes.replace(wrong.bytes.find("ret;"), 3, "rat");
  for (const detail::Toolkit& with : {toolkit(), without_ptxas()}) {
    check_error(ErrorCode::compile_failed, {"today.ptx:11: error: ", "'rat'"}, [&] { link({.parts = {wrong}}, with); });
    check_error(ErrorCode::wrong_target, {"future.ptx", "PTX 9.9", "newest that this toolkit supports is "},
                [&] { link({.parts = {case_ptx("future.ptx")}}, with); });
  }
  check_error(ErrorCode::compile_failed, {"today.ptx:11: error: "},
              [&] { link({.parts = {case_part("callee.cu", ObjectFormat::cubin), wrong}}); });
}

TEST_CASE("a fatbin holds each member as it was") {
  const LinkPart code = case_ptx("today.ptx");
  if (skip_without_nvfatbin()) {
    const std::vector one{link({.parts = {code}})};
    check_error(ErrorCode::unavailable, {"libnvfatbin"}, [&] { (void)detail::make_fatbin(toolkit(), one); });
    return;
  }
  std::vector<std::string> targets{"sm_80", "sm_90", "sm_90a", "compute_75"};
  if (toolkit().nvrtc.extension() != ".12") targets.insert(targets.end(), {"sm_100f", "sm_120a"});
  std::vector<Image> members;
  members.reserve(targets.size() + 1);
  for (const std::string& target : targets) members.push_back(link({.parts = {code}, .target = target}));
  targets.emplace_back("compute_90a");
  members.push_back(Image::text("a.ptx", case_part("globals.cu", ObjectFormat::ptx, "90a").bytes));

  const Image fatbin = Image::text("all", detail::make_fatbin(toolkit(), members));
  CHECK(fatbin.targets() == targets);
  CHECK(bytes_of(fatbin.select("sm_90")) == bytes_of(members.at(2)));
  CHECK_EQ(fatbin.select("sm_75").kernel("put").arch, "compute_75");
}

}  // namespace
}  // namespace cukload::test
