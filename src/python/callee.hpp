#pragma once

#include <cukload/kernel.hpp>

#include "image/arguments/layout.hpp"
#include "python/launch_request.hpp"
#include "python/pointer_rule.hpp"
#include "python/pointer_tables.hpp"
#include "python/program.hpp"

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace cukload::python {

/// One compiled kernel as Python calls it: how each argument is checked, and the kernel on each device.
class Callee {
public:
  /// `takes_strides` has an entry for each parameter.
  Callee(Program& program, const KernelInfo& info, const std::vector<bool>& takes_strides);

  [[nodiscard]] const KernelInfo& info() const noexcept { return info_; }

  /// Checks the arguments, of which there is one for each parameter, and launches. The first launch on a device calls
  /// `owner._load(self, device)` for the loaded kernel.
  void launch(nb::handle self, nb::handle owner, const LaunchRequest& request, std::span<PyObject* const> values);

  enum class Takes : std::uint8_t { number, array, arrays, anything, compound };

  [[nodiscard]] Takes takes(std::size_t param) const { return rules_.at(param).takes; }
  /// Whether the kernel may write to the parameter's array or arrays.
  [[nodiscard]] bool may_write(std::size_t param) const { return rules_.at(param).may_write; }

private:
  struct Rule {
    Takes takes = Takes::compound;
    detail::Layout layout{};
    PointerRule pointer{};  ///< For a table of pointers, the rule of each.
    bool may_write = false;
    bool takes_strides = false;
  };
  class Call;

  [[nodiscard]] static Rule rule_for(detail::Layout layout, bool takes_strides);
  [[nodiscard]] const Kernel& kernel_on(int device, nb::handle self, nb::handle owner);

  KernelInfo info_;
  std::vector<Rule> rules_;
  std::map<int, Kernel> loaded_;  // The GIL guards this.
  PointerTables tables_;
};

}  // namespace cukload::python
