#pragma once

#include "job/build/kernel_file.hpp"
#include "verbs/inspect/kernel_report.hpp"

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::cli {

/// The text of the files that line information names. A `#line` or `.file` can name any file, so only files that could
/// have been compiled are read.
class SourceFiles {
public:
  /// The arguments must outlive this object.
  SourceFiles(const job::KernelFile& input, const job::BuildSpec& build, const CompileOptions& compiled_with)
      : input_(input), build_(build), compiled_with_(compiled_with) {}

  /// Reads the files that the report's listings name, if they are ordinary text files of modest size.
  void read_for(const KernelReport& report);
  [[nodiscard]] const SourceTexts& texts() const noexcept { return texts_; }
  /// Without its indentation. Empty if it isn't known.
  [[nodiscard]] std::string_view line(const SourceLine& place) const;

private:
  struct Readable {
    std::set<std::filesystem::path> compiled{};
    std::vector<std::filesystem::path> toolkit_folders{};
    /// For code that was compiled elsewhere, whose sources aren't known: where files named like source may lie.
    std::vector<std::filesystem::path> project_folders{};
  };

  [[nodiscard]] Readable find_readable() const;
  [[nodiscard]] bool may_read(const std::filesystem::path& file);
  void read(const std::string& file);

  const job::KernelFile& input_;
  const job::BuildSpec& build_;
  const CompileOptions& compiled_with_;
  std::optional<Readable> readable_;
  std::set<std::string> tried_;
  SourceTexts texts_;
};

}  // namespace cukload::cli
