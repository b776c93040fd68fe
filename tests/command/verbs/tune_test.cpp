// `tune` and `--tuned` on the stand-in, where every variant is right unless a setting says otherwise.

#include "harness/command/machines.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <set>

namespace cukload::test {
namespace {

constexpr std::string_view source = R"(
#if defined(BAD) && BAD
#error planted
#endif
template <int EACH> __global__ void scale(float* out, int n) { out[threadIdx.x] = EACH; }
__global__ void fill(float* out, int n) { out[threadIdx.x] = n; }
)";

/// A source file, and a store of its own.
class Workshop {
public:
  Workshop() { folder_.write("k.cu", source); }

  [[nodiscard]] const Scratch& folder() const { return folder_; }
  [[nodiscard]] std::string store() const { return "CUKLOAD_TUNING_DIR=" + (folder_ / "store").string(); }

  [[nodiscard]] StandInOutcome call(const char* verb, const Words& words, const Words& settings = {},
                                    const Words& environment = {}) const {
    return on_stand_in(joined({verb, folder_ / "k.cu", "out=zeros:256", "n=256"}, words),
                       joined({"SCRIBBLE=0:3:1"}, settings), joined({store()}, environment));
  }

  /// Four blocks for `fill`.
  [[nodiscard]] StandInOutcome sweep(const Words& words = {}, const Words& settings = {},
                                     const Words& environment = {}) const {
    return call("tune", joined({"-k", "fill", "--vary", "B=32,64,128,256", "--block", "B", "--json"}, words), settings,
                environment);
  }

private:
  Scratch folder_;
};

std::string names(const Json& result) {
  Words found;
  for (const Json& variant : result["variants"].items()) found.push_back(variant["name"].text());
  std::ranges::sort(found);
  return detail::join(found, "; ");
}

bool launched(const StandInOutcome& outcome, std::string_view part) {
  return std::ranges::any_of(outcome.launches, [&](const std::string& line) { return detail::contains(line, part); });
}

TEST_CASE("tune lists its variants without a GPU") {
  const Words words{
      "tune", project_file("kernels/vadd.cu"), "n=64", "--vary", "A=1,2,4", "--vary", "B=16,32", "--json", "--dry-run"};
  CHECK_EQ(names(without_gpu(joined(words, {"--where", "A*B<=n", "--where", "A>1"})).json()),
           "A=2 B=16; A=2 B=32; A=4 B=16");
  CHECK_EQ(without_gpu(joined(words, {"--budget", "4"})).json()["variants"].items().size(), 4);
  CHECK_EQ(names(without_gpu(joined(words, {"--shard", "1/3"})).json()), "A=1 B=32; A=4 B=16");
  CHECK_EQ(names(without_gpu(joined(words, {"--shard", "3/3"})).json()), "A=1 B=16; A=2 B=32");
}

TEST_CASE("a varied name that nothing uses gets a warning") {
  const Words words{"tune",    project_file("kernels/matmul.cu"), "--dry-run", "--vary", "TILE=8,16", "--vary",
                    "TIEL=1,2"};
  const Outcome misspelt = without_gpu(words);
  misspelt.expect(0);
  CHECK(detail::contains(misspelt.err, "TIEL is varied, but neither"));
  CHECK_FALSE(detail::contains(misspelt.err, "TILE is varied"));
  CHECK_EQ(without_gpu(joined(words, {"--shared", "TIEL*4"})).err, "");
}

TEST_CASE("a variant fails if the source redefines its macro") {
  const Scratch scratch;
  const auto file = scratch.write("k.cu", "#define TILE 16\n__global__ void k(float* x) { *x = TILE; }");
  for (const char* verb : {"tune", "run", "bench"}) {
    on_stand_in({verb, file, "--vary", "TILE=8,32"}, {"SCRIBBLE=0:3:1"},
                {"CUKLOAD_TUNING_DIR=" + (scratch / "store").string()})
        .expect(1, {"TILE=8 has no effect", "#ifndef TILE"});
  }
}

TEST_CASE("tune refuses what makes no sweep") {
  const auto with = [](const Words& words) {
    return without_gpu(joined({"tune", project_file("kernels/vadd.cu")}, words));
  };
  with({}).expect(2, {"--vary"});
  with({"--vary", "A"}).expect(2, {"NAME=A,B,C"});
  with({"--vary", "A=1,,2"}).expect(2, {"empty value"});
  with({"--vary", "A=1,2", "-DA=3"}).expect(2, {"both -D and --vary"});
  with({"--vary", "A=1,2", "--where", "C>1"}).expect(2, {"--where", "C"});
  with({"--vary", "A=1,2", "--shard", "3/2"}).expect(2, {"I/N"});
  with({"--vary", "A=1,2"}).expect(3);
  const Workshop workshop;
  workshop.sweep({"nosuch=1"}).expect(2, {"nosuch"});
  workshop.sweep({"nosuch=1"}).expect(2, {"nosuch"});
}

TEST_CASE("tune varies template arguments and the shape, and run --tuned launches the winner") {
  const Workshop workshop;
  const auto outcome =
      workshop.call("tune", {"-k", "scale<EACH*2>", "--vary", "EACH=1,2", "--vary", "BAD=1,0", "--block", "32*EACH",
                             "--grid", "8/EACH", "-maxrregcount=32*EACH", "--json"});
  INFO(outcome);
  const Json result = outcome.json();
  CHECK(launched(outcome, "ILi2EEvPfi 8,1,1 32,1,1"));
  CHECK(launched(outcome, "ILi4EEvPfi 4,1,1 64,1,1"));
  CHECK_EQ(result["variants"].named("EACH=1 BAD=1")["status"].text(), "compile_failed");
  check_contains(result["variants"].named("EACH=2 BAD=1")["reason"].text(), {"planted"});
  CHECK_EQ(result["winner"]["retimed"].dump(), "true");

  const auto run = workshop.call("run", {"-k", "scale<EACH*2>", "--tuned"});
  run.expect(0);
  check_contains(run.err, {result["winner"]["name"].text()});
  CHECK(launched(run, result["winner"]["values"]["EACH"].text() == "1" ? "8,1,1 32,1,1" : "4,1,1 64,1,1"));
}

TEST_CASE("--tuned takes no winner from another key") {
  const Workshop workshop;
  const Words tuned{"-k", "fill", "--tuned"};
  workshop.call("run", tuned).expect(2, {"no winner"});
  workshop.sweep().expect(0);
  workshop.call("run", joined(tuned, {"--block", "B"})).expect(0);
  workshop.call("run", joined(tuned, {"--block", "16"})).expect(2, {"timed with --block B"});
  workshop.call("run", joined(tuned, {"--use_fast_math"})).expect(2, {"no winner"});
  workshop.call("run", joined(tuned, {"--buffer", "more=f32:zeros:4"})).expect(2, {"problem size"});
  workshop.call("run", tuned, {"DEVICES=sm_86"}).expect(2, {"no winner"});
  workshop.folder().write("k.cu", std::string(source) + "constexpr int edited = 1;\n");
  workshop.call("run", tuned).expect(2, {"k.cu has changed"});
}

TEST_CASE("--tuned finds the winner however the sizes are spelt and ordered") {
  const Workshop workshop;
  const auto call = [&](const char* verb, const Words& words) {
    return on_stand_in(joined({verb, workshop.folder() / "k.cu", "-k", "fill"}, words), {"SCRIBBLE=0:3:1"},
                       {workshop.store()});
  };
  const Json sweep = call("tune", {"out=zeros:1K", "n=1K", "--vary", "B=32", "--json"}).json();
  CHECK_EQ(sweep["problem_size"].text(), "n=1024 out=zeros:1024");
  call("run", {"n=1024", "out=zeros:1024", "--tuned"}).expect(0);
  call("run", {"n=1000", "out=zeros:1024", "--tuned"}).expect(2, {"problem size"});
}

TEST_CASE("a sweep with a mistyped shape leaves the winner and its launch in place") {
  const Workshop workshop;
  const std::string block = workshop.sweep().json()["winner"]["values"]["B"].text();
  workshop.call("tune", {"-k", "fill", "--vary", "B=32,64,128,256", "--block", "B*100"}).expect(2, {"no variant"});
  CHECK(launched(workshop.call("run", {"-k", "fill", "--tuned"}), ' ' + block + ",1,1 0"));
}

TEST_CASE("a merged winner comes with its launch, and --tuned warns if it has none") {
  const Workshop here;
  const Workshop there;
  there.call("tune", {"-k", "fill", "--vary", "B=48", "--block", "B"}).expect(0);
  here.call("tune", {"-k", "scale<EACH>", "--vary", "EACH=1", "--merge", there.folder() / "store"}).expect(0);
  CHECK(launched(here.call("run", {"-k", "fill", "--tuned"}), " 48,1,1 "));
  std::filesystem::remove_all(here.folder() / "store/launches");
  check_contains(here.call("run", {"-k", "fill", "--tuned"}).err, {"shape isn't stored"});
}

TEST_CASE("tune resumes, unless it is told to start afresh or checks in another way") {
  const Workshop workshop;
  CHECK_EQ(workshop.sweep({"--max-seconds", "1e-6"}).json()["untried"].dump(), "3");
  CHECK_EQ(workshop.sweep().json()["tried"].dump(), "3");
  const auto again = workshop.sweep();
  CHECK_EQ(again.json()["resumed"].dump(), "4");
  CHECK_EQ(workshop.sweep({"--fresh"}).json()["tried"].dump(), "4");
  CHECK_EQ(workshop.sweep({"--expect", "out=1"}).json(1)["variants"].named("B=64")["status"].text(), "wrong");
}

TEST_CASE("tune goes on after a fault and after a hang") {
  const Workshop workshop;
  const auto faults = workshop.sweep({}, {"FAULT=719"});
  CHECK_EQ(faults.launches.size(), 4);
  CHECK_EQ(faults.json(1)["variants"].named("B=256")["status"].text(), "faulted");
  const auto hangs = workshop.sweep({"--fresh", "--timeout", "0.1", "--budget", "2"}, {"WAIT=30"});
  CHECK_EQ(hangs.launches.size(), 2);
  CHECK_EQ(hangs.json(1)["variants"].named("B=32")["status"].text(), "timed_out");
}

TEST_CASE("tune gives every variant the sizes that were assumed for the first") {
  const Workshop workshop;
  const auto outcome =
      on_stand_in({"tune", project_file("kernels/vadd.cu"), "--vary", "B=32,64", "--block", "B", "--grid", "2"},
                  {"SCRIBBLE=2:3:1"}, {workshop.store()});
  outcome.expect(0, {"winner: B="});
  CHECK(launched(outcome, "2,1,1 64,1,1"));
  std::set<std::string> lengths;
  for (const std::string& line : outcome.launches) {
    if (detail::contains(line, "vadd")) lengths.insert(line.substr(line.rfind(' ')));
  }
  CHECK_EQ(lengths.size(), 1);
}

TEST_CASE("tune's shards start from the same variant, and merge") {
  const Workshop here;
  const Workshop there;
  CHECK_EQ(here.sweep({"--shard", "0/2"}).json()["winner"].dump(), "null");
  const auto other = there.sweep({"--shard", "1/2"});
  CHECK_EQ(names(other.json()), "B=256; B=64");
  CHECK(launched(other, " 32,1,1"));
  const Json merged = here.sweep({"--merge", there.folder() / "store"}).json();
  CHECK_EQ(merged["tried"].dump(), "0");
  CHECK_EQ(names(merged), "B=128; B=256; B=32; B=64");
  CHECK_EQ(merged["winner"]["status"].text(), "ok");
}

TEST_CASE("tune follows Slurm's rank only inside a step") {
  const Workshop workshop;
  const Words job{"SLURM_PROCID=3", "SLURM_NTASKS=4", "SLURM_LOCALID=3"};
  const Json step = workshop.sweep({}, {}, joined(job, {"SLURM_STEP_ID=0"})).json();
  CHECK_EQ(names(step), "B=256");
  CHECK_EQ(step["device"].dump(), "1");
  CHECK_EQ(workshop.sweep({"--dry-run"}, {}, job).json()["variants"].items().size(), 4);
}

TEST_CASE("tune shares a sweep among the ranks of mpirun") {
  if (skip_if(pasted_on_stand_in("mpirun --version | grep -q 'Open MPI'").status != 0, "there is no Open MPI")) return;
  const Workshop workshop;
  workshop.folder().write("k.cu", "__global__ void fill(float* out, int n) {}");
  const std::string file = workshop.folder() / "k.cu";
  // One GPU for both, since the stand-in's have different names, and so different keys.
  pasted_on_stand_in("env CUKLOAD_STAND_IN_SCRIBBLE=0:3:1 CUKLOAD_STAND_IN_DEVICES=sm_90 '" + workshop.store() +
                     "' mpirun --allow-run-as-root --oversubscribe -np 2 cukload tune '" + file +
                     "' out=zeros:256 n=256 -k fill --vary B=32,64,128,256 --block B")
      .expect(0, {"2 in shard 0/2", "2 in shard 1/2", "winner: B="});
  CHECK_EQ(workshop.sweep().json()["resumed"].dump(), "4");
}

TEST_CASE("a sweep with nothing to launch blames the launch, and --tuned then says that every variant failed") {
  const Workshop workshop;
  const Words empty{project_file("kernels/vadd.cu"), "n=0"};
  const StandInOutcome swept =
      on_stand_in(joined(joined({"tune"}, empty), {"--vary", "Z=1,2"}), {}, {workshop.store()});
  swept.expect(2, {"0 items"});
  CHECK_FALSE(detail::contains(swept.err, "disagree"));
  on_stand_in(joined(joined({"run"}, empty), {"--tuned"}), {}, {workshop.store()})
      .expect(2, {"every variant that was tried has failed"});
}

}  // namespace
}  // namespace cukload::test
