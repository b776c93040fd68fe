#include "options/kernel_words.hpp"

#include "options/options.hpp"
#include "options/spelling.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <utility>

namespace cukload::cli {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool is_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

int nesting(char c) { return static_cast<int>(c == '<' || c == '(') - static_cast<int>(c == '>' || c == ')'); }

/// Finds the colon after the longest prefix that names a file, so that spaces and quotes in a path need no quoting.
std::size_t colon_after_existing_file(std::string_view text, const std::filesystem::path& folder) {
  for (std::size_t at = text.rfind(':'); at != nowhere && at > 0; at = text.rfind(':', at - 1)) {
    const std::string_view rest = text.substr(at + 1);
    const bool is_scope = rest.starts_with(':') && !rest.starts_with("::");
    if (!is_scope && is_file(folder / text.substr(0, at))) return at;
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

std::vector<std::string> take_later_launches(std::vector<std::string>& words) {
  constexpr std::string_view joined = "--then=";
  std::vector<std::vector<std::string>> launches;
  for (std::string& word : std::exchange(words, {})) {
    if (word == "--then") {
      launches.emplace_back();
    } else if (word.starts_with(joined)) {
      launches.push_back({word.substr(joined.size())});
    } else {
      (launches.empty() ? words : launches.back()).push_back(std::move(word));
    }
  }
  std::vector<std::string> texts;
  for (std::vector<std::string>& launch : launches) {
    // A lone word may be a whole launch in quotes.
    if (launch.size() > 1) std::ranges::transform(launch, launch.begin(), shell_quoted);
    texts.push_back(detail::join(launch, " "));
  }
  return texts;
}

}  // namespace

KernelWords split_kernel_words(const std::string& text, const std::filesystem::path& folder) {
  KernelWords split;
  std::string& name = split.kernel;
  if (text.find_first_of("./") != nowhere && is_file(folder / text)) {
    split.file = text;
  } else if (const std::size_t end = colon_after_existing_file(text, folder); end != nowhere) {
    split.file = text.substr(0, end);
    const std::string rest = text.substr(end + 1);
    split.words = split_words(rest);
    if (!rest.empty() && !detail::is_space(rest.front())) name = take_name(split.words);
  } else {
    split.words = split_words(text);
    name = take_name(split.words);
    if (const std::size_t colon = colon_before_kernel(name); colon != nowhere) {
      split.file = name.substr(0, colon);
      name.erase(0, colon + 1);
    } else if (name.find_first_of("./") != nowhere && is_file(folder / name)) {
      split.file = std::exchange(name, {});
    }
  }
  split.later = take_later_launches(split.words);
  return split;
}

void add_step(const std::string& text, job::JobSettings& into) {
  std::vector<job::LaunchSpec>& later = into.later ? *into.later : into.later.emplace();
  std::vector<std::string> texts{text};
  for (std::size_t next = 0; next < texts.size() && !detail::trim(texts[next]).empty(); ++next) {
    const KernelWords split = split_kernel_words(texts[next], into.launch.folder);
    if (split.file.value_or("x").empty() || (!split.file && split.kernel.empty()))
      detail::fail(ErrorCode::bad_option, "begin with KERNEL or FILE:KERNEL, as in 'add_offsets --block 256'");
    job::JobSettings own{.launch = {.folder = into.launch.folder}, .checks = into.checks};
    parse_step_words(split.words, own);
    if (!split.kernel.empty()) own.launch.kernel = split.kernel;
    if (split.file) own.launch.file = (into.launch.folder / *split.file).string();
    later.push_back(std::move(own.launch));
    into.checks = std::move(own.checks);
    texts.insert(texts.end(), split.later.begin(), split.later.end());
  }
}

}  // namespace cukload::cli
