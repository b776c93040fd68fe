#include "job/capture/replay_job.hpp"

#include "job/capture/captured_buffers.hpp"
#include "job/plan/arguments/fields.hpp"
#include "job/plan/arguments/match.hpp"
#include "job/plan/steps.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace cukload::job {
namespace {

using detail::fail;

std::span<const std::byte> bytes_in(std::string_view text) { return std::as_bytes(std::span(text)); }

Dim3 extents_of(const std::array<std::uint32_t, 3>& extents) {
  return extents[0] == 0 ? Dim3() : Dim3(extents[0], extents[1], extents[2]);
}

std::string hex_text(std::string_view bytes) {
  std::string text = "hex:";
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

/// The captured value, as a parameter of that type takes it.
ArgumentValue captured_value(std::string_view bytes, const Type& type, std::size_t index,
                             std::span<const CapturedPointer> pointers) {
  if (const std::string name = fmt::format("arg{}", index);
      std::ranges::count(pointers, name, &CapturedPointer::name) != 0 && type.kind != TypeKind::aggregate)
    return BufferAddress{.name = name};
  if (type.kind == TypeKind::pointer && bytes.find_first_not_of('\0') == std::string_view::npos) return "null";
  const Scalar scalar = type.kind == TypeKind::integer ? detail::integer_of_size(bytes.size(), true) : type.scalar;
  const bool is_number = type.kind == TypeKind::scalar || type.kind == TypeKind::integer;
  if (!is_number || detail::size_of(scalar) != bytes.size()) return hex_text(bytes);
  detail::Number number{.type = scalar};
  std::memcpy(&number.bits, bytes.data(), bytes.size());
  return number;
}

void require_captured_sizes(const Capture& capture, const KernelInfo& kernel) {
  if (std::ranges::equal(capture.arguments, kernel.params, {}, &std::string::size, &Parameter::size)) return;
  fail(ErrorCode::bad_image, "the capture is damaged: its arguments don't fit {}", kernel.signature());
}

void apply_types(std::span<const TypeSpec> types, std::vector<CapturedPointer>& pointers) {
  for (const TypeSpec& typed : types) {
    const auto named = std::ranges::find(pointers, typed.name, &CapturedPointer::name);
    if (named == pointers.end()) {
      std::vector<std::string> names;
      std::ranges::transform(pointers, std::back_inserter(names), &CapturedPointer::name);
      fail(ErrorCode::bad_argument, "--type: no pointer '{}'; the capture has {}", typed.name,
           detail::join(names, ", "));
    }
    for (CapturedPointer& pointer : pointers) {
      if (pointer.address == named->address) pointer.type = typed.type;
    }
  }
}

/// Gives each global its captured value, if the launch's module has it and the user didn't set it.
void set_captured_globals(const Capture& capture, Launch& launch) {
  for (const CapturedMemory& memory : capture.globals) {
    const auto global = std::ranges::find(launch.image.globals(), memory.symbol, &GlobalInfo::symbol);
    if (global == launch.image.globals().end() || global->size != memory.before.size() ||
        std::ranges::count(launch.globals, &*global, &GlobalSetting::global) != 0)
      continue;
    const std::span<const std::byte> bytes = bytes_in(memory.before);
    launch.globals.push_back(
        {.global = &*global,
         .value = {.name = global->name, .bytes = {bytes.begin(), bytes.end()}, .text = "captured"},
         .is_captured = true});
  }
}

Launch captured_launch(const std::shared_ptr<const BuiltFile>& build, const Capture& capture,
                       const KernelChoice& choice, std::span<const CapturedPointer> pointers) {
  if (build->gpu && build->gpu->arch != capture.arch) {
    fail(ErrorCode::wrong_target,
         "the launch was captured on {}, and this GPU is {}; only a kernel of --with can run here", capture.arch,
         build->gpu->arch);
  }
  const attach::LaunchShape& shape = capture.shape;
  Plan plan{.signature = choice.kernel->params,
            .config = {.grid = extents_of(shape.grid),
                       .block = extents_of(shape.block),
                       .shared_bytes = shape.shared_bytes,
                       .cluster = extents_of(shape.cluster),
                       .cooperative = shape.cooperative,
                       .dependent = shape.dependent}};
  if (shape.priority != 0) plan.config.priority = shape.priority;
  if (shape.carveout >= 0) plan.config.carveout = shape.carveout;
  for (std::size_t index = 0; index < plan.signature.size(); ++index) {
    const std::string& bytes = capture.arguments[index];
    const ArgumentValue value = captured_value(bytes, plan.signature[index].type, index, pointers);
    Binding& param = plan.params.emplace_back(Binding{.name = fmt::format("arg{}", index),
                                                      .bytes = {bytes_in(bytes).begin(), bytes_in(bytes).end()},
                                                      .text = text_of(value)});
    if (std::holds_alternative<detail::Number>(value)) define(plan.names, param.name + '=' + param.text);
    if (bytes.size() <= 8) continue;
    std::vector<std::string> parts{detail::counted(bytes.size(), "byte")};
    for (const CapturedPointer& pointer : pointers) {
      if (pointer.param == index) parts.push_back('@' + pointer.name);
    }
    param.text = '{' + detail::join(parts, ", ") + '}';
  }
  return {.build = build,
          .image = choice.image,
          .kernel = choice.kernel,
          .defaults = choice.defaults,
          .plan = std::move(plan)};
}

/// `bytes` is the captured value, which is all there is to go by if its type isn't known.
bool is_same_kind(const Type& own, const Type& captured, std::string_view bytes) {
  if (captured.kind != TypeKind::pointer && captured.kind != TypeKind::scalar) {
    const bool is_float = own.kind == TypeKind::scalar && detail::is_floating(own.scalar) && bytes.size() >= 4;
    return !is_float || !is_small_integer(bytes);
  }
  if (own.kind != captured.kind) return false;
  const bool are_known = own.scalar != Scalar::none && captured.scalar != Scalar::none;
  const bool are_integers = !detail::is_floating(own.scalar) && !detail::is_floating(captured.scalar) &&
                            detail::size_of(own.scalar) == detail::size_of(captured.scalar);
  return !are_known || own.scalar == captured.scalar || are_integers;
}

/// Gives the user's kernel each captured argument by position, and tells the pointers which numbers they point to.
void stand_in_arguments(const Capture& capture, const KernelInfo& captured, const KernelInfo& own, LaunchSpec& launch,
                        std::vector<CapturedPointer>& pointers) {
  const std::vector<ArgumentSpec> typed = gather_fields(launch.arguments);
  const std::vector<const ArgumentSpec*> given = match_arguments(own, typed);
  const std::vector<ValueTarget> targets = targets_of(own);
  const bool has_same_sizes = std::ranges::equal(own.params, captured.params, {}, &Parameter::size, &Parameter::size);
  for (std::size_t index = 0; index < targets.size(); ++index) {
    const ValueTarget& target = targets[index];
    if (given[index] == nullptr) {
      if (!has_same_sizes || !is_same_kind(target.type, captured.params[index].type, capture.arguments[index])) {
        fail(ErrorCode::bad_argument,
             "{} doesn't take the arguments of {}; give {}=VALUE, such as a number or the captured @{}",
             own.signature(), captured.signature(), target.name, pointers.empty() ? "arg0" : pointers.front().name);
      }
      launch.arguments.push_back(
          {.name = target.name, .value = captured_value(capture.arguments[index], target.type, index, pointers)});
    }
    const std::string text = text_of(given[index] != nullptr ? given[index]->value : launch.arguments.back().value);
    for (CapturedPointer& pointer : pointers) {
      if (text == '@' + pointer.name && pointer.type == Scalar::none) pointer.type = target.type.scalar;
    }
  }
}

void stand_in_shape(const attach::LaunchShape& shape, const LaunchSpec& by_file, LaunchSpec& launch) {
  if (!launch.shared && !by_file.shared) launch.shared = shape.shared_bytes;
  if (launch.grid || launch.block || by_file.grid || by_file.block) return;
  launch.grid = extents_of(shape.grid);
  launch.block = extents_of(shape.block);
  if (!launch.cluster && shape.cluster[0] != 0) launch.cluster = extents_of(shape.cluster);
  launch.cooperative = launch.cooperative || shape.cooperative;
}

}  // namespace

void plan_replay(const std::shared_ptr<const BuiltFile>& build, const JobSpec& spec, Job& job) {
  const Capture& capture = *spec.capture;
  const bool is_own_kernel = spec.file.capture() == nullptr;
  const KernelChoice choice = choose_kernel(*build, spec.launches.front().kernel);
  const Image original = is_own_kernel ? Image::bytes("the capture", bytes_in(capture.image)) : choice.image;
  const KernelInfo& captured = original.kernel(capture.symbol);
  require_captured_sizes(capture, captured);
  std::vector<CapturedPointer> pointers = pointers_in(capture, captured);

  JobSpec own = spec;
  if (is_own_kernel) {
    LaunchSpec& launch = own.launches.front();
    for (const ArgumentSpec& offered : std::exchange(own.offered, {})) {
      if (std::ranges::count(choice.kernel->params, offered.name, &Parameter::name) != 0)
        launch.arguments.push_back(offered);
    }
    stand_in_arguments(capture, captured, *choice.kernel, launch, pointers);
    stand_in_shape(capture.shape, choice.defaults->launch, launch);
  }
  apply_types(spec.types, pointers);
  job.capture = spec.capture;
  job.buffers = captured_buffers(capture, pointers);
  job.launches = is_own_kernel ? plan_steps(build, own, job.buffers, nullptr)
                               : std::vector{captured_launch(build, capture, choice, pointers)};
  set_captured_globals(capture, job.launches.front());
  std::vector<std::string>& notes = job.launches.front().plan.notes;
  for (const std::string& note : capture.notes) notes.push_back("in the captured launch, " + note);
}

ReferenceOutputs captured_outputs(const Job& job, const std::string& label) {
  ReferenceOutputs expected{.label = label};
  for (const PlannedBuffer& buffer : job.buffers) {
    const CapturedMemory* const memory = job.capture->allocation_at(buffer.address);
    if (memory == nullptr) continue;
    const std::string_view after = memory->after().substr(buffer.address - memory->address, buffer.data.bytes().size());
    expected.results.shown.push_back({.name = buffer.name,
                                      .data = Array::from_bytes(buffer.data.type(), bytes_in(after)),
                                      .is_touched = after != detail::as_text(buffer.data.bytes())});
  }
  const std::vector<GlobalInfo>& globals = job.image().globals();
  for (const CapturedMemory& memory : job.capture->globals) {
    const auto global = std::ranges::find(globals, memory.symbol, &GlobalInfo::symbol);
    expected.results.globals.push_back({.name = global != globals.end() ? global->name : memory.symbol,
                                        .data = Array::from_bytes(Scalar::u8, bytes_in(memory.after())),
                                        .is_touched = !memory.changed.empty()});
  }
  return expected;
}

}  // namespace cukload::job
