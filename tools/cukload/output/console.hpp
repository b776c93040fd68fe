#pragma once

// All that the command prints goes through here, so that no text from a file can drive the terminal.

#include "support/text.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::cli {

using detail::printable;

/// Writes to standard output.
void print(std::string_view text);
/// Sends all further printing to standard error, because the user has directed an output file to standard output.
void print_results_to_stderr() noexcept;
/// Writes one line. Line ends inside it are escaped.
void print_line(std::string_view line);
/// Writes one line, in bold on a terminal.
void print_heading(std::string_view line);
/// Writes an empty line, and then a heading.
void print_section(std::string_view heading);

/// Remembers the words that contain a line end, so that diagnostics can show each on one line. Call it before any
/// thread starts.
void note_multiline_words(std::span<const std::string> words);
/// Writes "cukload: <label>: <text>" to standard error.
void print_diagnostic(std::string_view label, std::string_view text);
/// Writes another program's or library's lines to standard error.
void print_log(std::string_view text);
/// Writes a compiler's own diagnostics to standard error.
void print_compiler_warnings(std::span<const std::string> warnings);

/// Tells on standard error how far a batch has come: in one redrawn line on a terminal, or else a line a step.
class Progress {
public:
  explicit Progress(std::size_t steps);

  /// Counts a step, and shows it.
  void advance(std::string_view what);
  /// Takes the line off the terminal, before anything else is printed.
  void hide() const;

private:
  void draw(std::string_view what) const;

  std::size_t steps_;
  std::size_t done_ = 0;
  bool redraws_;
};

using TableRow = std::vector<std::string>;
using TableRows = std::vector<TableRow>;

/// Rows with their columns lined up, each on one line after `indent`.
[[nodiscard]] std::string table(const TableRows& rows, std::string_view indent = "  ");

}  // namespace cukload::cli
