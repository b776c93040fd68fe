#include "compile/inputs/input_file.hpp"

#include "compile/inputs/input_state.hpp"
#include "compile/link/linker.hpp"
#include "image/binary/binary_state.hpp"
#include "support/access.hpp"
#include "support/costs.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

/// A standalone fatbin has no ELF sections that mark it as relocatable, so its content is checked too.
bool needs_linking(const EmbeddedFatbin& module) { return module.relocatable || must_be_linked(module.bytes.bytes()); }

/// Concatenates the wanted fatbins, which the linker then treats like an archive.
template <class Filter>
Object joined(const BinaryState& binary, const Filter& is_wanted) {
  ObjectState object{.name = binary.name(), .format = ObjectFormat::fatbin, .origin = {.files = binary.paths()}};
  for (const EmbeddedFatbin& module : binary.modules()) {
    if (is_wanted(module)) object.bytes += module.bytes.bytes();
  }
  return make_object(std::move(object));
}

}  // namespace

std::variant<Input, Binary> open_input(std::string name, FileBytes bytes, const PhaseTimer& timer) {
  if (holds_modules(bytes.view())) return make_binary(std::move(name), std::move(bytes));
  std::string content = std::move(bytes).whole(name);
  Costs costs;
  add_cost(costs, timer.stop());
  return read_input(std::move(name), std::move(content), std::move(costs));
}

bool is_relocatable(const Binary& binary) {
  const bool is_linked = binary.format() == BinaryFormat::executable || binary.format() == BinaryFormat::shared_library;
  return !is_linked && std::ranges::all_of(Access::state(binary)->modules(), needs_linking);
}

Input whole_input(const Binary& binary) {
  const BinaryState& state = *Access::state(binary);
  if (state.bytes().starts_with(thin_archive_magic)) return joined(state, [](const EmbeddedFatbin&) { return true; });
  const PhaseTimer timer(Phase::read);
  std::string content = copy_whole(state.name(), state.bytes());
  Costs costs;
  add_cost(costs, timer.stop());
  return read_input(state.name(), std::move(content), std::move(costs));
}

Input input_at(const Binary& binary, const MemberLocation& location) {
  if (location.fitness == MemberFitness::links) return joined(*Access::state(binary), needs_linking);
  return binary.image(location.member);
}

}  // namespace cukload::detail
