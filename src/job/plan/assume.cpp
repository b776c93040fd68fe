// Values for the parameters that nobody gave.

#include "job/plan/arguments/fields.hpp"
#include "job/plan/arguments/match.hpp"
#include "job/plan/arguments/special_types.hpp"
#include "job/plan/arguments/tensor.hpp"
#include "job/plan/arguments/texture.hpp"
#include "job/plan/draft.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::job {
namespace {

[[noreturn]] void fail_missing(const PlanDraft& draft, const ValueTarget& target, std::string_view why,
                               std::string_view how) {
  detail::fail(ErrorCode::bad_argument, "{} needs a value for {}, and none can be assumed: {}. Give {}",
               draft.kernel->name, target.label(), why, fmt::format(fmt::runtime(how), target.name));
}

bool is_pointer(const ArgumentSlot& slot) {
  return slot.target.type.kind == TypeKind::pointer || (slot.value && slot.value->pointer);
}

bool is_output(std::span<const ArgumentSlot> params, const ArgumentSlot& slot) {
  if (slot.target.type.read_only) return false;
  if (const PointerDirection direction = direction_of(slot.target.name); direction != PointerDirection::unknown)
    return direction == PointerDirection::output;
  const ArgumentSlot* last = nullptr;
  bool has_const = false;
  bool has_named_output = false;
  std::size_t pointers = 0;
  for (const ArgumentSlot& other : params) {
    if (!is_pointer(other)) continue;
    ++pointers;
    last = &other;
    has_const = has_const || other.target.type.read_only;
    has_named_output = has_named_output || direction_of(other.target.name) == PointerDirection::output;
  }
  // Where nothing is const, a lone pointer is worked on in place, and the last of several takes the result.
  return has_const || (!has_named_output && pointers > 1 && last == &slot);
}

/// An integer input may be an index, into any buffer or along any extent.
std::uint64_t highest_index(const PlanDraft& draft, std::span<const ParameterFacts> facts) {
  std::uint64_t limit = std::min<std::uint64_t>(10, draft.problem.length);
  for (std::size_t index = 0; index < facts.size(); ++index) {
    if (facts[index].shape) limit = std::min(limit, facts[index].length());
    if (is_size(facts[index].role)) {
      limit = std::min(limit, draft.problem.values[index].value_or(facts[index].number.value_or(1)));
    }
  }
  return std::max<std::uint64_t>(limit, 1) - 1;
}

struct AssumedValue {
  std::string text;
  std::string reason;
  bool is_output = false;
};

AssumedValue assume_buffer(const PlanDraft& draft, const ArgumentSlot& slot, std::span<const ParameterFacts> facts) {
  const Type& type = slot.target.type;
  if (type.name.ends_with("**") || type.name.ends_with("* const*"))
    fail_missing(draft, slot.target, "it is an array of pointers", "them as in --buffer a=f32:rand:1M '{0}=[@a,null]'");
  if (type.scalar == Scalar::none) {
    fail_missing(
        draft, slot.target, "what it points to isn't known to be numbers",
        "{0}=TYPE:VALUE, such as {0}=f32:rand:1M or {0}=u8:zeros:1M; structs as '{0}=[{{1,2}},{{3,4}}]'; or {0}=null");
  }
  const std::uint64_t length = draft.problem.length;
  if (is_output(draft.settings.params, slot)) return {fmt::format("zeros:{}", length), "an output", true};
  if (detail::is_floating(type.scalar) || type.scalar == Scalar::boolean) {
    return {fmt::format("rand:{}", length), type.read_only ? "an input" : "in case it is read"};
  }
  return {fmt::format("rand:{}:0..{}", length, highest_index(draft, facts)),
          "an input, small in case it holds indices"};
}

std::string reason_for(const ProblemSize& problem, ParameterRole role) {
  if (role == ParameterRole::stride || role == ParameterRole::offset) return "for contiguous elements";
  if (!is_size(role)) return "for contiguous rows";
  if (!problem.source.empty()) return problem.source;
  return problem.kind == ProblemSize::Kind::matrix ? "a default extent" : "a default length";
}

void refuse_opaque(const PlanDraft& draft, const ValueTarget& target) {
  if (const auto why = why_unsupported(target)) {
    detail::fail(ErrorCode::bad_argument, "{} needs a value for {}, but {}", draft.kernel->name, target.label(), *why);
  }
  if (is_texture(target)) {
    fail_missing(draft, target, "it is a texture", "one as in --buffer x=f32:rand:512x512 {0}=tex:@x");
  }
}

AssumedValue assume_value(const PlanDraft& draft, std::size_t index, std::span<const ParameterFacts> facts) {
  const ArgumentSlot& slot = draft.settings.params[index];
  const ValueTarget& target = slot.target;
  const Type& type = target.type;
  if (const auto hidden = draft.hints.hidden.find(index); hidden != draft.hints.hidden.end()) {
    const auto& [value, reason] = hidden->second;
    if (value.empty()) fail_missing(draft, target, reason, "{0}=u8:zeros:BYTES");
    return {value, reason};
  }
  refuse_opaque(draft, target);
  if (type.kind == TypeKind::pointer) return assume_buffer(draft, slot, facts);
  if (is_tensor_map(target)) {
    fail_missing(draft, target, "its tensor and box aren't known",
                 "them as in --buffer x=f32:rand:512x512 {0}=tma:@x:64x64");
  }
  if (may_be_empty(target)) return {"", "an empty struct"};
  if (type.kind == TypeKind::aggregate && (type.scalar != Scalar::none || type.name == "dim3")) {
    fail_missing(draft, target, "it has several components", "them in order, as in {0}=1,2,3");
  }
  if (type.kind == TypeKind::aggregate) {
    if (const detail::Layout* const layout = target.layout ? target.layout() : nullptr)
      fail_missing(draft, target, "it is a struct of " + fields_text(*layout),
                   "each as {0}.FIELD=VALUE, or all in order with commas between");
    fail_missing(draft, target, "its fields aren't known",
                 "them in order, as in {0}=i64:10,f32:2.5,@buffer; or {0}=hex:BYTES; or an enum's number");
  }

  const bool untyped = type.kind == TypeKind::unknown;
  const std::string prefix = untyped ? fmt::format("i{}:", 8 * target.size) : "";
  if (const auto value = draft.problem.values[index]) {
    return {prefix + std::to_string(*value), reason_for(draft.problem, facts[index].role)};
  }
  if (type.kind != TypeKind::scalar && target.size == pointer_size) {
    fail_missing(draft, target, "the image doesn't say whether it is a pointer",
                 "a buffer with its type, such as {0}=f32:rand:1M or {0}=i32:zeros:1M, a number, such as {0}=i64:1, or "
                 "{0}=null");
  }
  if (detail::integer_of_size(target.size, true) == Scalar::none) {
    fail_missing(draft, target, "only its size is known", "its fields, as in {0}=i64:10,f32:2.5, or {0}=hex:BYTES");
  }
  return {prefix + std::string(usual_value(target)), "a usual value"};
}

/// Returns the words for the assumption.
std::string give_assumed(PlanDraft& draft, std::size_t index, std::span<const ParameterFacts> facts) {
  ArgumentSlot& slot = draft.settings.params[index];
  const auto [text, reason, is_output] = assume_value(draft, index, facts);
  slot.value.emplace(read_value(slot.target, text)).is_output = is_output;
  return fmt::format("{}={}, {}", slot.target.name, text, reason);
}

void note_short_buffers(PlanDraft& draft, std::span<const ParameterFacts> facts) {
  for (const auto& [pointer, bound] : draft.hints.bounds) {
    const ParameterFacts& buffer = facts[pointer];
    const std::uint64_t end = facts[bound].number.value_or(draft.problem.values[bound].value_or(0));
    if (!buffer.shape || buffer.length() >= end) continue;
    draft.plan.notes.push_back(fmt::format("{} has {}, but its index runs up to {}={}: the kernel may go past its end",
                                           buffer.name, detail::counted(buffer.length(), "element"), facts[bound].name,
                                           end));
  }
}

}  // namespace

void assume_param(PlanDraft& draft, ArgumentSlot& slot) {
  const auto index = static_cast<std::size_t>(&slot - draft.settings.params.data());
  draft.plan.assumptions.push_back(give_assumed(draft, index, facts_of(draft.settings)));
}

void assume_missing(PlanDraft& draft) {
  const std::vector<ParameterFacts> facts = facts_of(draft.settings);
  note_short_buffers(draft, facts);
  std::vector<std::string> assumptions;
  for (std::size_t index = 0; index < facts.size(); ++index) {
    if (!draft.settings.params[index].value) assumptions.push_back(give_assumed(draft, index, facts));
  }
  // The arguments read better before the launch.
  draft.plan.assumptions.insert(draft.plan.assumptions.begin(), assumptions.begin(), assumptions.end());
}

}  // namespace cukload::job
