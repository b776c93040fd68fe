#include "job/reference/python/function_inputs.hpp"

#include <cukload/error.hpp>

#include <algorithm>
#include <cstring>

namespace cukload::job {
namespace {

InputArray array_at(const BufferSet& buffers, const AddressPlace& place) {
  const Array& data = buffers[place.buffer].data;
  const std::span<const std::byte> bytes = data.bytes().subspan(place.offset);
  return {.type = data.type(),
          .shape = place.offset == 0 ? data.shape() : Shape{bytes.size() / detail::size_of(data.type())},
          .bytes = bytes};
}

std::optional<FunctionInput> value_of(const Type& type, const Binding& binding, const BufferSet& buffers) {
  if (type.kind == TypeKind::pointer)
    return binding.places.empty() ? FunctionInput(nullptr) : array_at(buffers, binding.places.front());
  if (type.scalar == Scalar::none || !binding.places.empty()) return std::nullopt;
  const std::size_t size = detail::size_of(type.scalar);
  if (type.kind != TypeKind::scalar)
    return InputArray{.type = type.scalar, .shape = {binding.bytes.size() / size}, .bytes = binding.bytes};
  detail::Number number{.type = type.scalar};
  std::memcpy(&number.bits, binding.bytes.data(), size);
  return number;
}

std::optional<FunctionInput> value_of_macro(const NameTable& names, std::string_view name) {
  const auto found = names.find(name);
  if (found == names.end()) return std::nullopt;
  try {
    if (const auto number = Evaluator(names).evaluate(name, name)) return *number;
    return std::nullopt;
  } catch (const Error&) {
    return found->second.text.value_or("");
  }
}

}  // namespace

std::optional<FunctionInput> find_input(const Job& job, std::string_view name) {
  for (const Launch& launch : job.launches) {
    for (std::size_t i = 0; i < launch.plan.params.size(); ++i) {
      const Binding& param = launch.plan.params[i];
      if (param.name != name) continue;
      if (auto value = value_of(launch.plan.signature[i].type, param, job.buffers)) return value;
    }
    if (const auto place = job.buffers.locate(name)) return array_at(job.buffers, *place);
    for (const auto& [global, value, is_captured] : launch.globals) {
      if (global->name == name) return value_of(global->type, value, job.buffers);
    }
  }
  if (auto value = value_of_macro(job.names(), name)) return value;
  // Python's way to write a name that is one of its keywords, such as `in`.
  return name.ends_with('_') ? find_input(job, name.substr(0, name.size() - 1)) : std::nullopt;
}

std::vector<std::string> input_names(const Job& job) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(names, name) == 0 && find_input(job, name)) names.push_back(name);
  };
  for (const Launch& launch : job.launches) {
    for (const Binding& param : launch.plan.params) add(param.name);
    for (const GlobalSetting& setting : launch.globals) add(setting.global->name);
  }
  for (const PlannedBuffer& buffer : job.buffers) add(buffer.name);
  return names;
}

}  // namespace cukload::job
