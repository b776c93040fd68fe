#include "fuzz/targets.hpp"

#include "compile/artifact.hpp"
#include "compile/cache/entry_format.hpp"
#include "fuzz/checks.hpp"
#include "job/capture/capture.hpp"
#include "job/values/files/npy_header.hpp"
#include "support/os/file.hpp"
#include "support/serialise.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace cukload::fuzz {
namespace {

namespace fs = std::filesystem;
using Seeds = std::vector<std::string>;

/// The small files with those endings, in the order of their names.
Seeds files_in(const Folders& folders, std::initializer_list<std::string_view> endings) {
  constexpr std::uintmax_t largest = 32'768;
  std::set<fs::path> paths;
  for (const fs::path& folder : {folders.project / "kernels", folders.project / "ptx", folders.project / "tests/cases",
                                 folders.project / "tests/cases/arrays", folders.project / "tests/cases/manuals",
                                 folders.project / "tests/cases/stored", folders.project / "tests/cases/stored/tuning",
                                 folders.project / "tests/image", folders.project / "tests/source/launches/cases",
                                 folders.build / "tests/fuzz/seeds"}) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
      const bool is_wanted = std::ranges::count(endings, entry.path().extension().native()) != 0;
      if (is_wanted && entry.file_size() <= largest) paths.insert(entry.path());
    }
  }
  Seeds seeds;
  for (const fs::path& path : paths) seeds.push_back(detail::read_file(path));
  return seeds;
}

Seeds npy_seeds(const Folders& /*folders*/) {
  const std::string data(96, '\1');
  const auto with_header = [&](char version, std::string_view header) {
    std::string length(version == 1 ? 2 : 4, '\0');
    length.front() = static_cast<char>(header.size());
    return fmt::format("{}{}{}{}{}{}", job::npy_magic, version, '\0', length, header, data);
  };
  return {job::npy_preamble(Scalar::f32, {2, 3}) + data, job::npy_preamble(Scalar::i64, {}) + data,
          job::npy_preamble(Scalar::boolean, {0, 5}),
          with_header(2, "{'descr': '>c8', 'fortran_order': True, 'shape': (2, 3, 2), }\n"),
          with_header(3, R"({"shape": (4L,), "descr": "<f2", "fortran_order": False})")};
}

Seeds argument_seeds(const Folders& /*folders*/) {
  return {"Ax=rand:n:1..9 out=zeros:cdiv(n,2)*2 n=0x40 scale=1/n --grid=cdiv(n,block.x) --block=32 --seed=7",
          "Au8:iota:16 @x+2 1e1 -inf --shared=n*sizeof(float4) --cluster=2 --grid=4\n\n1,2.5,nan",
          "An=100\nx=ones:1K out=full:1K:2.5 n=1K --grid=4 --block=256\nrandn:8",
          "Bx=randn:MxK out=bf16:zeros:(M*2)xN M=4 N=max(M,3)<<1 K=N>2?~-5:!N%3 --block=4,2,1 --cooperative",
          "Bx=1,2,3,4 out=null M=1 N=1 K=1 --carveout=50 --priority=-1",
          "Cf8e4m3:5, 7 f64:2.5 arg3=hex:00ff --grid=1",
          "An=4\n\n\ntt.func public @k(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32} loc(\"x\"), %n: i32)",
          "Ds=i64:10,f32:2.5,@b+1 d=1,2 flag=true --buffer=b=i16:rand:4x4:-5..5",
          "Emap=tma:@b:8x32:128B image=tex:@b:linear:border:normalized rows=8 cols=32 --buffer=b=f32:iota:rowsxcols"};
}

Seeds cache_seeds(const Folders& /*folders*/) {
  const detail::CacheKey key{.subject = "vadd.cu", .facts = {{.label = "the options", .value = "-DN=4"}}};
  const detail::SourceFacts facts{.target = "sm_90",
                                  .kernels = {{.scope = {"geo"}, .name = "vadd", .params = {{.name = "n"}}}},
                                  .types = {{.name = "vadd", .answer = "_Z1fIiEvv"}},
                                  .spills = {{.symbol = "vadd"}},
                                  .enumerators = {{}}};
  const std::string product = detail::pack(detail::Artifact{.bytes = "code", .warnings = {"unused"}, .facts = {facts}});
  return {detail::entry_prefix(key, product) + product, detail::pack(key.facts), product};
}

Seeds capture_seeds(const Folders& folders) {
  const job::Capture capture = job::read_capture(folders.project / "tests/cases/stored/capture");
  return {job::encode_capture(capture), detail::pack(capture)};
}

constexpr auto all = std::to_array<Target>({
    {"cubin", check_image, [](const Folders& in) { return files_in(in, {".cubin"}); }},
    {"fatbin", check_container, [](const Folders& in) { return files_in(in, {".fatbin"}); }},
    {"host", check_container, [](const Folders& in) { return files_in(in, {".o", ".a", ".so"}); }},
    {"ptx", check_image, [](const Folders& in) { return files_in(in, {".ptx"}); }},
    {"source", check_source, [](const Folders& in) { return files_in(in, {".cu"}); }},
    {"npy", check_npy, npy_seeds},
    {"arguments", check_arguments, argument_seeds},
    {"cache", check_cache_entry, cache_seeds},
    {"npz", check_npz, [](const Folders& in) { return files_in(in, {".npz"}); }},
    {"safetensors", check_safetensors, [](const Folders& in) { return files_in(in, {".safetensors"}); }},
    {"tuning", check_tuning_file, [](const Folders& in) { return files_in(in, {".tuning"}); }},
    {"benchmark", check_saved_benchmark, [](const Folders& in) { return files_in(in, {".json"}); }},
    {"capture", check_capture, capture_seeds},
});

}  // namespace

std::span<const Target> targets() noexcept { return all; }

}  // namespace cukload::fuzz
