#include <cukload/compile.hpp>
#include <cukload/listing.hpp>

#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "harness/toolkit.hpp"
#include "inspect/cuda_programs.hpp"
#include "inspect/opcode.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::test {
namespace fs = std::filesystem;

namespace {

constexpr std::string_view listed_source = R"(__device__ __forceinline__ float inner(const float* p) { return *p; }
__device__ __forceinline__ float outer(const float* p) { return inner(p) + 1; }
__device__ __noinline__ float far(float x) { return __sinf(x); }
extern "C" __global__ void calls(float* out, const float* in) {
  *out = far(outer(in));
}
extern "C" __global__ void widths(float4* a, double* b, unsigned char* c) {
  a[0] = a[1];
  b[0] = b[1] * b[1];
  c[0] = c[1];
}
extern "C" __global__ void __launch_bounds__(1024, 2) spills(volatile float* p) {
  float kept[48];
  _Pragma("unroll") for (int i = 0; i < 48; ++i) kept[i] = p[i];
  _Pragma("unroll") for (int i = 0; i < 48; ++i) p[i] = kept[47 - i];
})";

Image build(const std::string& target, const std::string& name = "k.cu", bool debug = false) {
  return compile(Source::text(name, std::string(listed_source)),
                 {.targets = {target}, .line_info = !debug, .debug = debug});
}

SassListing list(const Image& cubin, const std::string& kernel) {
  std::vector<SassListing> listings = disassemble(cubin, {.kernels = {kernel}});
  REQUIRE(listings.size() == 1);
  return std::move(listings.front());
}

SassInstruction first(const SassListing& listing, std::string_view opcode) {
  const auto found = std::ranges::find_if(listing.instructions,
                                          [&](const SassInstruction& each) { return each.opcode.starts_with(opcode); });
  REQUIRE(found != listing.instructions.end());
  return *found;
}

std::size_t count(const SassListing& listing, std::string_view group, std::string_view kind) {
  for (const MixEntry& entry : instruction_mix(listing)) {
    if (entry.group == group && entry.kind == kind) return entry.count;
  }
  return 0;
}

bool waits_for(const SassInstruction& waiter, const SassInstruction& setter) {
  return std::ranges::any_of(waiter.waits, [&](const BarrierWait& wait) {
    return wait.barrier == setter.control.write_barrier && std::ranges::count(wait.setters, setter.address) == 1;
  });
}

}  // namespace

TEST_CASE("known loads are counted and waited for, from Turing to Blackwell") {
  if (skip_without_nvdisasm()) return;
  std::vector<std::string> targets{"sm_75", "sm_86", "sm_90"};
  if (!skip_before_nvrtc(12080)) targets.insert(targets.end(), {"sm_100", "sm_120"});
  for (const std::string& target : targets) {
    CAPTURE(target);
    const SassListing listing = list(build(target), "widths");
    CHECK(listing.arch == target);
    for (const char* kind : {"global 8-bit", "global 64-bit", "global 128-bit"}) {
      CHECK(count(listing, "load", kind) == 1);
      CHECK(count(listing, "store", kind) == 1);
    }
    CHECK(count(listing, "float", "f64") == 1);
    CHECK(count(listing, "branch", "") == 1);
    CHECK(waits_for(first(listing, "DMUL"), first(listing, "LDG.E.64")));
    CHECK(waits_for(first(listing, "STG.E.128"), first(listing, "LDG.E.128")));
  }
}

TEST_CASE("inlined code has both its lines, whatever the file's name") {
  if (skip_without_nvdisasm()) return;
  for (const std::string name : {"it's a café.cu", "日本/k.cu"}) {
    const SassInstruction load = first(list(build("sm_90", name), "calls"), "LDG");
    CAPTURE(load.source.file);
    CHECK(load.source.file.ends_with(name));
    CHECK(load.source.line == 1);
    CHECK(load.call_site == SourceLine{load.source.file, 5});
  }
}

TEST_CASE("a function that isn't inlined follows its kernel") {
  if (skip_without_nvdisasm()) return;
  for (const bool debug : {false, true}) {
    const SassListing listing = list(build("sm_80", "k.cu", debug), "calls");
    CHECK(first(listing, "MUFU.SIN").address > first(listing, "EXIT").address);
    CHECK(std::ranges::count_if(listing.instructions,
                                [](const SassInstruction& each) { return each.label.ends_with("_Z3farf"); }) == 1);
    CHECK(listing.instructions.back().address == 16 * (listing.instructions.size() - 1));
  }
}

TEST_CASE("spills are marked") {
  if (skip_without_nvdisasm() || skip_before_nvrtc(12060)) return;
  const SassListing listing = list(build("sm_90"), "spills");
  CHECK(count(listing, "store", "local 32-bit") > 0);
  for (const SassInstruction& each : listing.instructions) {
    CHECK(each.is_spill == (detail::classify(each.opcode).space == detail::AccessSpace::local));
    CHECK(!detail::contains(each.operands, "Spill"));
  }
}

TEST_CASE("the mix shows tensor cores and TMA") {
  if (skip_without_nvdisasm()) return;
  const auto listing = [](std::string_view file) {
    return disassemble(compile(Source::file(project_file(file)), {.targets = {"sm_90"}})).at(0);
  };
  CHECK(count(listing("kernels/tensor_matmul.cu"), "tensor_core", "f16") > 0);
  CHECK(count(listing("kernels/tma_pipeline.cu"), "tma", "tensor load") > 0);
}

TEST_CASE("an nvdisasm that fails, or lists too little, is reported") {
  const Image cubin = build("sm_90");
  const Scratch scratch;
  const auto run = [&](const std::string& script) {
    const fs::path mock = scratch.write("my nvdisasm", "#!/bin/sh\n" + script);
    fs::permissions(mock, fs::perms::owner_all);
    (void)disassemble(cubin, {.kernels = {"widths"}, .nvdisasm = mock});
  };
  check_error(ErrorCode::unavailable, {"sm_90", "status 1", "Unknown SM", "--upgrade nvidia-cuda-nvdisasm"},
              [&] { run("echo 'nvdisasm fatal : Unknown SM' >&2; exit 1"); });
  check_error(ErrorCode::unavailable, {"listed 1 instruction for widths"},
              [&] { run("echo '.section .text.widths,'; echo '/*0000*/ NOP;'"); });
  check_error(ErrorCode::unavailable, {"absent"}, [&] { (void)disassemble(cubin, {.nvdisasm = scratch / "absent"}); });
}

TEST_CASE("opcodes are classified by their modifiers too") {
  using detail::classify;
  CHECK(classify("LDG.E.LTC128B.CONSTANT").bits == 32);
  CHECK(classify("LDSM.16.M88.4").bits == 128);
  CHECK(classify("HFMA2.BF16_V2").detail == "bf16");
  CHECK(classify("HMMA.1688.F32.TF32").detail == "tf32");
  CHECK(classify("F2F.F32.F64").is_double);
  CHECK(!classify("I2F.S64").is_double);
  CHECK(classify("IMAD.MOV.U32").group == detail::OpcodeGroup::move);
  CHECK(classify("NEW.128").group == detail::OpcodeGroup::other);
}

}  // namespace cukload::test
