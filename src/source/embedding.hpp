#pragma once

#include <cukload/dialect.hpp>

#include "source/snapshot.hpp"
#include "source/source_tree.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace cukload::detail {

/// The prefix of an embedded header's path. No such folder is ever read.
inline constexpr std::string_view embedded_folder = "/embedded/";

/// Where an `#include` led when the source was embedded.
struct EmbeddedInclude {
  std::string name{};
  bool is_angled = false;
  std::uint64_t file = 0;

  static auto fields(auto& self) { return std::tie(self.name, self.is_angled, self.file); }
};

struct EmbeddedFile {
  std::string path{};
  std::string text{};
  std::vector<EmbeddedInclude> includes{};  ///< Sorted.

  /// The index of the file that `header` names here, if that was embedded.
  [[nodiscard]] std::optional<std::uint64_t> find(const HeaderName& header) const;

  static auto fields(auto& self) { return std::tie(self.path, self.text, self.includes); }
};

/// A self-contained source, with its headers and the options that it was embedded with. Users' programs store these
/// fields, so changing them needs a new format version in compile/inputs/embedded.cpp.
struct Embedding {
  std::vector<EmbeddedFile> files{};  ///< The source comes first.
  std::vector<std::string> defines{};
  std::vector<std::string> instantiate{};
  std::string standard{};
  bool line_info = false;
  bool debug = false;
  bool fast_math = false;
  std::int32_t max_registers = 0;
  std::vector<std::uint64_t> pre_included{};  ///< As `SourceTree::pre_included`.
  std::vector<std::string> flags{};
  std::vector<std::string> without_headers{};
  Dialect dialect = Dialect::automatic;
  std::vector<NamedText> library_headers{};  ///< From `reached_library_headers`.
  std::string library_digest{};

  static auto fields_of_version_1(auto& self) {
    return std::tie(self.files, self.defines, self.instantiate, self.standard, self.line_info, self.debug,
                    self.fast_math, self.max_registers);
  }
  static auto fields(auto& self) {
    return std::tuple_cat(fields_of_version_1(self), std::tie(self.pre_included, self.flags, self.without_headers,
                                                              self.dialect, self.library_headers, self.library_digest));
  }
};

/// The tree's files, with paths that don't reveal the project's location, and with dead code removed.
[[nodiscard]] std::vector<EmbeddedFile> embedded_files(const SourceTree& tree);

}  // namespace cukload::detail
