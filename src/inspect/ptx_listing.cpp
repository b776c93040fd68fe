#include <cukload/listing.hpp>

#include "image/formats/ptx_lexer.hpp"
#include "inspect/file_name.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <unordered_map>
#include <unordered_set>

namespace cukload {
namespace detail {
namespace {

/// A file's number, a line and a column.
using LocPosition = std::array<std::uint64_t, 3>;

/// The functions and source files of a PTX module.
struct PtxOutline {
  std::unordered_map<std::string_view, std::string_view> functions{};  ///< Each definition's text.
  std::unordered_set<std::string_view> kernels{};
  std::unordered_map<std::uint64_t, std::string> files{};
};

/// Reads a function, from just after `.entry` or `.func`. The definition's text begins at `start`.
void read_function(PtxLexer& lexer, const char* start, bool is_kernel, PtxOutline& outline) {
  while (lexer.peek().kind != PtxToken::Kind::name) lexer.skip_item();
  const std::string_view name = lexer.take().text;
  while (!lexer.accept("{")) {
    if (lexer.accept(";")) return;
    // Of what may stand between the parameters and the body, only a pragma ends with a semicolon.
    if (lexer.accept(".pragma")) {
      while (!lexer.accept(";")) lexer.take();
    } else {
      lexer.skip_item();
    }
  }
  while (lexer.peek().text != "}") lexer.skip_item();
  outline.functions.emplace(name, std::string_view(start, lexer.take().text.data() + 1));
  if (is_kernel) outline.kernels.insert(name);
}

PtxOutline read_outline(std::string_view name, std::string_view text) {
  PtxOutline outline;
  PtxLexer lexer(name, text);
  while (lexer.peek().kind != PtxToken::Kind::end) {
    const char* start = lexer.peek().text.data();
    const bool has_linkage = lexer.accept(".visible") || lexer.accept(".weak");
    if (const bool is_kernel = lexer.accept(".entry"); is_kernel || lexer.accept(".func")) {
      read_function(lexer, start, is_kernel, outline);
    } else if (lexer.accept(".file")) {
      const std::uint64_t number = lexer.expect_integer("a file's number");
      const std::string_view quoted = lexer.expect(PtxToken::Kind::string, "a file's name");
      outline.files[number] = unescape_file_name(quoted.substr(1, quoted.size() - 2));
    } else if (!has_linkage) {
      lexer.skip_item();
    }
  }
  return outline;
}

class PtxLister {
public:
  PtxLister(std::string_view name, std::string_view text) : name_(name), outline_(read_outline(name, text)) {}

  std::vector<PtxLine> list(std::string_view kernel) && {
    queue_.push_back(kernel);
    // Listing a function adds its callees to the queue.
    for (std::size_t next = 0; next < queue_.size(); ++next) {  // NOLINT(modernize-loop-convert)
      if (next > 0) lines_.emplace_back();
      list_function(outline_.functions[queue_[next]]);
    }
    return std::move(lines_);
  }

private:
  void list_function(std::string_view text) {
    source_ = call_site_ = {};
    outermost_.clear();
    const char* unlisted = text.data();
    PtxLexer lexer(name_, text);
    while (lexer.peek().kind != PtxToken::Kind::end) {
      const std::string_view token = lexer.take().text;
      if (token == ".loc") {
        add_lines({unlisted, token.data()});
        unlisted = read_loc(lexer);
      } else if (outline_.functions.contains(token) && !outline_.kernels.contains(token) &&
                 queued_.insert(token).second) {
        queue_.push_back(token);
      }
    }
    add_lines({unlisted, text.data() + text.size()});
  }

  /// Adds the lines between two `.loc` directives. The first and last lines are shared with those directives, and are
  /// dropped if blank.
  void add_lines(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, '\n');
    for (std::size_t index = 0; index < parts.size(); ++index) {
      std::string_view line = parts[index];
      while (!line.empty() && is_space(line.back())) line.remove_suffix(1);
      if (line.empty() && (index == 0 || index + 1 == parts.size())) continue;
      lines_.push_back({.text = std::string(line), .source = source_, .call_site = call_site_});
    }
  }

  /// Reads `1 2 3, function_name LABEL + 4, inlined_at 1 5 6`, and returns the end of that text.
  const char* read_loc(PtxLexer& lexer) {
    const char* end = nullptr;
    const auto read_position = [&] {
      LocPosition position{};
      for (std::uint64_t& number : position) {
        end = lexer.peek().text.data() + lexer.peek().text.size();
        number = lexer.expect_integer("a file, a line and a column after .loc");
      }
      return position;
    };
    const LocPosition position = read_position();
    source_ = call_site_ = source_line(position);
    if (lexer.accept(",")) {
      while (!lexer.accept("inlined_at")) lexer.take();
      // The caller's own `.loc` came earlier, and says whether the caller was itself inlined.
      const LocPosition caller = read_position();
      const auto known = outermost_.find(caller);
      call_site_ = known == outermost_.end() ? source_line(caller) : known->second;
    }
    outermost_[position] = call_site_;
    return end;
  }

  [[nodiscard]] SourceLine source_line(const LocPosition& position) const {
    const auto file = outline_.files.find(position[0]);
    if (file == outline_.files.end() || position[1] == 0 || position[1] > INT_MAX) return {};
    return {.file = file->second, .line = static_cast<int>(position[1])};
  }

  std::string_view name_;
  PtxOutline outline_;
  std::vector<std::string_view> queue_;
  std::unordered_set<std::string_view> queued_;
  std::map<LocPosition, SourceLine> outermost_;
  SourceLine source_;
  SourceLine call_site_;
  std::vector<PtxLine> lines_;
};

}  // namespace
}  // namespace detail

std::vector<PtxLine> ptx_listing(const Image& ptx, std::string_view kernel) {
  if (ptx.format() != ImageFormat::ptx) {
    detail::fail(ErrorCode::bad_option,
                 "{} is a {}, not PTX; list a fatbin's PTX member, or compile for a target such as compute_90",
                 ptx.name(), to_string(ptx.format()));
  }
  const std::string_view text = detail::as_text(ptx.data());
  return detail::PtxLister(ptx.name(), text.substr(0, text.find('\0'))).list(ptx.kernel(kernel).symbol);
}

}  // namespace cukload
