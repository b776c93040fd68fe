#include "options/parser.hpp"

#include "job/values/number.hpp"
#include "options/nvcc_flags.hpp"
#include "options/spelling.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>

namespace cukload::cli {

using detail::fail;

OptionParser::OptionParser() : app_(std::make_unique<CLI::App>()) { app_->set_help_flag(); }
OptionParser::OptionParser(const std::string& command, const char* help)
    : app_(std::make_unique<CLI::App>(help, command)) {}
OptionParser::~OptionParser() = default;

void OptionParser::add(const std::string& name, const char* value, const char* help, const Receiver& receive) {
  const auto receive_all = [name, receive](const CLI::results_t& values) {
    try {
      for (const std::string& text : values) receive(unshielded(text));
    } catch (const Error& error) {
      fail(ErrorCode::bad_option, "{}: {}", detail::split(name, ',').back(), error.what());
    }
    return true;
  };
  app_->add_option(name, CLI::callback_t(receive_all), help)->type_name(value)->take_all();
}

void OptionParser::add_flag(const std::string& name, const char* help, bool& into) {
  add_flag(name, help, [&into] { into = true; });
}

void OptionParser::add_flag(const std::string& name, const char* help, const std::function<void()>& on_given) {
  app_->add_flag_callback(name, on_given, help);
}

void OptionParser::add_words(const char* name, const char* help, const Receiver& receive) {
  const auto receive_all = [receive](const CLI::results_t& values) {
    for (const std::string& text : values) receive(unshielded(text));
    return true;
  };
  app_->add_option(name, CLI::callback_t(receive_all), help)->expected(0, -1)->allow_extra_args()->take_all();
}

void OptionParser::describe(const char* name, const char* help) { app_->get_option(name)->description(help); }
void OptionParser::hide(const char* name) { app_->get_option(name)->group(""); }
void OptionParser::require(const char* name) { app_->get_option(name)->required(); }

void OptionParser::offer(const char* name, std::vector<std::string> choices) {
  choices_[app_->get_option(name)] = std::move(choices);
}

std::vector<OptionFacts> OptionParser::facts() const {
  std::vector<OptionFacts> all;
  for (const CLI::Option* option : app_->get_options()) {
    OptionFacts& one = all.emplace_back();
    for (const std::string& name : option->get_lnames()) one.names.push_back("--" + name);
    for (const std::string& name : option->get_snames()) one.names.push_back("-" + name);
    one.value = one.names.empty() ? option->get_name() : option->get_type_name();
    one.help = option->get_description();
    one.is_hidden = option->get_group().empty();
    one.takes_the_rest = option->get_allow_extra_args();
    if (choices_.contains(option)) {
      one.choices = choices_.at(option);
    } else if (detail::contains(one.value, "|")) {
      for (const std::string_view choice : detail::split(one.value, '|')) one.choices.emplace_back(choice);
    }
  }
  return all;
}

OptionParser::Result OptionParser::parse(std::span<const std::string> words) {
  std::vector<std::string> reversed = respelled(without_nvcc_spellings(words, facts()));
  std::ranges::reverse(reversed);
  app_->allow_extras();
  try {
    app_->parse(reversed);
  } catch (const CLI::CallForHelp&) {
    app_->get_formatter()->column_width(32);
    return {.help = app_->help()};
  } catch (const CLI::Error& error) {
    if (app_->get_name().empty()) fail(ErrorCode::bad_option, "{}", error.what());
    fail(ErrorCode::bad_option, "{}; see '{} --help'", error.what(), app_->get_name());
  }
  for (const std::string& word : app_->remaining()) {
    if (word != "--") return {.unknown = unshielded(word)};
  }
  return {};
}

void OptionParser::refuse(const std::string& word) const {
  std::vector<std::string> names;
  for (const CLI::Option* option : app_->get_options()) {
    if (option->get_group().empty()) continue;
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  if (const auto meant = detail::closest(word.substr(0, word.find('=')), names)) {
    fail(ErrorCode::bad_option, "no option '{}'; did you mean '{}'?", word, *meant);
  }
  if (app_->get_name().empty()) fail(ErrorCode::bad_option, "'{}' can't stand here", word);
  fail(ErrorCode::bad_option, "'{0}' doesn't take '{1}'; see '{0} --help'", app_->get_name(), word);
}

std::uint64_t parse_count_up_to(const std::string& text, std::uint64_t most) {
  const std::uint64_t count = job::parse_count(text);
  if (count > most) fail(ErrorCode::bad_option, "{} is more than the limit of {}", text, detail::grouped(most));
  return count;
}

}  // namespace cukload::cli
