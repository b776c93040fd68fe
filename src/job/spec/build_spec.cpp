#include "job/spec/build_spec.hpp"

#include "source/macro_name.hpp"

#include <algorithm>
#include <tuple>

namespace cukload::job {
namespace {

template <class Item>
void append_all(std::vector<Item>& list, const std::vector<Item>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

}  // namespace

CompileOptions BuildSpec::options() const {
  CompileOptions all = compile;
  all.standard = standard.value_or("");
  all.compiler = compiler.value_or(CompilerChoice::automatic);
  all.dialect = dialect.value_or(Dialect::automatic);
  all.max_registers = max_registers.value_or(0);
  return all;
}

BuildSpec with_changes(BuildSpec base, const BuildSpec& changes) {
  CompileOptions& compile = base.compile;
  const CompileOptions& more = changes.compile;
  if (!more.targets.empty()) compile.targets = more.targets;
  std::erase_if(compile.defines, [&](const std::string& macro) {
    return std::ranges::find(more.defines, detail::macro_name(macro), detail::macro_name) != more.defines.end();
  });
  append_all(compile.defines, more.defines);
  append_all(compile.include_dirs, more.include_dirs);
  append_all(compile.flags, more.flags);
  append_all(compile.without_headers, more.without_headers);
  append_all(base.links, changes.links);
  for (const auto flag :
       {&CompileOptions::line_info, &CompileOptions::debug, &CompileOptions::fast_math, &CompileOptions::lto}) {
    compile.*flag = compile.*flag || more.*flag;
  }
  if (more.timeout_seconds > 0) compile.timeout_seconds = more.timeout_seconds;
  if (changes.standard) base.standard = changes.standard;
  if (changes.compiler) base.compiler = changes.compiler;
  if (changes.dialect) base.dialect = changes.dialect;
  if (changes.max_registers || changes.register_cap) {
    base.max_registers = changes.max_registers;
    base.register_cap = changes.register_cap;
  }
  return base;
}

bool gives_same_code(const BuildSpec& one, const BuildSpec& other) {
  const auto parts = [](const CompileOptions& of) {
    return std::tie(of.targets, of.defines, of.include_dirs, of.flags, of.without_headers, of.line_info, of.debug,
                    of.fast_math, of.lto, of.standard, of.compiler, of.dialect, of.max_registers);
  };
  return parts(one.options()) == parts(other.options()) && one.register_cap == other.register_cap &&
         one.links == other.links;
}

}  // namespace cukload::job
