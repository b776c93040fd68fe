#pragma once

#include "compile/nvcc/workspace.hpp"
#include "compile/source_request.hpp"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace cukload::detail {

/// The start of a path as nvcc prints it, and what the user calls that.
struct PathAlias {
  std::string printed{};
  std::string original{};
};

/// A source, its headers and its options, put into a workspace.
///
/// nvcc gives its arguments to a shell and splits them at commas, so none of them holds the user's text: files have
/// plain names and a `#line`, and macros come from a header.
struct StagedSource {
  std::string file{};  ///< Where the source belongs. It is the caller's to write.
  std::string code{};
  std::string headers{};             ///< The text of all else that was written.
  std::vector<std::string> words{};  ///< nvcc's options, but for the target, the output and the macros.
  /// The options that define the macros from the start, as nvcc's own `-D` does.
  std::vector<std::string> macro_words{};
  /// The same, but after the runtime's headers, which a macro such as `T` breaks. Empty if no macro can.
  std::vector<std::string> late_macro_words{};
  std::vector<std::string> environment{};
  std::vector<PathAlias> aliases{};
  std::map<std::string, std::filesystem::path, std::less<>> links{};  ///< The user's folders, by their names here.
};

/// Throws `bad_option` for a flag that has no meaning under nvcc.
[[nodiscard]] StagedSource stage(const SourceRequest& request, const HostEnvironment& host, const Workspace& workspace);

}  // namespace cukload::detail
