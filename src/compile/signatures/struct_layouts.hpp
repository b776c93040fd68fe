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
/// They come from the debug information of a second compile, to PTX with `-G`. That is made when a layout is first
/// asked for, and is cached like any other. For one thread at a time.
class StructLayouts {
public:
  /// Sources among `options.link` are read too.
  StructLayouts(Compiler compiler, const Input& input, CompileOptions options);

  /// Each is null if that compile fails or doesn't tell, and lasts as long as this does.
  [[nodiscard]] const Layout* of(const KernelInfo& kernel, std::size_t param);
  [[nodiscard]] const Layout* of(const GlobalInfo& global);

  /// The parameter's type. A symbol may only spell it as a member of a template, and then its layout tells what it is.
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

/// Whether it is a struct, or an array of them or a pointer to one, as far as its name tells.
[[nodiscard]] bool may_have_fields(const Type& type);

}  // namespace cukload::detail
