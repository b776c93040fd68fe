#pragma once

#include <cukload/compile.hpp>

#include "image/arguments/debug_info.hpp"
#include "image/arguments/layout.hpp"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cukload::detail {

/// The fields of the structs that a source's kernels and globals have, as its compiler lays them out.
///
/// The layouts come from the debug information of a second compile, to PTX with `-G`. That compile runs when a layout
/// is first requested, and is cached like any other. Not thread-safe.
class StructLayouts {
public:
  /// Sources among `options.link` are read too.
  StructLayouts(Compiler compiler, const Input& input, CompileOptions options);

  /// These return null if the debug compile fails or doesn't describe the type. A layout lives as long as this object.
  [[nodiscard]] const Layout* of(const KernelInfo& kernel, std::size_t param);
  [[nodiscard]] const Layout* of(const GlobalInfo& global);

  /// The parameter's type. If the symbol names the type only as a member of a template, the layout supplies the
  /// details.
  [[nodiscard]] Type type_of(const KernelInfo& kernel, std::size_t param);

private:
  const std::vector<Layout>& find(const std::string& symbol, const std::string& arch);
  const DebugEntries& entries(std::size_t input, const std::string& arch);

  Compiler compiler_;
  std::vector<Input> inputs_;
  CompileOptions options_;
  std::map<std::pair<std::size_t, std::string>, DebugEntries> entries_;
  std::map<std::pair<std::string, std::string>, std::vector<Layout>> layouts_;
};

/// Whether the type looks like a struct, an array of structs or a pointer to a struct.
[[nodiscard]] bool may_have_fields(const Type& type);

}  // namespace cukload::detail
