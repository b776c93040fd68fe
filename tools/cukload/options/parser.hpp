#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own.
class App;
class Option;
}  // namespace CLI

namespace cukload::cli {

using Receiver = std::function<void(const std::string&)>;

/// An option or a positional word, as completion sees it.
struct OptionFacts {
  std::vector<std::string> names{};  ///< With their dashes; none for a positional word.
  std::string value{};               ///< What the help calls its value or the word, such as FILE; empty for a flag.
  std::string help{};
  std::vector<std::string> choices{};
  bool takes_the_rest = false;
  bool is_hidden = false;
};

/// A set of options. CLI11 does the work, and is compiled in one file only.
class OptionParser {
public:
  struct Result {
    std::optional<std::string> unknown{};  ///< The first word that nothing took.
    std::optional<std::string> help{};     ///< The text, if `--help` asked for it.
  };

  /// For words inside a comment or a value, which have no `--help`.
  OptionParser();
  OptionParser(const std::string& command, const char* help);
  OptionParser(const OptionParser&) = delete;
  OptionParser& operator=(const OptionParser&) = delete;
  OptionParser(OptionParser&&) = delete;
  OptionParser& operator=(OptionParser&&) = delete;
  ~OptionParser();

  /// Every option takes one value and may be repeated; `receive` gets each in turn.
  void add(const std::string& name, const char* value, const char* help, const Receiver& receive);
  void add_flag(const std::string& name, const char* help, bool& into);
  void add_flag(const std::string& name, const char* help, const std::function<void()>& on_given);
  /// Takes all the remaining words that are no option.
  void add_words(const char* name, const char* help, const Receiver& receive);
  void describe(const char* name, const char* help);
  /// Leaves an option out of the help and of completion.
  void hide(const char* name);
  void require(const char* name);
  /// Gives completion an option's values. A value that the help spells `one|other` needs no such call.
  void offer(const char* name, std::vector<std::string> choices);
  [[nodiscard]] std::vector<OptionFacts> facts() const;

  /// Throws `bad_option`.
  [[nodiscard]] Result parse(std::span<const std::string> words);
  /// Throws `bad_option` for an unknown word, with the option that may have been meant.
  [[noreturn]] void refuse(const std::string& word) const;

private:
  std::unique_ptr<CLI::App> app_;
  std::map<const CLI::Option*, std::vector<std::string>> choices_;
};

/// Throws `bad_option` past `most`.
[[nodiscard]] std::uint64_t parse_count_up_to(const std::string& text, std::uint64_t most);

template <class Text>
Receiver store(Text& into) {
  return [&into](const std::string& text) { into = text; };
}

template <class List>
Receiver append(List& into) {
  return [&into](const std::string& text) { into.emplace_back(text); };
}

template <class Integer>
Receiver count_up_to(Integer& into, std::uint64_t most) {
  return [&into, most](const std::string& text) { into = static_cast<Integer>(parse_count_up_to(text, most)); };
}

}  // namespace cukload::cli
