#include "output/console.hpp"

#include "support/text.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace cukload::cli {
namespace {

using detail::continues_character;

std::vector<std::string>& multiline_words() {
  static std::vector<std::string> names;
  return names;
}

std::FILE*& results_stream() {
  static std::FILE* stream = stdout;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)
  return stream;
}

/// Escapes line ends only inside the remembered words, since a diagnostic has line ends of its own.
std::string with_words_on_one_line(std::string text) {
  for (const std::string& name : multiline_words()) {
    const std::string whole = detail::one_line(name);
    for (auto at = text.find(name); at != std::string::npos; at = text.find(name, at + whole.size())) {
      text.replace(at, name.size(), whole);
    }
  }
  return text;
}

std::size_t width(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

void write(std::FILE* stream, std::string_view text, std::string_view style = {}) {
  const bool styled = !style.empty() && ::isatty(::fileno(stream)) != 0 && !detail::environment("NO_COLOR");
  const std::string safe = styled ? fmt::format("\x1b[{}m{}\x1b[0m", style, printable(text)) : printable(text);
  // Results and diagnostics keep their order when both go to one place.
  if (stream == stderr) std::fflush(stdout);
  std::fwrite(safe.data(), 1, safe.size(), stream);
}

}  // namespace

void print(std::string_view text) { write(results_stream(), text); }

void print_results_to_stderr() noexcept { results_stream() = stderr; }

void print_line(std::string_view line) { write(results_stream(), detail::one_line(line) + '\n'); }

void print_heading(std::string_view line) {
  write(results_stream(), detail::one_line(line), "1");
  write(results_stream(), "\n");
}

void print_section(std::string_view heading) {
  print("\n");
  print_heading(heading);
}

void note_multiline_words(std::span<const std::string> words) {
  for (const std::string& word : words) {
    // A message may give only a path's folder or its last part, or an option's value.
    const std::string_view value = std::string_view(word).substr(word.starts_with("--") ? word.find('=') + 1 : 0);
    for (const std::string_view part : detail::split(value, '/')) {
      if (detail::contains(part, "\n")) multiline_words().emplace_back(part);
    }
  }
}

void print_diagnostic(std::string_view label, std::string_view text) {
  write(stderr, fmt::format("cukload: {}:", label), label == "error" ? "1;31" : "1;33");
  write(stderr, " " + with_words_on_one_line(std::string(text)) + '\n');
}

void print_log(std::string_view text) { write(stderr, with_words_on_one_line(std::string(text))); }

void print_compiler_warnings(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) print_log(warning + '\n');
}

Progress::Progress(std::size_t steps)
    : steps_(steps), redraws_(::isatty(STDERR_FILENO) != 0 && detail::environment("TERM") != "dumb") {
  if (redraws_) draw("compiling");
}

void Progress::advance(std::string_view what) {
  ++done_;
  draw(what);
}

void Progress::hide() const {
  if (redraws_) std::fputs("\r\x1b[K", stderr);
}

void Progress::draw(std::string_view what) const {
  std::string line = printable(fmt::format("[{}/{}] {}", done_, steps_, what));
  std::ranges::replace_if(line, detail::is_space, ' ');
  if (!redraws_) {
    write(stderr, line + '\n');
    return;
  }
  // A line that wraps can't be redrawn.
  winsize window{};
  const std::size_t columns =
      ::ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 80U;
  std::size_t length = std::min(line.size(), columns - 1);
  while (length > 0 && continues_character(line[length])) --length;
  hide();
  write(stderr, line.substr(0, length));
}

std::string table(const TableRows& rows, std::string_view indent) {
  const auto cell = [](std::string_view text) { return printable(detail::one_line(text)); };
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], width(cell(row[i])));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string shown = cell(row[i]);
      line += shown;
      if (i + 1 < row.size()) line.append(widths[i] - width(shown) + 2, ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

}  // namespace cukload::cli
