// Reads the words of one request.

#include "compile/signatures/struct_layouts.hpp"
#include "plan/draft.hpp"
#include "plan/expand.hpp"
#include "plan/match.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "values/number.hpp"

#include <algorithm>
#include <array>

namespace cukload::cli {
namespace {

using detail::fail;

Dim3 parse_extents(std::string_view text) {
  const std::vector<std::string_view> parts = detail::split(text, ',');
  if (parts.size() > 3 || (detail::contains(text, "x") && !detail::contains(text, "0x"))) {
    fail(ErrorCode::bad_argument, "it takes X, X,Y or X,Y,Z");
  }
  std::array<std::uint64_t, 3> extents{1, 1, 1};
  for (std::size_t axis = 0; axis < parts.size(); ++axis) {
    extents.at(axis) = parse_count(parts[axis]);
    if (extents.at(axis) == 0 || extents.at(axis) >= std::uint64_t{1} << 31U) {
      fail(ErrorCode::bad_argument, "an extent is from 1 to 2,147,483,647, not {}", parts[axis]);
    }
  }
  return {extents[0], extents[1], extents[2]};
}

int parse_int(std::string_view text) { return static_cast<int>(detail::to_double(parse_as(text, Scalar::i32))); }

/// An option that takes numbers.
struct Option {
  std::string_view name;
  std::optional<std::string> Request::* written;
  /// With no text, it unsets the option.
  void (*set)(Settings&, const std::string* text);
};

template <auto Member, auto Parse>
void set(Settings& settings, const std::string* text) {
  settings.*Member = {};
  if (text != nullptr) settings.*Member = Parse(*text);
}

constexpr auto options = std::to_array<Option>({
    {"--block", &Request::block, set<&Settings::block, parse_extents>},
    {"--grid", &Request::grid, set<&Settings::grid, parse_extents>},
    {"--shared", &Request::shared, set<&Settings::shared, parse_count>},
    {"--cluster", &Request::cluster, set<&Settings::cluster, parse_extents>},
    {"--priority", &Request::priority, set<&Settings::priority, parse_int>},
    {"--carveout", &Request::carveout, set<&Settings::carveout, parse_int>},
    {"--seed", &Request::seed, set<&Settings::seed, parse_count>},
});

bool has_slot(std::span<const Slot> slots, std::string_view name) {
  return std::ranges::any_of(slots, [name](const Slot& slot) { return slot.target.name == name; });
}

Slot read_buffer(const Settings& settings, const std::string& option, const Names& names) {
  const auto [name, text] = split_name(option);
  if (name.empty()) {
    fail(ErrorCode::bad_argument, "--buffer takes NAME=TYPE:VALUE, such as table=f32:rand:256, not '{}'", option);
  }
  if (has_slot(settings.buffers, name)) fail(ErrorCode::bad_argument, "--buffer {} is given twice; keep one", name);
  for (std::size_t index = 0; index < settings.params.size(); ++index) {
    if (name != settings.params[index].target.name && name != fmt::format("arg{}", index)) continue;
    fail(ErrorCode::bad_argument, "--buffer {} has a parameter's name; rename it, or leave out --buffer", name);
  }
  Slot slot{.target = {.name = std::string(name),
                       .type = {.kind = TypeKind::pointer, .name = "--buffer"},
                       .size = pointer_size}};
  slot.written = text;
  read_slot(slot, names, settings.written.folder);
  if (slot.value ? !slot.value->buffer : split_type(text).value.starts_with('@')) {
    fail(ErrorCode::bad_argument, "--buffer {} needs numbers of its own, not '{}'", name, text);
  }
  return slot;
}

/// The shape of the buffer that a pointer or tensor map has, or of what is left of the one that it points into.
std::optional<Shape> shape_behind(const Settings& settings, const Value& value, std::size_t hops_left) {
  if (value.buffer) return value.buffer->shape();
  if (value.table) return Shape{value.table->layout->count};
  if ((!value.pointer && !value.tensor) || value.references.empty() || hops_left == 0) return std::nullopt;
  const Reference& reference = value.references.front();
  for (const auto* slots : {&settings.params, &settings.buffers}) {
    for (std::size_t index = 0; index < slots->size(); ++index) {
      const Slot& slot = (*slots)[index];
      const bool by_position = slots == &settings.params && reference.name == fmt::format("arg{}", index);
      if (!slot.value || (slot.target.name != reference.name && !by_position)) continue;
      const Fact whole{.shape = shape_behind(settings, *slot.value, hops_left - 1)};
      if (!whole.shape || reference.elements == 0) return whole.shape;
      return Shape{whole.length() - std::min(whole.length(), reference.elements)};
    }
  }
  return std::nullopt;
}

}  // namespace

std::string read_slot(Slot& slot, const Names& names, const std::filesystem::path& folder) {
  const std::string written = slot.written.value_or("");
  Expansion expansion = expand_value(slot.target, written, names);
  slot.follows = expansion.follows;
  slot.size_follows = expansion.size_follows;
  if (!expansion.undecided.empty()) {
    slot.value.reset();
  } else if (!slot.value || expansion.text != slot.numbers) {
    try {
      slot.value = read_value(slot.target, expansion.text, folder);
    } catch (const Error& error) {
      if (expansion.text == written) throw;
      fail(error.code(), "{} (from '{}')", error.what(), written);
    }
    slot.numbers = std::move(expansion.text);
  }
  return expansion.undecided;
}

std::string read_options(Settings& settings, const Names& names, Reading reading) {
  std::string undecided;
  for (const Option& option : options) {
    const std::optional<std::string>& text = settings.written.*option.written;
    if (!text) continue;
    try {
      const Expansion expansion = expand_integers(*text, names);
      if (reading == Reading::those_that_follow && !expansion.follows) continue;
      option.set(settings, expansion.undecided.empty() ? &expansion.text : nullptr);
      if (undecided.empty()) undecided = expansion.undecided;
    } catch (const Error& error) {
      fail(error.code(), "can't use '{}' for {}: {}", *text, option.name, error.what());
    }
  }
  return undecided;
}

void merge_written(Request& typed, const Request& by_file) {
  for (const Option& option : options) {
    if (!(typed.*option.written)) typed.*option.written = by_file.*option.written;
  }
}

Settings read_request(const KernelInfo& kernel, const Request& request, const Settings* overriding,
                      const Hints& hints) {
  const Given given = overriding == nullptr ? Given::typed : Given::by_file;
  const auto texts = match_arguments(kernel, request.arguments);
  Settings settings{.cooperative = request.cooperative, .dependent = request.dependent, .written = request};
  for (Target& target : targets_of(kernel)) {
    const std::size_t index = settings.params.size();
    if (hints.layouts) {
      target.layout = [&hints, &kernel, index] { return hints.layouts->of(kernel, index); };
      target.type = hints.layouts->type_of(kernel, index);
    }
    Slot& slot = settings.params.emplace_back(Slot{.target = std::move(target)});
    const auto& text = texts[index];
    if (!text || (overriding != nullptr && overriding->params[index].stated() && is_data_file(*text))) continue;
    slot.written = *text;
    slot.given = given;
  }
  const Names names = names_of(settings);
  for (Slot& slot : settings.params) {
    if (slot.written) read_slot(slot, names, request.folder);
  }
  for (const std::string& option : request.buffers) {
    if (overriding != nullptr && has_slot(overriding->buffers, split_name(option).name)) continue;
    settings.buffers.push_back(read_buffer(settings, option, names));
    settings.buffers.back().given = given;
  }
  read_options(settings, names, Reading::all);
  return settings;
}

std::vector<Fact> facts_of(const Settings& settings) {
  std::vector<Fact> facts;
  for (const Slot& slot : settings.params) {
    const Value* const value = slot.value ? &*slot.value : nullptr;
    Fact& fact = facts.emplace_back(
        Fact{.name = slot.target.name, .role = role_of(slot.target, value), .named = slot.target.named});
    fact.size = fact.role == Role::pointer ? slot.target.type.element_size : slot.target.size;
    if (value == nullptr) continue;
    if (value->tensor) fact.role = Role::pointer;  // Its shape tells the sizes, as a buffer's does.
    if (value->buffer) fact.size = value->buffer->element_size();
    fact.shape = shape_behind(settings, *value, settings.params.size());
    if (value->number && !detail::is_floating(value->number->type)) {
      fact.number = detail::to_double(*value->number) < 0 ? 0 : times(value->number->bits, 1);
    }
  }
  return facts;
}

}  // namespace cukload::cli
