#pragma once

#include "source/launches/host_program.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail::launches {

/// A family of skeleton declarations that share a name.
enum class Group : char {
  root = 'r',
  function = 'f',         ///< The overloads of a free function.
  method = 'm',           ///< Methods that aren't templates themselves, which need no argument but their object.
  method_template = 't',  ///< The first argument of a method is a pointer to its object.
  hidden = 'h',           ///< Never written: only what they would launch is of interest.
  function_result = 'v',  ///< Prototypes that give the type of a call.
  method_result = 'w',
  imitation = 'c',  ///< A class with only the members that skeletons name.
  site = 's',       ///< No declaration, but a comment that shows that a site has a statement.
};

/// `__cukload_f_name`. Skeleton text is its own record of what it depends on, since it holds these names.
[[nodiscard]] std::string own_name(Group group, std::string_view name);

/// A place in host code that may instantiate a kernel, by itself or through other templates.
struct LaunchSite {
  enum class Kind : std::uint8_t {
    kernel,
    constant,  ///< A variable template or static member that names a kernel. The device may have it as it is.
    function,
    method,
    method_template,
    object,          ///< It names a class, whose constructors and the like launch.
    hidden,          ///< It may call what can't be followed.
    lambda_call,     ///< Of a local generic lambda.
    parameter_call,  ///< Of what may be a caller's generic lambda.
  };

  Kind kind = Kind::kernel;
  std::size_t at = 0;            ///< Its name.
  const Scope* scope = nullptr;  ///< Where a kernel or a function is declared.

  /// The name of the comment that marks its statement.
  [[nodiscard]] std::string mark() const;
};

/// In the order of the text.
[[nodiscard]] std::vector<LaunchSite> find_sites(const HostProgram& program, const ParsedFunction& function);

}  // namespace cukload::detail::launches
