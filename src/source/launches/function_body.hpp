#pragma once

#include "source/launches/symbols.hpp"

#include <cstddef>
#include <deque>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cukload::detail::launches {

/// Code that is instantiated only under some condition: a branch of an `if constexpr`, or a generic lambda.
struct Region {
  TokenRange tokens{};
  std::size_t parent = nowhere;
  TokenRange condition{};  ///< Empty for a lambda.
  bool is_else = false;
  std::vector<Symbol> template_parameters{};  ///< Of a lambda.
  std::vector<Symbol> parameters{};

  [[nodiscard]] bool is_lambda() const noexcept { return condition.empty(); }
};

/// The local names and the regions of one function.
class FunctionBody {
public:
  /// `outer` are in scope throughout.
  FunctionBody(const TokenReader& text, TokenRange body, const std::vector<Symbol>& outer);

  /// The declaration that the word at `at` refers to, if it is local.
  [[nodiscard]] const Symbol* find(std::size_t at) const;
  /// The regions round a token, innermost first.
  [[nodiscard]] std::vector<const Region*> regions_at(std::size_t at) const;
  [[nodiscard]] const Region* lambda_at(std::size_t begin) const;
  [[nodiscard]] bool has_generic_lambda() const;
  /// False if it nests too deeply to have been read.
  [[nodiscard]] bool is_complete() const noexcept { return is_complete_; }

private:
  struct Local {
    Symbol symbol{};
    TokenRange scope{};
    const Local* hidden = nullptr;
  };

  [[nodiscard]] const Local* visible(std::string_view name, std::size_t at) const;
  void declare(const Symbol& symbol, std::size_t from);
  void close_scope(std::size_t outer_count, std::size_t end);
  void open_region(Region region);
  void close_region(std::size_t end);
  void read_block(TokenRange range);
  std::size_t read_statement(TokenRange range);
  std::size_t read_any_statement(TokenRange range);
  std::size_t read_if(TokenRange range);
  void read_header(TokenRange range);
  void read_simple(TokenRange range);
  std::size_t read_lambda(TokenRange range);

  const TokenReader* text_;
  std::deque<Local> locals_;
  std::unordered_map<std::string_view, std::vector<const Local*>> by_name_;
  std::vector<Local*> in_scope_;
  std::vector<Region> regions_;
  std::size_t region_ = nowhere;
  std::size_t depth_ = 0;
  bool is_complete_ = true;
};

}  // namespace cukload::detail::launches
