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
  if (is_list) {
    for (const nb::handle each : value) {
      if (!each.is_none()) return element_type_of(each, false);
    }
    return Scalar::none;
  }
  if (is_table) return Scalar::none;  // One array holds the addresses.
  const std::optional<ArrayView> array = view_of(value);
  return array ? array->scalar() : Scalar::none;
}

}  // namespace

std::vector<PyObject*> Dispatch::in_order(GivenArguments arguments) const {
  constexpr ErrorCode code = ErrorCode::bad_argument;
  const std::span args = arguments.positional;
  if (args.size() > names_.size())
    detail::fail(code, "{} takes {}, but {} were given", signature_, detail::counted(names_.size(), "argument"),
                 args.size());
  std::vector<PyObject*> values(args.begin(), args.end());
  values.resize(names_.size());
  for (std::size_t i = 0; i < arguments.names.size(); ++i) {
    const std::string name = arguments.name(i);
    const auto param = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
    if (param == names_.size()) detail::fail(code, "{} has no parameter {}", signature_, name);
    if (values[param] != nullptr) detail::fail(code, "{} got two values for {}", signature_, name);
    values[param] = arguments.named[i];
  }
  for (std::size_t param = args.size(); param < values.size(); ++param) {
    if (values[param] != nullptr) continue;
    detail::fail(code, "{} takes {}, and got no value for {}", signature_, detail::counted(names_.size(), "argument"),
                 names_[param].empty() ? fmt::format("number {}", param + 1) : names_[param]);
  }
  return values;
}

const Dispatch::Choice& Dispatch::choose(nb::handle self, std::span<PyObject* const> values) {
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

void Dispatch::call(nb::handle self, const LaunchRequest& request, GivenArguments arguments) {
  std::vector<PyObject*> ordered;
  std::span args = arguments.positional;
  if (!arguments.names.empty() || args.size() != names_.size()) args = ordered = in_order(arguments);
  const Choice& choice = only_choice_ != nullptr ? *only_choice_ : choose(self, args);
  if (deciders_.empty()) only_choice_ = &choice;
  choice.callee->launch(choice.object, self, request, args);
}

}  // namespace cukload::python
