// The kernels that use TMA, tensor cores, clusters and grid-wide barriers, and the other launch attributes.

#include "gpu/fixture.hpp"
#include "harness/command/outcome.hpp"
#include "image/arguments/scalar.hpp"
#include "image/target.hpp"

#include <array>
#include <cmath>

namespace cukload::test {
namespace {

using Floats = std::vector<float>;

bool skip_before_hopper() {
  return skip_if(detail::parse_target(gpu().info().arch).number < 90, "this needs a GPU of sm_90 or later");
}

Kernel shipped(const std::string& name) { return gpu().load(project_file("kernels/" + name + ".cu")).kernel(name); }
Kernel attribute_kernel(const char* name) { return gpu().load(project_file("tests/gpu/attributes.cu")).kernel(name); }

/// Runs a shipped kernel through the command, and returns the buffers that are named.
std::vector<Floats> run_for(const std::string& kernel, Words words, const Words& names) {
  for (const std::string& name : names) words.insert(words.end(), {"--print", name});
  const Json result =
      run_cukload(joined({"run", project_file("kernels/" + kernel + ".cu"), "--json", "--timeout", "20"}, words))
          .json();
  std::vector<Floats> buffers;
  for (const std::string& name : names) {
    Floats& values = buffers.emplace_back();
    for (const Json& value : result["buffers"].named(name)["values"].items()) {
      values.push_back(static_cast<float>(value.number()));
    }
  }
  return buffers;
}

Floats scaled(Floats values, float factor) {
  for (float& value : values) value *= factor;
  return values;
}

TEST_CASE("the TMA pipeline scales every element, and no padding") {
  if (skip_before_hopper()) return;
  const Kernel kernel = shipped("tma_pipeline");
  // One element; one tile; clipped tiles with idle blocks; many laps of one block's ring; many of each block's.
  for (const auto& sizes : {std::array{1, 1, 1}, {16, 256, 1}, {33, 515, 264}, {250, 1001, 1}, {2000, 2048, 37}}) {
    const auto [rows, columns, blocks] = sizes;
    INFO(sizes[0], " x ", sizes[1], " in ", sizes[2], " blocks");
    const auto pitch = static_cast<std::size_t>(columns + 7) / 4 * 4;
    const Floats input = random_floats(static_cast<std::size_t>(rows) * pitch);
    Floats expected(input.size(), 7);
    const auto out = gpu().upload(expected);
    const TensorLayout layout{
        .shape = {rows, columns}, .box = {16, 256}, .strides = {static_cast<std::int64_t>(pitch), 1}};
    kernel.launch({.grid = blocks, .block = 192, .shared_bytes = 64 << 10}, TensorMap(gpu().upload(input), layout),
                  TensorMap(out, layout), rows, columns, 3.0F);
    // A store clips a row at a multiple of 16 bytes at the latest, so only what lies beyond that is sure to stay.
    Floats actual = out.download();
    for (std::size_t i = 0; i < input.size(); ++i) {
      if (i % pitch < static_cast<std::size_t>(columns)) {
        expected[i] = 3 * input[i];
      } else if (i % pitch < pitch - 4) {
        expected[i] = actual[i];
      }
    }
    check_close(actual, expected);
  }
  const auto buffers = run_for(
      "tma_pipeline", {"--buffer", "x=f32:rand:70x260", "--buffer", "y=f32:zeros:70x260", "--grid", "1"}, {"x", "y"});
  check_close(buffers[1], scaled(buffers[0], 2));
}

Floats product(const Floats& a, const Floats& b, std::size_t k) {
  const std::size_t n = b.size() / k;
  Floats c(a.size() / k * n);
  for (std::size_t i = 0; i < c.size(); ++i) {
    for (std::size_t j = 0; j < k; ++j) c[i] += a[i / n * k + j] * b[j * n + i % n];
  }
  return c;
}

/// Rounds the values to half precision, and uploads those.
Buffer<std::uint16_t> upload_as_halves(Floats& values) {
  std::vector<std::uint16_t> halves;
  for (float& value : values) {
    const auto half = convert(detail::Number::of(double{value}), Scalar::f16).value_or(detail::Number{});
    halves.push_back(static_cast<std::uint16_t>(half.bits));
    value = static_cast<float>(to_double(half));
  }
  return gpu().upload(halves);
}

TEST_CASE("the tensor-core matmul matches the host at any size") {
  if (skip_before_hopper()) return;
  const Kernel kernel = shipped("tensor_matmul");
  using Sizes = std::array<std::size_t, 3>;
  for (const Sizes& sizes : {Sizes{1, 1, 1}, {64, 64, 32}, {65, 63, 33}, {130, 200, 257}}) {
    const auto [m, n, k] = sizes;
    INFO(sizes[0], " x ", sizes[1], " x ", sizes[2]);
    Floats a = random_floats(m * k);
    Floats b = random_floats(k * n);
    const auto c = gpu().upload(Floats(m * n, NAN));
    kernel.launch({.grid = 5, .block = 128}, upload_as_halves(a), upload_as_halves(b), c, m, n, k);
    check_close(c.download(), product(a, b, k), 1e-3F);
  }
  const auto buffers = run_for("tensor_matmul", {"a=rand:17x40", "b=rand:40x70", "c=zeros:17x70"}, {"a", "b", "c"});
  check_close(buffers[2], product(buffers[0], buffers[1], 40), 1e-3F);
}

template <class T>
Floats histogram(const std::vector<T>& values) {
  Floats counts(16384);
  for (const T value : values) {
    if (const auto bin = static_cast<std::size_t>(value); bin < counts.size()) ++counts[bin];
  }
  return counts;
}

TEST_CASE("the cluster histogram counts into other blocks' shared memory") {
  if (skip_before_hopper()) return;
  const Kernel kernel = shipped("cluster_histogram");
  for (const auto& sizes : {std::array{0, 2}, {1, 4}, {100'003, 1}, {100'003, 3}, {100'003, 4}, {100'003, 8}}) {
    const auto [n, cluster] = sizes;
    INFO(sizes[0], " values, in clusters of ", sizes[1]);
    std::vector<unsigned> values;
    for (const float value : random_floats(static_cast<std::size_t>(n))) {
      values.push_back(static_cast<unsigned>(std::abs(value) * 20'000));
    }
    const auto counts = gpu().upload(std::vector<unsigned>(16384));
    kernel.launch({.grid = 24, .block = 128, .cluster = cluster}, gpu().upload(values), counts, n);
    const std::vector<unsigned> actual = counts.download();
    check_close({actual.begin(), actual.end()}, histogram(values));
  }
  const auto buffers = run_for("cluster_histogram", {"n=5001", "--cluster", "2"}, {"values", "counts"});
  CHECK_EQ(buffers[0].size(), 5001);
  check_close(buffers[1], histogram(buffers[0]));
}

TEST_CASE("a launch has the cluster that it was given") {
  if (skip_before_hopper()) return;
  const auto blocks = gpu().upload(std::vector<int>(1));
  attribute_kernel("cluster_size").launch({.grid = {4, 6}, .block = 1, .cluster = {2, 3}}, blocks);
  CHECK_EQ(blocks.download().at(0), 6);
}

Floats diffused(Floats heat, int rounds) {
  const std::size_t n = heat.size();
  for (int round = 0; round < rounds; ++round) {
    const Floats before = heat;
    for (std::size_t i = 0; i < n; ++i) heat[i] = 0.5F * (before[(i + n - 1) % n] + before[(i + 1) % n]);
  }
  return heat;
}

TEST_CASE("the largest cooperative grid synchronises, and one block more is refused") {
  const Kernel kernel = shipped("grid_diffuse");
  LaunchConfig config{.block = 256, .cooperative = true};
  for (const std::size_t n : {1U, 257U, 600'001U}) {
    INFO(n, " cells");
    const Floats start = random_floats(n);
    const auto heat = gpu().upload(start);
    kernel.launch(config, heat, gpu().allocate<float>(n), n, 5);
    check_close(heat.download(), diffused(start, 5));
  }
  const std::int64_t most = kernel.max_cooperative_blocks(config);
  CHECK_EQ(kernel.plan(config).grid.x, most);
  config.grid = most + 1;
  check_error(ErrorCode::bad_launch, {"grid_diffuse"}, [&] { kernel.launch(config, nullptr, nullptr, 0, 0); });

  const Floats start = run_for("grid_diffuse", {"n=3001", "rounds=0"}, {"heat"}).at(0);
  check_close(run_for("grid_diffuse", {"n=3001", "--warm-up"}, {"heat"}).at(0), diffused(start, 8));
}

TEST_CASE("a dependent launch starts beside the kernel ahead of it, and still sees its result") {
  if (skip_before_hopper()) return;
  const Kernel leader = attribute_kernel("leader");
  const Kernel follower = attribute_kernel("follower");
  const Stream stream(gpu());
  for (const bool dependent : {false, true}) {
    INFO("dependent: ", dependent);
    const auto state = gpu().upload(std::vector<int>(4));
    leader.launch({.grid = 1, .block = 1, .stream = stream}, state);
    follower.launch({.grid = 1, .block = 1, .stream = stream, .dependent = dependent}, state);
    const std::vector<int> seen = state.download();
    CHECK_EQ(seen[1], dependent ? 1 : 0);
    CHECK_EQ(seen[3], 42);
  }
}

TEST_CASE("a launch with a higher priority overtakes queued blocks") {
  if (skip_before_hopper()) return;
  const Kernel linger = attribute_kernel("linger");
  const Kernel note_started = attribute_kernel("note_started");
  const Stream busy(gpu());
  const Stream other(gpu());
  const int blocks = 400 * gpu().info().multiprocessors;
  const auto started_before = [&](std::optional<int> priority) {
    const auto counts = gpu().upload(std::vector<int>(4));
    linger.launch({.grid = blocks, .block = 1024, .stream = busy}, counts);
    // Of two launches that reach an idle GPU together, either may go first.
    for (std::vector<int> seen(4); seen == std::vector<int>(4);) other.download(seen, counts);
    note_started.launch({.grid = 1, .block = 1024, .stream = other, .priority = priority}, counts);
    return counts.download().at(3);
  };
  CHECK_GT(started_before(std::nullopt), blocks / 2);
  CHECK_LT(started_before(-1), blocks / 2);
}

TEST_CASE("a smaller carve-out leaves room for fewer blocks with shared memory") {
  if (skip_before_hopper()) return;
  const Kernel linger = attribute_kernel("linger");
  const auto most_at_once = [&](int carveout) {
    const auto counts = gpu().upload(std::vector<int>(4));
    linger.launch(
        {.grid = 16 * gpu().info().multiprocessors, .block = 32, .shared_bytes = 24 << 10, .carveout = carveout},
        counts);
    return counts.download().at(2);
  };
  const int few = most_at_once(10);
  CHECK_LT(few, most_at_once(100));
}

}  // namespace
}  // namespace cukload::test
