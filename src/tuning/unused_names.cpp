#include "tuning/unused_names.hpp"

#include "compile/compiler_state.hpp"
#include "compile/inputs/unit.hpp"
#include "support/access.hpp"
#include "support/text.hpp"

namespace cukload::detail {

std::size_t count_word(std::string_view text, std::string_view word) {
  std::size_t count = 0;
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_word(text[at - 1])) && (end == text.size() || !is_word(text[end]))) ++count;
  }
  return count;
}

std::vector<std::string> absent_from_source(std::vector<std::string> names, const Input& source,
                                            const CompileOptions& options, const Compiler& compiler) {
  const auto drop_those_in = [&](std::string_view text) {
    std::erase_if(names, [&](const std::string& name) { return count_word(text, name) > 0; });
  };
  drop_those_in(join(options.instantiate, " "));
  for (const Unit& unit : read_units(source, options, *Access::state(compiler))) {
    if (unit.tree() == nullptr) continue;
    if (!unit.tree()->untracked_because.empty()) return {};
    drop_those_in(join(unit.settings().defines, " "));
    for (const SourceFile& file : unit.tree()->files) drop_those_in(file.text);
  }
  return names;
}

}  // namespace cukload::detail
