#include "source/launches/function_body.hpp"

#include <algorithm>
#include <iterator>

namespace cukload::detail::launches {
namespace {

constexpr std::size_t max_depth = 256;

std::size_t region_begin(const Region& region) { return region.tokens.begin; }

}  // namespace

FunctionBody::FunctionBody(const TokenReader& text, TokenRange body, const std::vector<Symbol>& outer) : text_(&text) {
  for (const Symbol& symbol : outer) declare(symbol, 0);
  read_block(body);
}

const FunctionBody::Local* FunctionBody::visible(std::string_view name, std::size_t at) const {
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return nullptr;
  const auto later = std::ranges::upper_bound(found->second, at, {}, [](const Local* l) { return l->scope.begin; });
  const Local* local = later == found->second.begin() ? nullptr : *std::prev(later);
  while (local != nullptr && local->scope.end <= at) local = local->hidden;
  return local;
}

const Symbol* FunctionBody::find(std::size_t at) const {
  const Local* local = visible((*text_)[at].text, at);
  return local != nullptr ? &local->symbol : nullptr;
}

std::vector<const Region*> FunctionBody::regions_at(std::size_t at) const {
  std::vector<const Region*> found;
  const auto later = std::ranges::upper_bound(regions_, at, {}, region_begin);
  for (auto i = static_cast<std::size_t>(later - regions_.begin() - 1); i != nowhere; i = regions_[i].parent) {
    if (at < regions_[i].tokens.end) found.push_back(&regions_[i]);
  }
  return found;
}

const Region* FunctionBody::lambda_at(std::size_t begin) const {
  const auto later = std::ranges::upper_bound(regions_, begin, {}, region_begin);
  if (later == regions_.begin()) return nullptr;
  const Region& region = *std::prev(later);
  return region.tokens.begin == begin && region.is_lambda() ? &region : nullptr;
}

bool FunctionBody::has_generic_lambda() const { return std::ranges::any_of(regions_, &Region::is_lambda); }

void FunctionBody::declare(const Symbol& symbol, std::size_t from) {
  if (symbol.name == nowhere) return;
  const std::string_view name = (*text_)[symbol.name].text;
  Local& local = locals_.emplace_back(Local{symbol, {from, nowhere}, visible(name, from)});
  by_name_[name].push_back(&local);
  in_scope_.push_back(&local);
}

void FunctionBody::close_scope(std::size_t outer_count, std::size_t end) {
  for (; in_scope_.size() > outer_count; in_scope_.pop_back()) in_scope_.back()->scope.end = end;
}

void FunctionBody::open_region(Region region) {
  region.parent = region_;
  region_ = regions_.size();
  regions_.push_back(std::move(region));
}

void FunctionBody::close_region(std::size_t end) {
  regions_[region_].tokens.end = end;
  region_ = regions_[region_].parent;
}

void FunctionBody::read_block(TokenRange range) {
  const std::size_t outer_count = in_scope_.size();
  while (range.begin < range.end) range.begin = read_statement(range);
  close_scope(outer_count, range.end);
}

std::size_t FunctionBody::read_statement(TokenRange range) {
  is_complete_ = is_complete_ && depth_ < max_depth;
  if (!is_complete_ || range.begin >= range.end) return range.end;
  ++depth_;
  const std::size_t end = read_any_statement(range);
  --depth_;
  return std::min(end, range.end);
}

std::size_t FunctionBody::read_any_statement(TokenRange range) {
  const TokenReader& text = *text_;
  const std::size_t at = range.begin;
  if (text.is(at, "{")) {
    read_block(text.inside(at));
    return text.after(at);
  }
  if (text.is(at, "if")) return read_if(range);
  if (text.is_any(at, "for while switch catch") && text.is(at + 1, "(")) {
    const std::size_t outer_count = in_scope_.size();
    read_header(text.inside(at + 1));
    const std::size_t end = read_statement({text.after(at + 1), range.end});
    close_scope(outer_count, end);
    return end;
  }
  if (text.is_any(at, "do try else") || text[at].kind == TokenKind::directive)
    return read_statement({at + 1, range.end});
  if (text.is(at, "_Pragma")) return read_statement({text.after(at + 1), range.end});
  if (text.is(at, "case") || (text[at].is_word() && text.is(at + 1, ":"))) return text.find(range, ":") + 1;
  const std::size_t end = text.find(range, ";");
  read_simple({at, end});
  return end + 1;
}

// A loop, since a chain of `else if` may be longer than any limit on nesting.
std::size_t FunctionBody::read_if(TokenRange range) {
  const TokenReader& text = *text_;
  const std::size_t outer_count = in_scope_.size();
  const std::size_t outer_region = region_;
  std::size_t at = range.begin;
  while (true) {
    const std::size_t open = text.is(at + 1, "constexpr") ? at + 2 : at + 1;
    TokenRange condition = text.inside(open);
    read_header(condition);
    if (const std::size_t end = text.find(condition, ";"); end < condition.end) condition.begin = end + 1;
    const bool is_constexpr = open == at + 2 && !condition.empty();
    at = text.after(open);
    if (is_constexpr) open_region({.tokens = {at, at}, .condition = condition});
    at = read_statement({at, range.end});
    if (is_constexpr) close_region(at);
    if (at >= range.end || !text.is(at, "else")) break;
    ++at;
    if (is_constexpr) open_region({.tokens = {at, at}, .condition = condition, .is_else = true});
    if (!text.is(at, "if")) {
      at = read_statement({at, range.end});
      break;
    }
  }
  while (region_ != outer_region) close_region(at);
  close_scope(outer_count, at);
  return at;
}

void FunctionBody::read_header(TokenRange range) {
  const std::size_t end = text_->find(range, ";");
  // Without an initialiser, `a && b` and `a * b` are conditions.
  const bool declares = end < range.end || text_->find(range, "=") < end || text_->find(range, ":") < end;
  if (declares) read_simple({range.begin, end});
}

void FunctionBody::read_simple(TokenRange range) {
  const TokenReader& text = *text_;
  const Symbol* first = find(range.begin);
  const bool begins_with_variable =
      first != nullptr && (first->kind == Symbol::Kind::variable || first->kind == Symbol::Kind::parameter);
  const std::vector<Symbol> symbols = begins_with_variable ? std::vector<Symbol>{} : read_declaration(text, range);
  auto next = symbols.begin();
  for (std::size_t at = range.begin; at < range.end;) {
    for (; next != symbols.end() && next->name <= at; ++next) declare(*next, next->name);
    const bool follows_operand = (text[at - 1].is_word() && !text.is(at - 1, "return")) || text.is_any(at - 1, ") ] >");
    if (text.is(at, "[") && !follows_operand) {
      at = read_lambda({at, range.end});
    } else if (text.is(at, "{") && text.is_any(at - 1, ") }")) {
      at = read_statement({at, range.end});
    } else {
      ++at;
    }
  }
}

std::size_t FunctionBody::read_lambda(TokenRange range) {
  const TokenReader& text = *text_;
  std::size_t at = text.after(range.begin);
  while (text.is_any(at, "__device__ __host__")) ++at;
  const std::size_t open = text.after_arguments(at);
  if (!text.is_any(open, "( { mutable ->")) return range.begin + 1;
  const std::size_t brace = text.find({open, range.end}, "{");
  if (brace == range.end) return range.begin + 1;

  Region region{.tokens = range};
  if (open != at) region.template_parameters = read_template_parameters(text, {at + 1, open - 1});
  if (text.is(open, "(")) region.parameters = read_parameters(text, text.inside(open));
  const std::size_t outer_count = in_scope_.size();
  for (std::vector<Symbol>* list : {&region.template_parameters, &region.parameters}) {
    for (Symbol& parameter : *list) {
      parameter.lambda = range.begin;
      parameter.is_generic = parameter.is_auto || mentions_any(text, parameter, region.template_parameters);
      declare(parameter, at);
    }
  }
  const bool is_generic = open != at || std::ranges::any_of(region.parameters, &Symbol::is_generic);
  if (is_generic) open_region(std::move(region));
  const std::size_t end = read_statement({brace, range.end});
  if (is_generic) close_region(end);
  close_scope(outer_count, end);
  return end;
}

}  // namespace cukload::detail::launches
