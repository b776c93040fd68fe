#pragma once

#include "inspect/kernel_report.hpp"
#include "setup/input_file.hpp"

#include <set>
#include <string>
#include <string_view>

namespace cukload::cli {

/// The text of the files that line information names.
class SourceFiles {
public:
  explicit SourceFiles(const InputFile& input) : input_(input) {}

  /// Reads those that the report's listings name, if they are ordinary text files of modest size.
  void read_for(const KernelReport& report);
  [[nodiscard]] const SourceTexts& texts() const noexcept { return texts_; }
  /// Without its indentation. Empty if it isn't known.
  [[nodiscard]] std::string_view line(const SourceLine& place) const;

private:
  void read(const std::string& file);

  const InputFile& input_;
  std::set<std::string> tried_;
  SourceTexts texts_;
};

}  // namespace cukload::cli
