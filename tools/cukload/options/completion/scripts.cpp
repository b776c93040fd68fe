#include "options/completion/scripts.hpp"

#include "completion_scripts.h"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <array>

namespace cukload::cli {
namespace {

struct Shell {
  std::string_view name;
  std::string_view script;
};

constexpr std::array shells{Shell{"bash", embedded::script_sh}, Shell{"zsh", embedded::script_zsh},
                            Shell{"fish", embedded::script_fish}};

}  // namespace

std::vector<std::string> shell_names() {
  std::vector<std::string> names;
  names.reserve(shells.size());
  for (const Shell& shell : shells) names.emplace_back(shell.name);
  return names;
}

std::string_view completion_script(std::string_view shell) {
  for (const auto& [name, script] : shells) {
    if (name == shell) return script;
  }
  detail::fail(ErrorCode::bad_option, "there is no completion for '{}'; write one of {}", shell,
               detail::join(shell_names(), ", "));
}

}  // namespace cukload::cli
