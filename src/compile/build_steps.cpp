// What a build does when the cache has nothing: choose targets, compile, link and pack.

#include "compile/build.hpp"
#include "compile/compiler_choice.hpp"
#include "compile/link/libdevice.hpp"
#include "compile/link/units.hpp"
#include "compile/nvrtc/toolkit_headers.hpp"
#include "compile/target_choice.hpp"
#include "support/costs.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

bool has_source(std::span<const Unit> units) {
  return std::ranges::any_of(units, [](const Unit& unit) { return unit.tree() != nullptr; });
}

bool needs_specific_variant(const Unit& unit, const Target& target) {
  if (unit.tree() != nullptr) {
    return std::ranges::any_of(unit.tree()->files,
                               [](const SourceFile& file) { return file.content->asks_for_specific_variant; });
  }
  const std::string ending = fmt::format("_{}a", target.number);
  if (const Image* image = unit.image()) {
    return std::ranges::any_of(image->targets(), [&](const std::string& held) { return held.ends_with(ending); });
  }
  return unit.object()->origin().target.ends_with(ending) ||
         needs_specific_target(unit.name(), unit.format(), unit.bytes(), target.number);
}

/// Appends the messages that aren't yet known, since several targets give the same warnings and notes.
void add_new(std::vector<std::string>& known, std::vector<std::string>& more) {
  for (std::string& text : more) {
    if (std::ranges::find(known, text) == known.end()) known.push_back(std::move(text));
  }
}

/// Merges everything but the bytes of `part` into `whole`.
void merge(Artifact& whole, Artifact& part) {
  if (whole.compiler.empty() || (part.compiler == "nvcc" && whole.compiler != "nvcc")) {
    whole.compiler = part.compiler;
    whole.dialect = part.dialect;
    whole.compiler_reason = part.compiler_reason;
  }
  std::ranges::move(part.facts, std::back_inserter(whole.facts));
  add_new(whole.warnings, part.warnings);
  add_new(whole.notes, part.notes);
}

}  // namespace

Target Build::automatic_target() {
  Target target{.number = parse_target(options_.gpu.empty() ? default_gpu : options_.gpu).number};
  if (has_source(units_)) target = target_for_gpu(target.number, compiler_.dispatcher().nvrtc().architectures());
  if (has_specific_variant(target) &&
      std::ranges::any_of(units_, [&](const Unit& unit) { return needs_specific_variant(unit, target); })) {
    target.variant = Target::Variant::specific;
  }
  return target;
}

Artifact Build::make_image_artifact() {
  const Unit& first = units_.front();
  if (units_.size() == 1 && first.image() != nullptr && first.format() != ObjectFormat::ptx) {
    const Image& image = *first.image();
    if (options_.format == ImageFormat::fatbin && image.format() == ImageFormat::cubin) {
      return {.bytes = make_fatbin(compiler_.toolkit(), {&image, 1}), .target = image.targets().front()};
    }
    fail(ErrorCode::bad_option, "can't make {} from {}, which is a finished {}; compile its source or its PTX",
         image_kind(), first.name(), to_string(image.format()));
  }
  return make_for_each_target([this](const Target& target) { return make_for(target); });
}

Artifact Build::make_for_each_target(const std::function<Artifact(const Target&)>& make) {
  const bool is_automatic = options_.targets.empty();
  const PhaseTimer opening(Phase::compile);
  std::vector<Target> targets;
  if (is_automatic) targets.push_back(automatic_target());
  for (const std::string& name : options_.targets) {
    if (const Target target = parse_target(name); std::ranges::find(targets, target) == targets.end())
      targets.push_back(target);
  }
  const bool packs = options_.format ? options_.format == ImageFormat::fatbin : targets.size() > 1;
  if (!packs && targets.size() > 1) {
    fail(ErrorCode::bad_option, "a {} is for one target, not {}; make a fatbin", image_kind(), targets_asked());
  }

  Artifact whole;
  std::vector<Image> members;
  for (Target target : targets) {
    if (options_.format && !packs) target.is_ptx = options_.format == ImageFormat::ptx;
    const auto known = has_source(units_) ? compiler_.dispatcher().nvrtc().architectures() : std::vector<int>();
    if (!known.empty()) {
      require_supported(target, known);
      require_supported(units_.front().settings().arch_for(target), known);
    }
    compile_start_ms_ = members.empty() ? opening.stop().start_ms : now_ms();
    Artifact part = make_or_suggest_target(target, is_automatic, known, make);
    if (!packs) return part;
    whole.target += (members.empty() ? "" : ",") + part.target;
    members.push_back(make_image(read_image(units_.front().name(), std::move(part.bytes))));
    merge(whole, part);
  }
  whole.bytes = make_fatbin(compiler_.toolkit(), members);
  return whole;
}

Artifact Build::make_for(const Target& target) {
  const Unit& first = units_.front();
  if (units_.size() == 1 && target.is_ptx && first.image() != nullptr) {
    return {.bytes = std::string(first.bytes()), .target = first.image()->targets().front()};
  }
  // NVRTC optimises a lone source as a whole anyway, so LTO would only add a step.
  const bool is_linked = first.settings().links_separately && !target.is_ptx;
  if (units_.size() > 1 || first.tree() == nullptr || is_linked) return link_for(target);
  try {
    return compile_unit(first, options_, target, false);
  } catch (const CompileError& error) {
    if (!needs_device_runtime(error.log())) throw;
  }
  return link_for(target);
}

NvrtcResult Build::run_nvrtc(NvrtcJob& job) {
  Cache* const cache = compiler_.cache();
  if (cache == nullptr || !job.is_self_contained) return compiler_.dispatcher().run(job, place_, stop_);
  const TrackedFiles headers = toolkit_headers_of(job, compiler_.toolkit(), *cache);
  job.toolkit_digest = headers.digest();
  NvrtcResult result = compiler_.dispatcher().run(job, place_, stop_);
  dependencies_.add(headers);
  if (!headers.unchanged()) dependencies_.prevent_reuse();
  return result;
}

Artifact Build::compile_unit(const Unit& unit, const CompileOptions& options, const Target& target, bool relocatable) {
  // The first compile's time includes opening NVRTC.
  const double start_ms = std::exchange(compile_start_ms_, std::nullopt).value_or(now_ms());
  const auto index = static_cast<std::size_t>(&unit - units_.data());
  const CompileOptions own_options = unit.own_options(options);
  const SourceRequest request{.unit = unit,
                              .options = own_options,
                              .toolkit = compiler_.toolkit(),
                              .stop = stop_,
                              .dependencies = dependencies_,
                              .target = target,
                              .linkage = relocatable ? Linkage::relocatable : Linkage::whole,
                              .cuda_version = compiler_.dispatcher().nvrtc().version(),
                              .tracks_headers = compiler_.cache() != nullptr,
                              .compiled_text = compiled_texts_ != nullptr ? &compiled_texts_->at(index) : nullptr,
                              .header_summaries = &compiler_.header_summaries()};
  const auto run = [this](NvrtcJob& job) { return run_nvrtc(job); };
  Artifact artifact = compile_source(request, run);
  add_cost(costs_, {.phase = Phase::compile, .start_ms = start_ms, .ms = now_ms() - start_ms});
  return artifact;
}

Artifact Build::link_for(const Target& target) {
  // Only LTO can join code into PTX.
  LinkJob job{.target = to_string(target),
              .lto = options_.lto || target.is_ptx,
              .debug = options_.debug,
              .line_info = options_.line_info,
              .fast_math = options_.fast_math,
              .max_registers = options_.max_registers,
              .flags = units_.front().settings().for_nvrtc,
              .ptxas_options = units_.front().settings().ptxas_options,
              .may_want_libdevice = !target.is_ptx};
  CompileOptions part_options = options_;
  part_options.lto = job.lto;
  Artifact whole{.target = job.target};
  for (const Unit& unit : units_) {
    if (unit.tree() == nullptr) {
      job.parts.push_back({.name = unit.name(), .format = unit.format(), .bytes = std::string(unit.bytes())});
      continue;
    }
    // Each source is also cached by itself, so changing one source doesn't recompile the others.
    const auto make = [&] { return compile_unit(unit, part_options, target, true); };
    Artifact part = find_or_make({&unit, 1}, part_options, part_kind, job.target, make).artifact;
    compile_start_ms_.reset();
    if (job.lto) job.lto_ir_version = compiler_.dispatcher().nvrtc().version();
    part_options.instantiate.clear();  // Template instances apply only to the first source.
    job.parts.push_back({.name = unit.name(),
                         .format = job.lto ? ObjectFormat::lto_ir : ObjectFormat::cubin,
                         .bytes = std::move(part.bytes)});
    merge(whole, part);
  }

  const PhaseTimer timer(Phase::link);
  LinkResult linked = compiler_.dispatcher().run(job, place_, stop_);
  if (!linked.wanted_from_libdevice.empty()) {
    const NvrtcJob functions = libdevice_job(linked.wanted_from_libdevice, target, job.fast_math);
    job.parts.push_back(
        libdevice_part(compiler_.dispatcher().run(functions, place_, stop_), linked.wanted_from_libdevice));
    job.may_want_libdevice = false;
    linked = compiler_.dispatcher().run(job, place_, stop_);
  }
  add_cost(costs_, timer.stop());
  whole.bytes = std::move(linked.output);
  std::ranges::move(linked.warnings, std::back_inserter(whole.warnings));
  return whole;
}

}  // namespace cukload::detail
