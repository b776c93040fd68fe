#include "options/spelling.hpp"

#include "image/target.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::cli {
namespace {

using namespace std::string_view_literals;

constexpr std::array nvcc_options{"-arch"sv,    "-std"sv, "-lineinfo"sv, "-use_fast_math"sv, "-maxrregcount"sv,
                                  "-gencode"sv, "-dc"sv,  "-rdc"sv,      "-dlto"sv};

// No word of a command line can hold a NUL, so this can't be mistaken for something typed.
constexpr char shield = '\0';

bool is_negative_number(std::string_view word) {
  return word.size() > 1 && word[0] == '-' &&
         (detail::is_digit(word[1]) || word[1] == '.' || word.starts_with("-inf") || word.starts_with("-nan"));
}

}  // namespace

std::vector<std::string> respelled(std::span<const std::string> words) {
  std::vector<std::string> result;
  for (const std::string& word : words) {
    if (std::ranges::find(nvcc_options, std::string_view(word).substr(0, word.find('='))) != nvcc_options.end()) {
      result.push_back('-' + word);
    } else if (is_negative_number(word) || word.empty() || word.starts_with('[')) {
      result.push_back(shield + word);
    } else {
      result.push_back(word);
    }
  }
  return result;
}

std::string unshielded(std::string word) {
  if (word.starts_with(shield)) word.erase(0, 1);
  return word;
}

std::vector<std::string> gencode_targets(std::string_view value) {
  constexpr std::string_view arch_key = "arch=";
  constexpr std::string_view code_key = ",code=";
  const std::size_t code_start = value.find(code_key);
  if (!value.starts_with(arch_key) || code_start == std::string_view::npos) {
    detail::fail(ErrorCode::bad_option, "can't read '{}'; write arch=compute_90,code=sm_90", value);
  }
  const detail::Target arch = detail::parse_target(value.substr(0, code_start).substr(arch_key.size()));
  std::string codes(value.substr(code_start + code_key.size()));
  std::erase_if(codes, [](char c) { return c == '[' || c == ']' || c == '"'; });

  std::vector<std::string> targets;
  for (const std::string_view code : detail::split(codes, ',')) {
    detail::Target same = detail::parse_target(code);
    same.is_ptx = true;
    // nvcc would compile with the other architecture's __CUDA_ARCH__.
    if (same != arch) {
      detail::fail(ErrorCode::bad_option, "code={} is always compiled as arch={}, not {}", code, to_string(same),
                   to_string(arch));
    }
    targets.emplace_back(code);
  }
  return targets;
}

std::vector<std::string> split_words(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = '\0';
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == '\0' && detail::is_space(c)) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (quote == '\0' ? c == '\'' || c == '"' : c == quote) {
      quote = quote == '\0' ? c : '\0';
    } else {
      words.back() += c == '\\' && quote != '\'' && i + 1 < line.size() ? line[++i] : c;
    }
  }
  if (quote != '\0') detail::fail(ErrorCode::bad_option, "a {} is never closed", quote);
  return words;
}

std::string shell_quoted(std::string_view word) {
  const auto is_plain = [](char c) {
    return (detail::is_word(c) && c != '$') || detail::contains("-+=:,./@%", {&c, 1});
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return text + "'";
}

}  // namespace cukload::cli
