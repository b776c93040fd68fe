// Every public enum's values and spellings, and every public struct's fields: their order, types and defaults.

#include <cukload/cukload.hpp>

#include "program.hpp"

namespace cukload::test {
namespace {

using Place = std::source_location;
using Path = std::filesystem::path;
using Strings = std::vector<std::string>;
using std::optional;
using std::size_t;
using std::string;
using std::vector;

/// The enum begins with these values, and `to_string`, if it has one, gives these words.
template <class Enum>
void begins(std::initializer_list<Enum> values, std::string_view words = {}, Place place = Place::current()) {
  int number = 0;
  string spelt;
  for (const Enum value : values) {
    expect(static_cast<int>(value) == number++, place);
    if constexpr (requires { to_string(value); }) spelt += (spelt.empty() ? "" : " ") + string(to_string(value));
  }
  expect(words.empty() || spelt == words, place);
}

struct Field {
  const void* address;
  size_t size;
  size_t alignment;
};

/// A field of exactly that type, whose default is that of its own struct.
template <class Type, std::same_as<Type> Actual>
Field has(const Actual& field) {
  return {&field, sizeof(Type), alignof(Type)};
}

/// The same with that default.
template <class Type>
Field is(const auto& field, const std::type_identity_t<Type>& value = {}, Place place = Place::current()) {
  expect(field == value, place);
  return has<Type>(field);
}

/// The same for a container, optional or function that is empty by default.
template <class Type>
Field unset(const auto& field, Place place = Place::current()) {
  if constexpr (requires { field.empty(); }) {
    expect(field.empty(), place);
  } else {
    expect(!field, place);
  }
  return has<Type>(field);
}

/// The aggregate begins with these fields, and has none between them.
template <class Struct>
void fields(const Struct& object, std::initializer_list<Field> list, Place place = Place::current()) {
  static_assert(std::is_aggregate_v<Struct>);
  auto next = reinterpret_cast<std::uintptr_t>(&object);
  for (const Field& field : list) {
    next += (field.alignment - next % field.alignment) % field.alignment;
    expect(reinterpret_cast<std::uintptr_t>(field.address) == next, place);
    next += field.size;
  }
}

void pin_image_structs() {
  const Type type;
  fields(type, {is<TypeKind>(type.kind, TypeKind::unknown), is<string>(type.name),
                is<Scalar>(type.scalar, Scalar::none), is<size_t>(type.element_size), is<bool>(type.read_only)});
  const Parameter param;
  fields(param, {is<string>(param.name), is<Type>(param.type), is<size_t>(param.offset), is<size_t>(param.size)});
  const Spills spills;
  fields(spills, {is<size_t>(spills.store_bytes), is<size_t>(spills.load_bytes)});
  const KernelInfo kernel;
  fields(kernel,
         {is<string>(kernel.name), is<string>(kernel.symbol), is<string>(kernel.arch),
          is<vector<Parameter>>(kernel.params), is<optional<int>>(kernel.registers), is<size_t>(kernel.shared_bytes),
          is<size_t>(kernel.local_bytes), is<int>(kernel.max_threads), is<Dim3>(kernel.required_block),
          is<Dim3>(kernel.required_cluster), is<size_t>(kernel.constant_bytes), is<int>(kernel.min_blocks),
          is<int>(kernel.max_cluster_blocks), is<int>(kernel.barriers), is<optional<Spills>>(kernel.spills),
          is<bool>(kernel.needs_cluster), is<bool>(kernel.grid_counts_clusters)});
  const GlobalInfo global;
  fields(global, {is<string>(global.name), is<string>(global.symbol), is<string>(global.arch),
                  is<MemorySpace>(global.space, MemorySpace::device), is<Type>(global.type), is<size_t>(global.size)});
  const MemberInfo member;
  fields(member,
         {is<size_t>(member.module), is<string>(member.origin), is<MemberKind>(member.kind, MemberKind::cubin),
          is<string>(member.target), is<string>(member.version), is<Compression>(member.compression, Compression::none),
          is<size_t>(member.offset), is<size_t>(member.stored_bytes), is<size_t>(member.bytes)});
  const MemberContents contents;
  fields(contents, {is<vector<KernelInfo>>(contents.kernels), is<vector<GlobalInfo>>(contents.globals),
                    is<bool>(contents.relocatable)});
  const Origin origin;
  fields(origin, {is<string>(origin.compiler), is<string>(origin.target), is<CacheUse>(origin.cache, CacheUse::off),
                  is<string>(origin.cache_reason), is<vector<Path>>(origin.files), is<Strings>(origin.notes),
                  is<Dialect>(origin.dialect, Dialect::automatic), is<string>(origin.compiler_reason)});
  const Cost cost;
  fields(cost, {is<Phase>(cost.phase, Phase::driver_init), is<double>(cost.start_ms), is<double>(cost.ms),
                is<std::string_view>(cost.note)});
}

void pin_compile_structs() {
  const CompileOptions options;
  fields(options, {is<Strings>(options.targets),
                   is<Strings>(options.instantiate),
                   is<Strings>(options.defines),
                   is<vector<Path>>(options.include_dirs),
                   is<string>(options.gpu),
                   is<string>(options.standard),
                   is<bool>(options.line_info),
                   is<bool>(options.debug),
                   is<bool>(options.fast_math),
                   is<int>(options.max_registers),
                   is<Strings>(options.flags),
                   unset<vector<Input>>(options.link),
                   is<bool>(options.lto),
                   is<optional<ImageFormat>>(options.format),
                   is<double>(options.timeout_seconds),
                   is<CompilerChoice>(options.compiler, CompilerChoice::nvrtc),
                   unset<vector<Header>>(options.headers),
                   is<Strings>(options.pre_includes),
                   is<Dialect>(options.dialect, Dialect::automatic),
                   is<Strings>(options.without_headers)});
  const CompilerOptions compiler;
  fields(
      compiler,
      {is<Path>(compiler.toolkit), is<bool>(compiler.cache, true), is<Path>(compiler.cache_dir),
       is<optional<std::uint64_t>>(compiler.cache_bytes), is<size_t>(compiler.memory_cache_bytes, 67'108'864),
       is<bool>(compiler.shared_cache), is<bool>(compiler.explain_misses), is<bool>(compiler.precompiled_headers, true),
       is<int>(compiler.workers), is<Path>(compiler.worker_program), is<vector<Path>>(compiler.system_include_dirs)});
  const CompileJob job{.input = "k.cu"};
  fields(job, {has<Input>(job.input), has<CompileOptions>(job.options)});
  static_assert(default_gpu == "sm_90");
}

void pin_inspect_structs() {
  const SourceLine line;
  fields(line, {is<string>(line.file), is<int>(line.line)});
  const ControlCode code;
  fields(code, {is<int>(code.stall), is<bool>(code.yield), is<optional<int>>(code.write_barrier),
                is<optional<int>>(code.read_barrier), is<unsigned>(code.wait_mask)});
  const BarrierWait wait;
  fields(wait, {is<int>(wait.barrier), is<vector<std::uint32_t>>(wait.setters)});
  const SassInstruction sass;
  fields(sass,
         {is<std::uint32_t>(sass.address), is<string>(sass.label), is<string>(sass.predicate), is<string>(sass.opcode),
          is<string>(sass.operands), is<ControlCode>(sass.control), unset<vector<BarrierWait>>(sass.waits),
          is<SourceLine>(sass.source), is<SourceLine>(sass.call_site), is<bool>(sass.is_spill)});
  const SassListing listing;
  fields(listing,
         {is<string>(listing.symbol), is<string>(listing.arch), unset<vector<SassInstruction>>(listing.instructions)});
  const DisassembleOptions disassembling;
  fields(disassembling, {is<Strings>(disassembling.kernels), is<Path>(disassembling.nvdisasm)});
  const PtxLine ptx;
  fields(ptx, {is<string>(ptx.text), is<SourceLine>(ptx.source), is<SourceLine>(ptx.call_site)});
  const MixEntry mix;
  fields(mix, {is<string>(mix.group), is<string>(mix.kind), is<size_t>(mix.count)});
  const Advice advice;
  fields(advice, {is<AdviceKind>(advice.kind, AdviceKind::spills), is<string>(advice.message),
                  is<string>(advice.evidence), is<vector<SourceLine>>(advice.lines)});
  const AdviceOptions advising;
  fields(advising, {is<int>(advising.threads), is<size_t>(advising.shared_bytes)});
  const OccupancyOptions options;
  fields(options, {is<size_t>(options.shared_bytes), is<optional<int>>(options.carveout), is<string>(options.gpu)});
  const OccupancyStep step;
  fields(step, {is<int>(step.warps), is<optional<int>>(step.registers), is<optional<size_t>>(step.total_shared_bytes)});
  const Occupancy held;
  fields(held, {is<int>(held.threads), is<int>(held.blocks), is<int>(held.warps), is<int>(held.max_warps),
                is<vector<OccupancyLimit>>(held.limits), unset<optional<OccupancyStep>>(held.next)});
}

void pin_runtime_structs() {
  const DeviceInfo gpu;
  fields(gpu,
         {is<int>(gpu.ordinal), is<string>(gpu.name), is<string>(gpu.arch), is<int>(gpu.driver_version),
          is<size_t>(gpu.memory_bytes), is<int>(gpu.multiprocessors), is<int>(gpu.max_threads_per_block),
          is<int>(gpu.max_registers_per_block), is<size_t>(gpu.max_shared_bytes_per_block), is<Dim3>(gpu.max_block),
          is<Dim3>(gpu.max_grid), is<bool>(gpu.has_clusters), is<bool>(gpu.has_cooperative_launch)});
  const LaunchConfig config;
  fields(config, {is<Dim3>(config.grid), is<Dim3>(config.block), is<size_t>(config.shared_bytes),
                  has<StreamView>(config.stream), is<Dim3>(config.items), is<Dim3>(config.cluster),
                  is<bool>(config.cooperative), is<bool>(config.dependent), is<optional<int>>(config.priority),
                  is<optional<int>>(config.carveout)});
  expect(config.stream.native() == nullptr);
  const StreamOptions stream;
  fields(stream, {is<int>(stream.priority), is<bool>(stream.follows_default_stream)});
  const EventOptions event;
  fields(event, {is<bool>(event.timing), is<bool>(event.sleep)});
  const PinnedPoolOptions pool;
  fields(pool, {is<size_t>(pool.max_bytes, 268'435'456)});
  const PinnedPoolUsage usage;
  fields(usage, {is<size_t>(usage.max_bytes), is<size_t>(usage.pinned_bytes), is<size_t>(usage.held_bytes),
                 is<size_t>(usage.peak_bytes)});
  using Extents = vector<std::int64_t>;
  const TensorLayout layout;
  fields(layout,
         {is<Extents>(layout.shape), is<Extents>(layout.box), is<Extents>(layout.strides), is<Extents>(layout.steps),
          is<Scalar>(layout.type, Scalar::none), is<Swizzle>(layout.swizzle, Swizzle::none),
          is<size_t>(layout.l2_promotion_bytes), is<bool>(layout.fill_with_nan)});
  const WarmUpOptions warming;
  fields(warming, {is<size_t>(warming.printf_bytes), is<size_t>(warming.heap_bytes), is<size_t>(warming.stack_bytes),
                   is<size_t>(warming.shared_bytes)});
  const WarmUpCost cost;
  fields(cost, {is<WarmUpStep>(cost.step, WarmUpStep::code), is<double>(cost.ms), is<size_t>(cost.reserved_bytes),
                is<size_t>(cost.limit_bytes)});
  const WarmUp warm_up;
  fields(warm_up, {unset<vector<WarmUpCost>>(warm_up.steps)});
  static_assert(std::is_same_v<DeviceAddress, unsigned long long>);
}

void pin_timing_options(const TimingOptions& options, double seconds, double precision, size_t samples) {
  fields(options, {is<double>(options.max_seconds, seconds), is<double>(options.precision, precision),
                   is<size_t>(options.min_samples, samples), is<size_t>(options.max_samples, 10'000),
                   is<bool>(options.cold_cache, true)});
}

void pin_measure_structs() {
  using Queue = std::function<void(StreamView)>;
  const Distribution us;
  fields(us,
         {is<size_t>(us.count), is<double>(us.min), is<double>(us.max), is<double>(us.p50),
          is<optional<double>>(us.p95), is<optional<double>>(us.p99), is<double>(us.p50_low), is<double>(us.p50_high)});
  pin_timing_options({}, 1, 0.005, 100);
  const TimedWork work;
  fields(work, {unset<Queue>(work.launch), unset<Queue>(work.restore)});
  const Timing timing;
  fields(timing, {is<vector<double>>(timing.samples_us), has<Distribution>(timing.us), is<bool>(timing.stable),
                  is<Strings>(timing.throttling)});

  const TuningParameter parameter;
  fields(parameter, {is<string>(parameter.name), unset<vector<TuningValue>>(parameter.values)});
  const Variant variant;
  fields(variant, {is<vector<std::pair<string, string>>>(variant.values)});
  const VariantResult result;
  fields(result,
         {has<Variant>(result.variant), is<VariantStatus>(result.status, VariantStatus::ok), is<string>(result.reason),
          has<Distribution>(result.us), is<bool>(result.retimed), is<int>(result.max_registers)});
  const TuningProblem problem{.source = "k.cu"};
  fields(problem, {has<Input>(problem.source), is<string>(problem.kernel), is<string>(problem.size),
                   has<CompileOptions>(problem.options), is<Path>(problem.folder)});
  const TuningShard shard;
  fields(shard, {is<size_t>(shard.index), is<size_t>(shard.count, 1)});
  const TuningOptions options;
  fields(options,
         {unset<vector<TuningParameter>>(options.vary), unset<std::function<bool(const Variant&)>>(options.where),
          unset<std::function<void(const Kernel&, const Variant&, StreamView)>>(options.launch),
          unset<Queue>(options.restore), unset<std::function<bool(const Variant&)>>(options.check),
          unset<std::function<int(const Variant&)>>(options.max_registers),
          unset<std::function<void(const VariantResult&, size_t, size_t)>>(options.progress),
          is<size_t>(options.max_variants), is<double>(options.max_seconds), is<std::uint64_t>(options.seed),
          has<TuningShard>(options.shard), is<size_t>(options.leaders, 5), is<bool>(options.resume, true),
          has<TimingOptions>(options.timing), has<TimingOptions>(options.leader_timing)});
  pin_timing_options(options.timing, 0.1, 0.02, 20);
  pin_timing_options(options.leader_timing, 1, 0.005, 100);
  const Tuned tuned;
  fields(tuned, {has<Variant>(tuned.variant), is<string>(tuned.kernel), has<CompileOptions>(tuned.options),
                 has<Distribution>(tuned.us)});
  const Tuning tuning;
  fields(tuning, {unset<optional<Tuned>>(tuning.winner), unset<vector<VariantResult>>(tuning.results),
                  is<size_t>(tuning.untried)});
}

}  // namespace

void pin_enums() {
  begins({AdviceKind::spills, AdviceKind::local_array, AdviceKind::double_precision, AdviceKind::occupancy_cliff,
          AdviceKind::partial_warp},
         "spills local_array double_precision occupancy_cliff partial_warp");
  {
    using enum BinaryFormat;
    begins({ptx, cubin, fatbin, host_object, archive, shared_library, executable},
           "ptx cubin fatbin host_object archive shared_library executable");
  }
  begins({MemberKind::ptx, MemberKind::cubin, MemberKind::lto_ir, MemberKind::other}, "ptx cubin lto_ir other");
  begins({Compression::none, Compression::lz4, Compression::zstd, Compression::other}, "none lz4 zstd other");
  begins({Dialect::automatic, Dialect::nvcc, Dialect::nvrtc});
  begins({CompilerChoice::nvrtc, CompilerChoice::nvcc, CompilerChoice::automatic});
  {
    using enum Phase;
    begins({driver_init, context, read, cache, compile, link, module_load, resolve, warm_up, allocate, upload,
            first_launch, first_wait, download, instantiate, graph_upload},
           "driver_init context read cache compile link module_load resolve warm_up allocate upload first_launch "
           "first_wait download instantiate graph_upload");
  }
  {
    using enum ErrorCode;
    begins({io,         bad_image,   compile_failed, wrong_target,     not_found,     ambiguous,    bad_argument,
            bad_launch, bad_option,  limit_exceeded, unavailable,      out_of_memory, kernel_fault, timed_out,
            driver,     link_failed, cancelled,      compiler_crashed, bad_capture,   forked,       check_failed},
           "io bad_image compile_failed wrong_target not_found ambiguous bad_argument bad_launch bad_option "
           "limit_exceeded unavailable out_of_memory kernel_fault timed_out driver link_failed cancelled "
           "compiler_crashed bad_capture forked check_failed");
  }
  begins({ImageFormat::ptx, ImageFormat::cubin, ImageFormat::fatbin}, "ptx cubin fatbin");
  begins({ObjectFormat::ptx, ObjectFormat::cubin, ObjectFormat::fatbin, ObjectFormat::lto_ir, ObjectFormat::host_object,
          ObjectFormat::archive},
         "ptx cubin fatbin lto_ir host_object archive");
  begins({OccupancyLimit::warps, OccupancyLimit::registers, OccupancyLimit::shared_memory, OccupancyLimit::blocks,
          OccupancyLimit::barriers, OccupancyLimit::launch_bounds},
         "warps registers shared_memory blocks barriers launch_bounds");
  begins({CacheUse::off, CacheUse::hit, CacheUse::miss}, "off hit miss");
  {
    using enum Scalar;
    begins({none, boolean, i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64, f8e4m3, f8e5m2},
           "none bool i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64 f8e4m3 f8e5m2");
  }
  begins({TypeKind::unknown, TypeKind::integer, TypeKind::scalar, TypeKind::pointer, TypeKind::aggregate});
  begins({MemorySpace::device, MemorySpace::constant, MemorySpace::managed}, "device constant managed");
  begins({Swizzle::none, Swizzle::bytes_32, Swizzle::bytes_64, Swizzle::bytes_128});
  begins({VariantStatus::ok, VariantStatus::wrong, VariantStatus::faulted, VariantStatus::timed_out,
          VariantStatus::compile_failed, VariantStatus::cannot_launch},
         "ok wrong faulted timed_out compile_failed cannot_launch");
  begins({WarmUpStep::code, WarmUpStep::printf_buffer, WarmUpStep::heap, WarmUpStep::stack, WarmUpStep::queue},
         "code printf_buffer heap stack queue");
}

void pin_structs() {
  pin_image_structs();
  pin_compile_structs();
  pin_inspect_structs();
  pin_runtime_structs();
  pin_measure_structs();
}

}  // namespace cukload::test
