#pragma once

#include "source/preprocess/macro_table.hpp"
#include "source/preprocess/preprocessed.hpp"

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace cukload::detail {

/// How a conditional turns out under nvcc.
struct Decision {
  std::optional<bool> holds{};  ///< Only a guess if `uncertainty` is set. Nothing if there is not even a guess.
  std::string uncertainty{};
  bool nvrtc_may_disagree = false;  ///< NVRTC's own preprocessor might decide the conditional differently.
};

/// Decides conditionals, from the user's macros and from what is known of nvcc's.
class Conditions {
public:
  /// Whether the header exists whose name begins at that place in a file's text.
  using FindHeader = std::function<std::optional<bool>(const char* operand)>;

  /// `included` are the outside headers so far. Both `included` and `macros` change as the text is read.
  Conditions(MacroTable& macros, HostEnvironment host, const std::vector<std::string>& included);
  Conditions(const Conditions&) = delete;
  Conditions(Conditions&&) = delete;
  Conditions& operator=(const Conditions&) = delete;
  Conditions& operator=(Conditions&&) = delete;
  ~Conditions() = default;

  [[nodiscard]] Decision decide(TokenSpan expression, const FindHeader& find_header);
  [[nodiscard]] Decision decide_defined(std::string_view macro);
  /// Expands every known macro, not only the user's.
  [[nodiscard]] std::vector<MacroToken> expanded(TokenSpan tokens);

  /// The words that conditionals have asked about.
  [[nodiscard]] std::span<const std::string_view> tested() const noexcept { return tested_; }
  [[nodiscard]] std::vector<std::string_view> take_tested() { return std::move(tested_); }

private:
  [[nodiscard]] const Macro* find(std::string_view name);
  [[nodiscard]] std::optional<bool> is_defined(std::string_view name);
  [[nodiscard]] std::vector<MacroToken> with_first_answers(TokenSpan expression, const FindHeader& find_header);
  [[nodiscard]] std::optional<bool> evaluate(TokenSpan expression, const FindHeader& find_header);
  [[nodiscard]] std::optional<bool> evaluate_for_any_release(std::vector<MacroToken> tokens);
  [[nodiscard]] MacroToken answer_call(TokenSpan call, const FindHeader& find_header);
  [[nodiscard]] MacroToken number(std::optional<int> value);
  [[nodiscard]] Decision decided(const std::function<std::optional<bool>()>& ask);
  void mark_uncertain(std::string reason);

  MacroTable& macros_;
  HostEnvironment host_;
  const std::vector<std::string>& included_;
  MacroExpander expander_{[this](std::string_view name) { return find(name); }};
  /// Macros that nvcc certainly has or lacks, and of which NVRTC knows nothing.
  std::unordered_map<std::string_view, std::optional<Macro>> learned_;
  std::deque<std::string> texts_;
  std::vector<std::string_view> tested_;
  std::unordered_set<std::string_view> from_environment_;
  Decision decision_;
  bool is_guessing_ = false;
};

}  // namespace cukload::detail
