#include "options/reference_words.hpp"

#include "options/options.hpp"
#include "options/spelling.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace cukload::cli {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool is_file(std::string_view path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

int nesting(char c) { return static_cast<int>(c == '<' || c == '(') - static_cast<int>(c == '>' || c == ')'); }

/// Finds the colon after the longest prefix that names a file, so that spaces and quotes in a path need no quoting.
std::size_t colon_after_existing_file(std::string_view text) {
  for (std::size_t at = text.rfind(':'); at != nowhere && at > 0; at = text.rfind(':', at - 1)) {
    const std::string_view rest = text.substr(at + 1);
    const bool is_scope = rest.starts_with(':') && !rest.starts_with("::");
    if (!is_scope && is_file(text.substr(0, at))) return at;
  }
  return nowhere;
}

/// The last colon that is neither half of a `::` nor within the kernel's brackets.
std::size_t colon_before_kernel(std::string_view word) {
  int depth = 0;
  for (std::size_t at = word.size(); at-- > 0;) {
    depth += nesting(word[at]);
    if (word[at] != ':' || depth < 0) continue;
    if (at == 0 || word[at - 1] != ':') return at;
    --at;
  }
  return nowhere;
}

/// Takes the first word, and those that its open brackets reach into: "fill<int, 7>".
std::string take_name(std::vector<std::string>& words) {
  if (words.empty() || words.front().starts_with('-')) return {};
  std::string name;
  int depth = 0;
  do {
    for (const char c : words.front()) depth += nesting(c);
    name += (name.empty() ? "" : " ") + words.front();
    words.erase(words.begin());
  } while (depth > 0 && !words.empty());
  return name;
}

ReferenceWords split_reference(const std::string& text) {
  ReferenceWords reference{.text = text};
  std::string name;
  if (text.find_first_of("./") != nowhere && is_file(text)) {
    reference.file = text;
  } else if (const std::size_t end = colon_after_existing_file(text); end != nowhere) {
    reference.file = text.substr(0, end);
    const std::string rest = text.substr(end + 1);
    reference.words = split_words(rest);
    if (!rest.empty() && !detail::is_space(rest.front())) name = take_name(reference.words);
  } else {
    reference.words = split_words(text);
    name = take_name(reference.words);
    if (const std::size_t colon = colon_before_kernel(name); colon != nowhere) {
      reference.file = name.substr(0, colon);
      name.erase(0, colon + 1);
    } else if (name.find_first_of("./") != nowhere && is_file(name)) {
      reference.file = std::exchange(name, {});
    }
  }
  const Options own = parse_reference_words(reference.words);
  reference.settings = own.settings;
  reference.options_files = own.options_files;
  std::optional<std::string>& kernel = reference.settings.launch.kernel;
  if (!kernel && !name.empty()) kernel = name;
  const job::CheckSpec& checks = own.settings.checks;
  if (reference.file.value_or("x").empty() || (!reference.file && !kernel)) {
    detail::fail(ErrorCode::bad_option, "begin with KERNEL or FILE:KERNEL, as in 'naive.cu:gemm --block 16,16'");
  }
  const bool is_about_whole_run = !checks.prints.empty() || !checks.expects.empty() || !checks.rtols.empty() ||
                                  !checks.atols.empty() || own.show_source || own.no_cache ||
                                  !own.system_include_dirs.empty() || own.device.value_or(0) != 0;
  if (is_about_whole_run) {
    detail::fail(ErrorCode::bad_option,
                 "--print, --expect, --rtol, --atol, --show-source, --no-cache and --device belong outside the quotes");
  }
  return reference;
}

}  // namespace

std::string describe_reference(const std::string& text) { return "--against " + shell_quoted(text); }

ReferenceWords read_reference(const std::string& text) {
  try {
    return split_reference(text);
  } catch (const Error& error) {
    detail::fail(error.code(), "{}: {}", describe_reference(text), error.what());
  }
}

}  // namespace cukload::cli
