#pragma once

#include "compile/nvcc/workspace.hpp"
#include "compile/source_request.hpp"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace cukload::detail {

/// A path prefix as nvcc prints it, and as the user wrote it.
struct PathAlias {
  std::string printed{};
  std::string original{};
};

/// A source, its headers and its options, put into a workspace.
///
/// nvcc passes its arguments through a shell and splits them at commas, so no argument may hold the user's text. Files
/// get plain names and a `#line`, and macros come from a header.
struct StagedSource {
  std::string file{};  ///< The path at which the caller must write `code`.
  std::string code{};
  std::string headers{};             ///< The text of the other files that were written.
  std::vector<std::string> words{};  ///< nvcc's options, but for the target, the output and the macros.
  /// The options that define the macros from the start, as nvcc's own `-D` does.
  std::vector<std::string> macro_words{};
  /// The options that define the macros after the runtime's headers, which a macro such as `T` breaks. Empty if no
  /// macro could break them.
  std::vector<std::string> late_macro_words{};
  std::vector<std::string> environment{};
  std::vector<PathAlias> aliases{};
  /// The user's folders, by the names of their links in the workspace.
  std::map<std::string, std::filesystem::path, std::less<>> links{};
};

/// Throws `bad_option` for a flag that has no meaning under nvcc.
[[nodiscard]] StagedSource stage(const SourceRequest& request, const HostEnvironment& host, const Workspace& workspace);

}  // namespace cukload::detail
