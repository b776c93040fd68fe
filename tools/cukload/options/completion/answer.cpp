#include "options/completion/answer.hpp"

#include "options/nvcc_flags.hpp"
#include "options/spelling.hpp"
#include "support/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cukload::cli {
namespace {

constexpr const char* no_words = "words\n";

const OptionFacts* find_option(std::span<const OptionFacts> options, const std::string& word) {
  const std::string name = respelled({&word, 1}).front();
  for (const std::string& spelling : {name, own_spelling(name)}) {
    for (const OptionFacts& option : options) {
      if (std::ranges::find(option.names, spelling) != option.names.end()) return &option;
    }
  }
  return nullptr;
}

const OptionFacts* find_positional(std::span<const OptionFacts> options, std::size_t index) {
  for (const OptionFacts& option : options) {
    if (option.names.empty() && (option.takes_the_rest || index-- == 0)) return &option;
  }
  return nullptr;
}

/// A lone dash is standard input, and `respelled` shields a negative number.
bool is_option(const std::string& word) { return word.size() > 1 && respelled({&word, 1}).front().starts_with('-'); }

bool may_be_a_file(std::string_view value) {
  return detail::contains(value, "FILE") || value == "OUT" || value == "OTHER" || value == "PATH" || value == "ARG";
}

/// `lead` is the part of `word` before the value: "--format=".
std::string complete_value(const OptionFacts* option, std::string_view lead, std::string_view word) {
  if (option == nullptr) return no_words;
  if (option->value == "FOLDER") return "folders\n";
  if (may_be_a_file(option->value)) return "files\n";
  std::string answer = no_words;
  for (const std::string& choice : option->choices) {
    if (choice.starts_with(word.substr(lead.size()))) answer += fmt::format("{}{}\t\n", lead, choice);
  }
  return answer;
}

}  // namespace

std::string complete_name(std::span<const OptionFacts> options, std::string_view start) {
  std::string answer = no_words;
  for (const OptionFacts& option : options) {
    for (const std::string& name : option.names) {
      if (name.starts_with(start)) answer += fmt::format("{}\t{}\n", name, option.help);
    }
  }
  return answer;
}

std::string complete_word(std::span<const OptionFacts> options, std::span<const std::string> typed) {
  const OptionFacts* awaits_value = nullptr;
  std::size_t positionals = 0;
  bool takes_options = true;
  for (const std::string& word : typed.first(typed.size() - 1)) {
    if (awaits_value != nullptr) {
      awaits_value = nullptr;
    } else if (!takes_options || !is_option(word)) {
      ++positionals;
    } else if (word == "--") {
      takes_options = false;
    } else if (const OptionFacts* option = find_option(options, word); option != nullptr && !option->value.empty()) {
      awaits_value = option;
    }
  }

  const std::string& word = typed.back();
  if (awaits_value != nullptr) return complete_value(awaits_value, "", word);
  if (takes_options && word.starts_with('-')) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) return complete_name(options, word);
    return complete_value(find_option(options, word.substr(0, equals)), word.substr(0, equals + 1), word);
  }
  const OptionFacts* positional = find_positional(options, positionals);
  return positional == nullptr && takes_options ? complete_name(options, word) : complete_value(positional, "", word);
}

}  // namespace cukload::cli
