// Every public function, called as a user would: with each option named, and with its default arguments.

#include <cukload/cukload.hpp>

#include "program.hpp"
#include "stand_in/stand_in.hpp"

#include <sstream>

namespace cukload::test {
namespace {

using Floats = std::vector<float>;
using Strings = std::vector<std::string>;

Source scale_source() { return Source::file("scale.cu"); }

template <class Thrown = Error>
void expect_error(ErrorCode code, const auto& action, std::source_location place = std::source_location::current()) {
  try {
    static_cast<void>(action());
    expect(false, place);
  } catch (const Thrown& error) {
    expect(error.code() == code, place);
  }
}

std::string printed(const auto& value) {
  std::ostringstream out;
  out << value;
  return std::move(out).str();
}

void use_values() {
  struct Extents {
    unsigned x, y, z;
  };
  constexpr Dim3 extents = Extents{2, 3, 4};
  static_assert(extents.x == 2 && extents.y == 3 && extents.z == 4 && extents.given() && !Dim3().given());
  static_assert(Dim3(2) == Dim3(2, 1) && Dim3(2, 1) == Dim3(2, 1, 1));
  static_assert(cover(9).items == Dim3(9) && cover(9, {.shared_bytes = 4}).shared_bytes == 4);
  static_assert(cover(9, 32).block == Dim3(32) && cover(9, 32, {.dependent = true}).dependent);

  static_assert(CUKLOAD_VERSION ==
                CUKLOAD_VERSION_MAJOR * 10'000 + CUKLOAD_VERSION_MINOR * 100 + CUKLOAD_VERSION_PATCH);

  const Error error(ErrorCode::io, "words");
  expect(static_cast<const std::runtime_error&>(error).what() == std::string("words"));
  expect(CompileError("summary", "log").log() == "log" && DriverError(ErrorCode::driver, 2, "words").result() == 2);

  const Costs costs = scale_source().costs();
  expect(costs.phases().size() == 1 && costs.has(Phase::read) && costs.ms(Phase::read) == costs.phases().front().ms);
  expect(Costs().phases().empty() && Costs().elapsed_ms() == 0);
  expect(printed(costs) == to_string(costs));
  const WarmUp warm_up{.steps = {{.step = WarmUpStep::heap, .ms = 2, .reserved_bytes = 8, .limit_bytes = 4}}};
  expect(warm_up.has(WarmUpStep::heap) && warm_up.ms() == 2 && warm_up.reserved_bytes() == 8);
  expect(printed(warm_up) == to_string(warm_up));

  const Variant variant{.values = {{"A", "8"}}};
  expect(variant["A"] == 8 && variant.text("A") == "8" && variant.label() == "A=8");
  expect(TuningValue(8U).text == "8" && TuningValue("a").text == TuningValue(std::string("a")).text);
  expect(distribution(std::vector{3.0, 1.0, 2.0}).p50 == 2);
}

void use_compiler() {
  const Source source = scale_source();
  expect(source.name() == "scale.cu" && source.costs().has(Phase::read));
  const Compiler compiler({.toolkit = {},
                           .cache = true,
                           .cache_dir = {},
                           .cache_bytes = 0,
                           .memory_cache_bytes = 1'000'000,
                           .shared_cache = false,
                           .explain_misses = true,
                           .precompiled_headers = false,
                           .workers = 1,
                           .worker_program = {}});
  const Object part = compiler.compile_object(Source::text("part.cu", "__device__ int one() { return 1; }"));
  const CompileOptions options{.targets = {"sm_80"},
                               .instantiate = {},
                               .defines = {"GAIN=3"},
                               .include_dirs = {"."},
                               .gpu = "sm_80",
                               .standard = "c++20",
                               .line_info = true,
                               .debug = false,
                               .fast_math = true,
                               .max_registers = 32,
                               .flags = {"-w"},
                               .link = {},
                               .lto = false,
                               .format = ImageFormat::cubin,
                               .timeout_seconds = 0,
                               .compiler = CompilerChoice::nvrtc};
  expect(!compiler.find(source, options).has_value() && !compiler.find(source).has_value());
  expect(compiler.compile(source, options).targets() == Strings{"sm_80"});
  expect(compiler.compile(source, {.link = {part}}).costs().has(Phase::link));
  expect(compiler.compile_object(source, {.lto = true}).format() == ObjectFormat::lto_ir);
  expect(Compiler().compile("scale.cubin").format() == compile(std::filesystem::path("scale.cubin")).format());
  expect(compile(std::string("scale.cu"), {.targets = {"compute_90"}}).format() == ImageFormat::ptx);
  expect_error<CompileError>(ErrorCode::compile_failed,
                             [&] { return compile(Source::text("k.cu", source.code() + "?")); });

  const PendingImage pending = compiler.compile_async(source, options);
  expect(pending.get().origin().cache == CacheUse::hit && pending.ready() && pending.wait_for(1));
  pending.cancel();
  expect(compiler.compile_async(pending.get()).get().warnings().empty());
  expect(compiler.compile_all({{.input = source, .options = options}}).size() == 1);

  expect(part.name() == "part.cu" && part.warnings().empty() && part.origin().compiler == "nvrtc");
  expect(Object::bytes("copy", part.data()).format() == ObjectFormat::cubin);
  expect(Object::file("scale.ptx").format() == ObjectFormat::ptx);
}

void use_images() {
  const Image image = Image::file("scale.cubin");
  expect(image.name() == "scale.cubin" && Image::bytes("copy", image.data()).kernels() == image.kernels());
  expect(image.global("offset") == image.globals().at(0) && image.select("sm_90").format() == ImageFormat::cubin);
  const KernelInfo& kernel = image.kernel("scale");
  expect(kernel.signature() == "scale(float*, int)");
  expect(Image::text("k.ptx", ".version 8.0\n.target sm_80\n.address_size 64\n.entry k() { ret; }").kernels().size() ==
         1);
  const int count = 4;
  check_arguments(kernel, ArgumentList().add(nullptr).add_bytes(std::as_bytes(std::span(&count, 1))));
  expect(ArgumentList().add(1).size() == 1);

  const Binary binary = Binary::file("scale.fatbin");
  expect(binary.name() == "scale.fatbin" && binary.format() == BinaryFormat::fatbin && binary.module_count() == 1);
  expect(binary.members().size() == 2 && binary.contents(0).kernels == binary.image(0).kernels());
  expect(Binary::bytes("member", binary.extract(0)).members().size() == 1);
  expect(binary.image_with("scale").targets() == binary.image(0).targets());
  expect(binary.image_with("scale", "sm_90").format() == ImageFormat::cubin);

  expect(occupancy(kernel, 256).threads == 256 && !occupancy_by_block(kernel).empty());
  const OccupancyOptions large{.shared_bytes = 200'000, .carveout = 100, .gpu = "sm_90"};
  expect(occupancy(kernel, 256, large).blocks == 1 && occupancy_by_block(kernel, large).at(0).blocks == 1);
  const SassListing listing{.symbol = "k", .arch = "sm_90", .instructions = {{.opcode = "FADD"}}};
  expect(instruction_mix(listing).at(0) == MixEntry{.group = "float", .kind = "f32", .count = 1});
  expect(advise(kernel).empty() && advise(kernel, listing).empty());
  expect(advise(kernel, listing, {.threads = 33, .shared_bytes = 0}).at(0).kind == AdviceKind::partial_warp);
  const Image ptx = Image::file("scale.ptx");
  expect(!ptx_listing(ptx, "scale").empty());
  expect_error(ErrorCode::bad_option, [&] { return disassemble(ptx); });
  expect_error(ErrorCode::not_found, [&] { return disassemble(image, {.kernels = {"absent"}, .nvdisasm = {}}); });
}

void use_memory(const Device& gpu) {
  Floats values{1, 2, 3, 4};
  const Buffer<float> buffer = gpu.upload(values);
  expect(buffer.size() == 4 && !buffer.empty() && Buffer<float>().empty() && Memory().native() == 0);
  expect(buffer.view(1, 2).download() == Floats{2, 3} && buffer.view(3).size_bytes() == 4);
  expect(gpu.view(buffer.data(), 2).download() == Floats{1, 2});
  const Memory& memory = buffer;
  memory.write(std::as_bytes(std::span(values).last(1)));
  memory.write(std::as_bytes(std::span(values).first(1)), 4);
  expect(memory.view_bytes(0, 8).as<float>().download() == Floats{4, 1});
  memory.read(std::as_writable_bytes(std::span(values)));
  memory.read(std::as_writable_bytes(std::span(values).first(1)), 4);
  buffer.upload(values);
  buffer.download(values);
  expect(values == Floats{1, 1, 3, 4});

  const TensorLayout layout{.shape = {4},
                            .box = {4},
                            .strides = {1},
                            .steps = {1},
                            .type = Scalar::f32,
                            .swizzle = Swizzle::none,
                            .l2_promotion_bytes = 64,
                            .fill_with_nan = true};
  const TensorMap map(buffer, layout);
  expect(map.native() != nullptr && TensorMap(memory, layout).memory().native() == buffer.native());
  expect(ArgumentList().add(map).size() == 1);

  const PinnedPool pool(gpu, {.max_bytes = 1U << 24U});
  const Pinned<float> pinned = pool.allocate<float>(4);
  pinned[0] = 5;
  expect(*pinned.data() == 5 && pinned.end() - pinned.begin() == 4 && pinned.size() == 4 && !pinned.empty());
  expect(pinned.bytes().size() == 16 && PinnedMemory().bytes().empty() && Pinned<float>().empty());
  pinned.used_by(Stream::borrow(gpu));
  pool.trim();
  expect(pool.usage().held_bytes >= 16 && PinnedPool(gpu).usage().max_bytes == PinnedPool::of(gpu).usage().max_bytes);
  expect(Pinned(gpu, values).data() == values.data());
}

void use_streams(const Device& gpu) {
  const Stream stream(gpu, {.priority = -1, .follows_default_stream = true});
  const Event start(gpu, {.timing = true, .sleep = true});
  start.record(stream);
  const Buffer<float> first = stream.allocate<float>(2);
  const Buffer<float> second = gpu.allocate<float>(2);
  Floats values{1, 2};
  stream.upload(first, values);
  stream.write(first, std::as_bytes(std::span(values).last(1)));
  stream.fill(first.view(1), 7);
  stream.copy(second, first);
  stream.download(values, second);
  stream.read(std::as_writable_bytes(std::span(values)), second);
  stream.wait(Stream(gpu));
  stream.wait(Event(gpu));
  stream.synchronize();
  start.synchronize();
  expect(values == Floats{2, 7} && stream.is_done() && start.is_done() && start.ms_since(start) == 0);
  expect(Stream::borrow(gpu, stream.native()).native() == StreamView(stream).native());
  expect(Event::borrow(gpu, start.native()).native() == start.native());
}

void use_module(const Module& module) {
  module.set("offset", 2.5);
  expect(module.get<float>("offset") == 2.5 && module.global<float>("offset").size() == 1);
  expect(module.global("offset").size_bytes() == 4 && module.holding("scale").native() == module.native());
  expect(module.image().format() == ImageFormat::cubin && module.costs().has(Phase::module_load));
  expect(!module.warm_up().steps.empty() && module.warm_up({.shared_bytes = 4}).reserved_bytes() == 0);
}

void use_kernel(const Device& gpu, const Kernel& kernel, const Buffer<float>& data) {
  const Stream stream(gpu);
  const LaunchConfig config{.grid = 2,
                            .block = {8, 4},
                            .shared_bytes = 4,
                            .stream = stream,
                            .items = {},
                            .cluster = 2,
                            .cooperative = false,
                            .dependent = true,
                            .priority = 0,
                            .carveout = 50};
  kernel.warm_up();
  kernel.warm_up({.printf_bytes = 0, .heap_bytes = 0, .stack_bytes = 0, .shared_bytes = 4});
  stand_in::clear();
  kernel.launch(config, data.data(), 4);
  kernel.launch(cover(4), ArgumentList().add(data).add(4));
  gpu.synchronize();
  expect(stand_in::record().launches.size() == 2 && kernel.costs().has(Phase::first_launch));
  expect(kernel.plan(cover(64, 32)).grid == Dim3(2) && kernel.max_cooperative_blocks({.block = 32}) > 0);
  expect(kernel.info().name == "scale");

  const Graph graph = Graph::record(stream, [&] { kernel.launch(cover(4, {.stream = stream}), data, 4); });
  graph.update(0, cover(3), data, 3);
  graph.update(0, cover(2), ArgumentList().add(data).add(2));
  graph.reshape(0, {.grid = 5, .block = 32});
  graph.launch();
  graph.launch(stream);
  expect(graph.launch_count() == 1 && graph.kernel(0).native() == kernel.native() && graph.config(0).grid == Dim3(5));
  expect(graph.dot().starts_with("digraph") && graph.costs().has(Phase::instantiate));
  expect(Graph::borrow(gpu, graph.native_graph()).native() != graph.native());
}

void use_measuring(const Device& gpu, const Kernel& kernel, const Buffer<float>& data) {
  const auto launch = [&](const Kernel& which, const Variant& /*variant*/, StreamView stream) {
    which.launch(cover(4, {.stream = stream}), data, 4);
  };
  const TimedWork work{.launch = [&](StreamView stream) { launch(kernel, {}, stream); }, .restore = {}};
  const TimingOptions brief{
      .max_seconds = 1, .precision = 0.5, .min_samples = 3, .max_samples = 3, .cold_cache = false};
  expect(measure(gpu, work, brief).us.count == 3 && measure(gpu, std::vector{work, work}, brief).size() == 2);
  expect_error(ErrorCode::bad_argument, [&] { return measure(gpu, TimedWork{}); });
  expect_error(ErrorCode::bad_argument, [&] { return measure(gpu, std::vector<TimedWork>(1)); });

  const TuningProblem problem{.source = scale_source(), .kernel = "scale", .size = "n=4", .options = {}, .folder = {}};
  const Tuning tuning = tune(gpu, problem,
                             {.vary = {{.name = "GAIN", .values = {2, 3}}},
                              .where = [](const Variant& variant) { return variant["GAIN"] == 3; },
                              .launch = launch,
                              .restore = {},
                              .check = [](const Variant&) { return true; },
                              .max_registers = {},
                              .progress = {},
                              .max_variants = 0,
                              .max_seconds = 0,
                              .seed = 1,
                              .shard = {.index = 0, .count = 1},
                              .leaders = 1,
                              .resume = false,
                              .timing = brief,
                              .leader_timing = brief});
  expect(tuning.results.size() == 1 && find_tuned(gpu, problem).value_or(Tuned{}).variant.label() == "GAIN=3");
  std::string why_not;
  expect(!find_tuned(gpu, {.source = problem.source}, &why_not).has_value() && !why_not.empty());
}

}  // namespace

void call_without_gpu() {
  use_values();
  use_compiler();
  use_images();
}

void call_on_gpu() {
  const Device gpu;
  const CurrentContext current(gpu);
  expect(devices().at(1).name == Device(1).info().name && gpu.costs().has(Phase::context));
  expect(Device::borrow(gpu.native()).native() == Device(0, Compiler()).native());
  expect(Device::borrow(gpu.native(), Compiler()).info().ordinal == 0);
  use_memory(gpu);
  use_streams(gpu);
  use_module(gpu.load("scale.cu"));
  const Kernel kernel = gpu.load(scale_source(), {.defines = {"GAIN=3"}}).kernel("scale");
  const Buffer<float> data = gpu.allocate<float>(4);
  use_kernel(gpu, kernel, data);
  use_measuring(gpu, kernel, data);
  gpu.synchronize();
  stand_in::fail_next("cuMemAlloc", 2);
  expect_error<DriverError>(ErrorCode::out_of_memory, [&] { return gpu.allocate<int>(1); });
}

}  // namespace cukload::test
