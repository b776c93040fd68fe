#include "options/nvcc_flags.hpp"

#include "compile/flags/flag_lists.hpp"
#include "compile/flags/flag_table.hpp"
#include "options/spelling.hpp"
#include "support/encoding.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace cukload::cli {
namespace {

using detail::Flag;
using detail::FlagKind;

struct Synonym {
  std::string_view flag;
  std::string_view option;
};

constexpr auto synonyms = std::to_array<Synonym>({{"define-macro", "--define"},
                                                  {"include-path", "--include"},
                                                  {"std", "--std"},
                                                  {"gpu-architecture", "--arch"},
                                                  {"generate-code", "--gencode"},
                                                  {"generate-line-info", "--lineinfo"},
                                                  {"device-debug", "--device-debug"},
                                                  {"use_fast_math", "--use_fast_math"},
                                                  {"maxrregcount", "--maxrregcount"},
                                                  {"dlink-time-opt", "--lto"},
                                                  {"lto", "--lto"},
                                                  {"device-c", "--dc"},
                                                  {"relocatable-device-code", "--rdc"},
                                                  {"output-file", "--output"},
                                                  {"output-directory", "--out-dir"},
                                                  {"dependency-output", "--depfile"}});

class NvccFlagTranslator {
public:
  explicit NvccFlagTranslator(std::span<const OptionFacts> own) : own_(own) {}

  std::vector<std::string> run(std::span<const std::string> words) && {
    read(words);
    add_code();
    std::vector<std::string> result;
    for (const Part& part : parts_) {
      if (part.is_unknown && forwards_unknown_) {
        result.insert(result.end(), {flag_option, shielded("--compiler-options=" + part.word)});
        continue;
      }
      result.push_back(part.word);
      if (part.value) result.push_back(shielded(*part.value));
    }
    return result;
  }

private:
  struct Part {
    std::string word{};
    std::optional<std::string> value{};
    bool is_unknown = false;  ///< It looks like an option of the host compiler's.
  };

  [[nodiscard]] const OptionFacts* option_named(std::string_view name) const {
    const auto found =
        std::ranges::find_if(own_, [&](const OptionFacts& each) { return std::ranges::count(each.names, name) > 0; });
    return found == own_.end() ? nullptr : &*found;
  }

  void read(std::span<const std::string> words) {
    while (!words.empty() && words.front() != "--") {
      const std::string& word = words.front();
      const bool is_own =
          word.starts_with("--") && option_named(std::string_view(word).substr(0, word.find('='))) != nullptr;
      std::span<const std::string> rest = words;
      if (const std::optional<Flag> flag = is_own ? std::nullopt : detail::take_flag(rest); flag && add(*flag)) {
        words = rest;
        continue;
      }
      const OptionFacts* option = option_named(word);
      const bool is_host_option = word.size() > 2 && word[0] == '-' &&
                                  (detail::contains("Wfm", word.substr(1, 1)) || word == "-pthread" ||
                                   word == "-pipe" || word.starts_with("-pedantic") || word.starts_with("-ggdb"));
      parts_.push_back({.word = word, .is_unknown = is_host_option});
      const bool has_value = option != nullptr && !option->value.empty() && words.size() > 1;
      if (has_value) parts_.push_back({.word = words[1]});
      words = words.subspan(has_value ? 2 : 1);
    }
    for (const std::string& word : words) parts_.push_back({.word = word});
  }

  /// Returns false if this verb can't take the flag.
  bool add(const Flag& flag) {
    const std::string_view name = flag.spec->long_name;
    if (flag.spec->kind == FlagKind::define) forget_undefines(flag.value);
    const auto* synonym = std::ranges::find(synonyms, name, &Synonym::flag);
    if (synonym != synonyms.end() && option_named(synonym->option) != nullptr) {
      parts_.push_back({.word = std::string(synonym->option),
                        .value = flag.spec->takes_value ? std::optional(flag.value) : std::nullopt});
      return true;
    }
    if (option_named(flag_option) == nullptr || name == "output-file" || name == "output-directory") return false;
    forwards_unknown_ = forwards_unknown_ || name.starts_with("forward-unknown");
    if (name == "options-file") {
      read_files(flag.value);
    } else if (name == "gpu-code") {
      code_ += (code_.empty() ? "" : ",") + flag.value;
    } else if (name == "device-c" || name == "relocatable-device-code") {
      if (flag.value != "false") add_flag("--device-link");
    } else if (flag.spec->kind == FlagKind::command) {
      if (!flag.spec->takes_value && option_named("--format") != nullptr)
        parts_.push_back({.word = "--format", .value = std::string(name)});
    } else if (flag.spec->kind == FlagKind::undefine) {
      for (const std::string_view macro : detail::split(flag.value, ',')) add_flag(fmt::format("-U{}", macro));
    } else if (flag.spec->kind != FlagKind::ignored) {
      add_flag(flag.word());
    }
    return true;
  }

  void add_flag(std::string word) { parts_.push_back({.word = flag_option, .value = std::move(word)}); }

  /// The library applies `-U` after every `-D`, so a `-U` that a later `-D` overrides is dropped here.
  void forget_undefines(std::string_view list) {
    for (const std::string& macro : detail::split_macros(list)) {
      std::erase_if(parts_, [&](const Part& part) {
        return part.word == flag_option && part.value == fmt::format("-U{}", macro_name(macro));
      });
    }
  }

  void read_files(std::string_view list) {
    if (std::exchange(is_in_file_, true))
      detail::fail(ErrorCode::bad_option, "an options file can't name another, {}", list);
    for (const std::string& path : detail::split_paths(list)) {
      parts_.push_back({.word = options_file_option, .value = path});
      read(split_words(detail::decode_text(detail::read_file(path))));
    }
    is_in_file_ = false;
  }

  /// `-arch=A -code=C` is `-gencode arch=A,code=C`.
  void add_code() {
    if (code_.empty()) return;
    const auto arch =
        std::ranges::find_if(parts_, [](const Part& part) { return part.word == "--arch" && part.value; });
    if (arch == parts_.end()) detail::fail(ErrorCode::bad_option, "-code={} needs an -arch=compute_NN too", code_);
    *arch = {.word = "--gencode", .value = fmt::format("arch={},code={}", arch->value.value_or(""), code_)};
  }

  std::span<const OptionFacts> own_;
  std::vector<Part> parts_;
  std::string code_;
  bool forwards_unknown_ = false;
  bool is_in_file_ = false;
};

}  // namespace

std::vector<std::string> without_nvcc_spellings(std::span<const std::string> words, std::span<const OptionFacts> own) {
  return NvccFlagTranslator(own).run(words);
}

std::string own_spelling(const std::string& name) {
  const std::array<std::string, 2> with_value{name, "value"};
  std::span<const std::string> words(with_value);
  const std::optional<Flag> flag = detail::take_flag(words);
  const auto* synonym = flag ? std::ranges::find(synonyms, flag->spec->long_name, &Synonym::flag) : synonyms.end();
  const bool is_name_alone = flag && (!flag->spec->takes_value || words.empty());
  return is_name_alone && synonym != synonyms.end() ? std::string(synonym->option) : name;
}

}  // namespace cukload::cli
