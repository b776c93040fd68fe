#pragma once

#include "python/callee.hpp"

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace cukload::python {

/// The base of Python's `Kernel`. It puts a call's arguments in order, and finds the template instance for their
/// dtypes.
class Dispatch {
public:
  /// A parameter, and whether it is a table of pointers.
  using Decider = std::pair<std::size_t, bool>;

  /// `signature` is for messages. `deciders` are the parameters whose dtypes choose the instance.
  Dispatch(std::string signature, std::vector<std::string> names, std::vector<Decider> deciders) noexcept
      : signature_(std::move(signature)), names_(std::move(names)), deciders_(std::move(deciders)) {}

  /// The first call with some dtypes gets their `Callee` from `self._callee_for(types)`.
  void call(nb::handle self, const LaunchRequest& request, GivenArguments arguments);

private:
  struct Choice {
    nb::object object{};
    Callee* callee = nullptr;
  };

  [[nodiscard]] std::vector<PyObject*> in_order(GivenArguments arguments) const;
  [[nodiscard]] const Choice& choose(nb::handle self, std::span<PyObject* const> values);

  std::string signature_;
  std::vector<std::string> names_;
  std::vector<Decider> deciders_;
  std::map<std::string, Choice> choices_;  // By the deciders' `Scalar`s, as a character each. The GIL guards this.
  const Choice* only_choice_ = nullptr;    // Set by the first call of a kernel that has no deciders.
};

}  // namespace cukload::python
