#include "python/dispatch.hpp"

#include "image/arguments/scalar_types.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::python {
namespace {

/// The type of an array's elements, or of those of a list's first array.
Scalar element_type_of(nb::handle value, bool is_table) {
  const bool is_list = nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value);
  if (is_list) return nb::len(value) > 0 ? element_type_of(nb::object(value[0]), false) : Scalar::none;
  if (is_table) return Scalar::none;  // One array holds the addresses.
  const std::optional<ArrayView> array = view_of(value);
  return array ? array->scalar() : Scalar::none;
}

}  // namespace

std::vector<nb::handle> Dispatch::in_order(const nb::args& args, const nb::kwargs& kwargs) const {
  constexpr ErrorCode code = ErrorCode::bad_argument;
  if (args.size() > names_.size())
    detail::fail(code, "{} takes {}, but {} were given", signature_, detail::counted(names_.size(), "argument"),
                 args.size());
  std::vector<nb::handle> values(names_.size());
  std::size_t next = 0;
  for (const nb::handle value : args) values[next++] = value;
  for (const auto [key, value] : kwargs) {
    const std::string name = nb::str(key).c_str();
    const auto param = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
    if (param == names_.size()) detail::fail(code, "{} has no parameter {}", signature_, name);
    if (values[param].is_valid()) detail::fail(code, "{} got two values for {}", signature_, name);
    values[param] = value;
  }
  for (std::size_t param = next; param < values.size(); ++param) {
    if (values[param].is_valid()) continue;
    detail::fail(code, "{} takes {}, and got no value for {}", signature_, detail::counted(names_.size(), "argument"),
                 names_[param].empty() ? fmt::format("number {}", param + 1) : names_[param]);
  }
  return values;
}

const Dispatch::Choice& Dispatch::choose(nb::handle self, std::span<const nb::handle> values) {
  std::string key;
  for (const auto& [param, is_table] : deciders_) key += static_cast<char>(element_type_of(values[param], is_table));
  if (const auto found = choices_.find(key); found != choices_.end()) return found->second;
  nb::list types;
  for (const char scalar : key) {
    const std::string_view name = detail::scalar_type(static_cast<Scalar>(scalar)).cxx;
    types.append(nb::str(std::string(name).c_str()));
  }
  nb::object object = self.attr("_callee_for")(types);
  auto* callee = nb::cast<Callee*>(object);
  if (callee->info().params.size() != names_.size())
    detail::fail(ErrorCode::bad_argument, "{} has other parameters than {}; name the instance", callee->info().name,
                 signature_);
  return choices_.try_emplace(key, Choice{.object = std::move(object), .callee = callee}).first->second;
}

void Dispatch::call(nb::handle self, const LaunchRequest& request, const nb::args& args, const nb::kwargs& kwargs) {
  const std::vector<nb::handle> values = in_order(args, kwargs);
  const Choice& choice = choose(self, values);
  choice.callee->launch(choice.object, self, request, values);
}

}  // namespace cukload::python
