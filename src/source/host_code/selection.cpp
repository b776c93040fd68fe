#include "source/host_code/selection.hpp"

#include "source/keywords.hpp"

#include <fmt/core.h>

namespace cukload::detail {
namespace {

/// Words that no device function can hold.
constexpr auto host_words = std::to_array<std::string_view>({"cout",
                                                             "cerr",
                                                             "clog",
                                                             "endl",
                                                             "string",
                                                             "vector",
                                                             "stringstream",
                                                             "ostringstream",
                                                             "ostream",
                                                             "istream",
                                                             "ifstream",
                                                             "ofstream",
                                                             "FILE",
                                                             "stderr",
                                                             "stdout",
                                                             "fprintf",
                                                             "fopen",
                                                             "exit",
                                                             "throw",
                                                             "try",
                                                             "chrono",
                                                             "rand",
                                                             "unique_ptr",
                                                             "shared_ptr",
                                                             "cudaMemcpy",
                                                             "cudaMalloc",
                                                             "cudaMallocManaged",
                                                             "cudaFree",
                                                             "cudaDeviceSynchronize",
                                                             "cudaGetErrorString"});

constexpr auto unevaluating =
    std::to_array<std::string_view>({"sizeof", "decltype", "alignof", "noexcept", "__typeof__"});

bool is_mutable_host_variable(const SelectionItem& item, TokenSpan tokens) {
  const Entity& entity = *item.entity;
  if (entity.kind != Entity::Kind::variable || entity.on_device || entity.is_constant) return false;
  return item.parent == nullptr ||
         has(entity.tokens.of(tokens).first(std::min<std::size_t>(2, entity.tokens.end - entity.tokens.begin)),
             "static");
}

/// A function's tokens without its body.
TokenRange head_of(const Entity& entity) {
  return {entity.tokens.begin, entity.body.empty() ? entity.tokens.end : entity.body.begin};
}

bool holds_host_work(TokenSpan tokens) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const bool launches = i + 2 < tokens.size() && tokens[i].is("<") && tokens[i + 1].is("<") && tokens[i + 2].is("<");
    const bool is_member = i > 0 && (tokens[i - 1].is(".") || tokens[i - 1].is("->"));
    if (launches || (tokens[i].is_word() && !is_member && among(tokens[i], host_words))) return true;
  }
  return false;
}

std::string parameter_types(const Entity& function, TokenSpan tokens) {
  std::string types;
  for (const std::span part : split_declarators(function.parameters.of(tokens))) {
    const MacroToken* name = declared_name(part, false);
    for (const MacroToken& token : part) types += &token == name ? "" : token.text;
    types += ',';
  }
  return types;
}

}  // namespace

Selection::Selection(TokenSpan tokens, std::span<const Entity> entities, bool omits_headers) : tokens_(tokens) {
  for (const Entity& entity : entities) {
    add(entity, nullptr);
    namespaces_.insert(entity.scope.begin(), entity.scope.end());
  }
  // Text with neither device code nor a function may be no C++ at all, and only the compiler can tell.
  const bool has_code = std::ranges::any_of(items_, [](const SelectionItem& item) {
    return item.entity->on_device || (item.entity->kind == Entity::Kind::function && !item.entity->body.empty());
  });
  has_host_code_ =
      omits_headers ||
      (has_code && std::ranges::any_of(items_, [this](const SelectionItem& item) { return is_host_code(item); }));
}

void Selection::add(const Entity& entity, SelectionItem* parent) {
  SelectionItem& item = items_.emplace_back(SelectionItem{.entity = &entity, .parent = parent});
  if (parent != nullptr) parent->members.push_back(&item);
  for (const std::string_view name : entity.names) by_name_[name].push_back(&item);
  if (entity.kind == Entity::Kind::function && entity.on_device) add_device_function(entity, parent);
  for (const Entity& member : entity.members) add(member, &item);
}

void Selection::add_device_function(const Entity& entity, const SelectionItem* parent) {
  const std::string_view name = entity.names.front();
  if (parent == nullptr) on_device_.insert(name);
  if (entity.is_template || parent != nullptr) specialisable_.insert(name);
  if (!entity.body.empty()) return;
  const std::string types = parameter_types(entity, tokens_);
  if (parent == nullptr) {
    prototypes_.emplace(entity.scope, "", name, types);
    return;
  }
  for (const std::string_view owner : parent->entity->names) prototypes_.emplace(Scope(), owner, name, types);
}

std::span<SelectionItem* const> Selection::named(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::span<SelectionItem* const>() : found->second;
}

bool Selection::does_host_work(const Entity& entity) const {
  return !entity.is_constant && holds_host_work(entity.tokens.of(tokens_));
}

/// A declaration with a mistake, such as an unclosed bracket or a misspelt `__global__`, is kept so that the compiler
/// reports it.
bool Selection::may_hold_kernel(const SelectionItem& item) const {
  const Entity& entity = *item.entity;
  const std::span all = entity.tokens.of(tokens_);
  const bool has_odd_mark =
      all.front().text.starts_with("__") && !entity.is_inline && !entity.on_host && !entity.on_device;
  return item.parent == nullptr &&
         (entity.is_kernel || entity.is_malformed || has(all, "__global__") || (has_odd_mark && has(all, "threadIdx")));
}

/// Whether the item specialises or defines a device function, and so inherits `__device__` from the first declaration.
bool Selection::completes_device_function(const SelectionItem& item) const {
  const Entity& entity = *item.entity;
  if (entity.kind != Entity::Kind::function || entity.body.empty() || item.parent != nullptr) return false;
  if (entity.on_host) return false;
  const std::string_view name = entity.names.front();
  if (entity.is_template && entity.template_parameters.empty()) return specialisable_.contains(name);
  const bool is_qualified = entity.name_at > 1 && tokens_[entity.name_at - 1].is("::");
  return prototypes_.contains({is_qualified ? Scope() : entity.scope,
                               is_qualified ? tokens_[entity.name_at - 2].text : "", name,
                               parameter_types(entity, tokens_)});
}

/// Keeps at least an operator's declaration where possible, since SFINAE can detect an operator that device code can't
/// call.
KeptPart Selection::wanted_operator(const Entity& entity) const {
  if (entity.is_inline && !does_host_work(entity)) return KeptPart::whole;
  return holds_host_work(head_of(entity).of(tokens_)) ? KeptPart::nothing : KeptPart::declaration;
}

bool Selection::is_host_code(const SelectionItem& item) const {
  const Entity& entity = *item.entity;
  if (entity.kind != Entity::Kind::function) return is_mutable_host_variable(item, tokens_);
  if (entity.on_device || entity.is_constant || (entity.body.empty() && item.parent != nullptr)) return false;
  return !entity.is_inline || does_host_work(entity);
}

/// Constructors, destructors, assignments and virtual functions decide a class's layout and how it is copied, even if
/// device code never calls them.
bool Selection::is_special_member(const SelectionItem& item) const {
  const Entity& entity = *item.entity;
  if (item.parent == nullptr || entity.kind != Entity::Kind::function) return false;
  const std::span head = head_of(entity).of(tokens_);
  const std::vector<std::string_view>& class_names = item.parent->entity->names;
  return (!class_names.empty() && entity.names.front() == class_names.front()) || has(head, "virtual") ||
         has(head, "override") || (entity.names.front() == "operator" && tokens_[entity.name_at + 1].is("="));
}

/// Under nvcc, device code can name an unannotated function but not call it. Here it may also call an inline function.
KeptPart Selection::wanted_function(const SelectionItem& item, unsigned uses) const {
  const Entity& entity = *item.entity;
  if (entity.on_device || entity.is_constant) return KeptPart::whole;
  const bool is_meant = (uses & called) != 0 && (item.parent != nullptr || !on_device_.contains(entity.names.front()));
  if (entity.is_instantiation) return KeptPart::nothing;
  const bool is_deduction_guide = entity.body.empty() && entity.parameters.end + 1 < entity.tokens.end &&
                                  tokens_[entity.parameters.end + 1].is("->") &&
                                  tokens_[entity.parameters.end + 2].is(entity.names.front());
  if (is_deduction_guide) return KeptPart::whole;
  // A member's declaration may have a definition outside the class, and `const T x(a)` may be a variable.
  const bool may_be_more =
      entity.body.empty() && (item.parent != nullptr || has(head_of(entity).of(tokens_).first(2), "const"));
  if ((is_meant && entity.is_inline) || (may_be_more && (item.parent == nullptr || is_meant))) {
    if (!does_host_work(entity)) return KeptPart::whole;
  }
  const bool is_qualified = entity.name_at > 0 && tokens_[entity.name_at - 1].is("::");
  const bool may_be_detected =
      (uses & unevaluated) != 0 || (item.parent != nullptr && !holds_host_work(head_of(entity).of(tokens_)));
  return may_be_detected && !is_qualified ? KeptPart::declaration : KeptPart::nothing;
}

KeptPart Selection::wanted_by_name(const SelectionItem& item) const {
  const Entity& entity = *item.entity;
  if (item.parent != nullptr && item.parent->kept == KeptPart::nothing) return KeptPart::nothing;
  unsigned uses = 0;
  for (const std::string_view name : entity.names) {
    if (const auto found = uses_.find(name); found != uses_.end()) uses |= found->second;
  }
  if (item.parent != nullptr && (uses & as_member) != 0) uses |= called;
  if (item.parent == nullptr) uses &= ~unsigned{as_member};
  if (entity.kind != Entity::Kind::type) uses &= ~unsigned{as_type};
  if (uses == 0) return KeptPart::nothing;
  if (is_mutable_host_variable(item, tokens_)) return uses == unevaluated ? KeptPart::whole : KeptPart::nothing;
  return entity.kind == Entity::Kind::function && !is_special_member(item) ? wanted_function(item, uses)
                                                                           : KeptPart::whole;
}

KeptPart Selection::wanted_with_class(const SelectionItem& member) const {
  const Entity& entity = *member.entity;
  if (entity.kind != Entity::Kind::function)
    return is_mutable_host_variable(member, tokens_) ? wanted_by_name(member) : KeptPart::whole;
  if (entity.on_device || entity.is_constant) return KeptPart::whole;
  if (is_special_member(member))
    return entity.body.empty() || !does_host_work(entity) ? KeptPart::whole : KeptPart::declaration;
  if (entity.names.front() == "operator") return wanted_operator(entity);
  return wanted_by_name(member);
}

/// Operators, specialisations of others' templates and assertions act without being named.
bool Selection::is_wanted_without_name(const SelectionItem& item) {
  const Entity& entity = *item.entity;
  const std::span head = head_of(entity).of(tokens_);
  if (entity.kind == Entity::Kind::directive) {
    const std::string_view name = entity.names.front();
    return head.size() <= 4 || !has(head, "std") || has(head, "cuda") || namespaces_.contains(name);
  }
  const bool is_operator = entity.kind == Entity::Kind::function && entity.name_at > 0 &&
                           entity.names.front() == "operator" && !tokens_[entity.name_at - 1].is("::");
  if (entity.kind == Entity::Kind::type && !entity.names.empty() && entity.names.front() == "operator")
    return !has(head, "std");
  const bool is_specialisation = entity.kind == Entity::Kind::type && entity.is_template && !entity.body.empty() &&
                                 entity.template_parameters.end < head.size() + entity.tokens.begin &&
                                 head.back().is(">");
  if (!is_operator && !is_specialisation && entity.kind != Entity::Kind::assertion) return false;
  if (is_operator ? wanted_operator(entity) == KeptPart::nothing : does_host_work(entity)) return false;
  return std::ranges::none_of(head, [&](const MacroToken& token) {
    return token.is_word() && !token.is("operator") && std::ranges::count(entity.names, token.text) == 0 &&
           is_absent(token.text, entity.kind != Entity::Kind::assertion);
  });
}

/// Whether the file declares a name, and none of those declarations is kept.
bool Selection::is_absent(std::string_view name, bool types_only) {
  const std::span declarations = named(name);
  if (declarations.empty()) return false;
  // A kept item is never dropped again, so each search resumes where the last search for that name stopped.
  std::size_t& absent = known_absent_[{name, types_only}];
  for (; absent < declarations.size(); ++absent) {
    const SelectionItem& item = *declarations[absent];
    if (item.parent != nullptr || item.kept != KeptPart::nothing ||
        (types_only && item.entity->kind != Entity::Kind::type))
      break;
  }
  return absent == declarations.size();
}

void Selection::keep(SelectionItem& item, KeptPart how) {
  how = std::min(how, item.kept_at_most);
  if (how <= item.kept) return;
  item.kept = how;
  item.is_reached = is_reaching_;
  unread_.push_back(&item);
}

void Selection::use(std::string_view name, unsigned how) {
  const auto declared = by_name_.find(name);
  if (declared == by_name_.end() || name == "operator") return;
  unsigned& uses = uses_[name];
  if ((uses & how) == how) return;
  uses |= how;
  for (SelectionItem* item : declared->second) {
    if (item->kept != KeptPart::whole && item->entity->kind != Entity::Kind::directive && !is_special_member(*item))
      keep(*item, wanted_by_name(*item));
  }
}

unsigned Selection::use_at(std::size_t at) const {
  const bool is_call = at + 1 < tokens_.size() && (tokens_[at + 1].is("(") || tokens_[at + 1].is("<"));
  const bool follows_arrow = at > 0 && tokens_[at - 1].is("->");
  if (!follows_arrow && (at == 0 || !tokens_[at - 1].is("."))) return is_call ? called : plain;
  // An arrow also comes before a trailing return type.
  return (is_call ? unsigned{as_member} : 0U) | (follows_arrow ? unsigned{as_type} : 0U);
}

void Selection::read_uses(TokenRange range, const Entity* owner) {
  const bool is_variable = owner != nullptr && owner->kind == Entity::Kind::variable;
  std::size_t unevaluated_end = 0;
  for (std::size_t i = range.begin; i < range.end; ++i) {
    const MacroToken& token = tokens_[i];
    // Declaring a variable is no use of it.
    if (!token.is_word() || (is_variable && std::ranges::count(owner->names, token.text) > 0)) continue;
    if (i >= unevaluated_end && i + 1 < range.end && among(token, unevaluating)) {
      unevaluated_end = tokens_[i + 1].is("(") ? skip_group(tokens_, i + 1) : i + 2;
    }
    if (token.is("for")) {
      use("begin", called);
      use("end", called);
    }
    use(token.text, i < unevaluated_end ? unsigned{unevaluated} : use_at(i));
  }
}

void Selection::follow_uses() {
  while (!unread_.empty()) {
    const SelectionItem& item = *unread_.back();
    unread_.pop_back();
    const Entity& entity = *item.entity;
    if (item.members.empty()) {
      read_uses(item.kept == KeptPart::whole ? entity.tokens : head_of(entity),
                entity.names.size() <= 8 ? &entity : nullptr);
      continue;
    }
    read_uses(head_of(entity), nullptr);
    if (entity.kind == Entity::Kind::variable) read_uses({entity.body.end, entity.tokens.end}, &entity);
    for (SelectionItem* member : item.members) keep(*member, wanted_with_class(*member));
  }
}

void Selection::choose(std::span<const std::string_view> also_wanted) {
  uses_.clear();
  known_absent_.clear();
  for (SelectionItem& item : items_) {
    item.kept = KeptPart::nothing;
    item.is_reached = false;
  }
  const auto keep_all = [this](const auto& is_wanted) {
    for (SelectionItem& item : items_) {
      if (item.kept == KeptPart::nothing && (item.parent == nullptr || item.parent->kept != KeptPart::nothing) &&
          is_wanted(item))
        keep(item, KeptPart::whole);
    }
    follow_uses();
  };
  const auto keep_nameless = [&] {
    for (SelectionItem& item : items_) {
      if (item.parent != nullptr || item.kept != KeptPart::nothing || !is_wanted_without_name(item)) continue;
      keep(item, item.entity->kind == Entity::Kind::function ? wanted_operator(*item.entity) : KeptPart::whole);
    }
    follow_uses();
  };

  is_reaching_ = true;
  keep_all([this](const SelectionItem& item) {
    return may_hold_kernel(item) ||
           (item.parent == nullptr && item.entity->on_device && item.entity->kind == Entity::Kind::variable);
  });
  is_reaching_ = false;
  for (const std::string_view name : also_wanted) use(name, called);
  // The toolkit's templates and the linker can call a device function that the file never names.
  keep_all([this](const SelectionItem& item) {
    return item.parent == nullptr && (item.entity->on_device || completes_device_function(item));
  });
  keep_nameless();
  keep_nameless();
  if (has_host_code_) return;
  for (SelectionItem& item : items_) keep(item, KeptPart::whole);
  unread_.clear();
}

bool Selection::is_dispensable(const SelectionItem& item) const {
  const Entity& entity = *item.entity;
  if (item.kept == KeptPart::nothing || may_hold_kernel(item)) return false;
  if (entity.on_device)
    return has_host_code_ && entity.kind == Entity::Kind::function &&
           (!item.is_reached || (item.parent != nullptr && entity.on_host));
  if (entity.kind == Entity::Kind::function) return true;
  const bool is_field =
      item.parent != nullptr && entity.kind != Entity::Kind::type && !has(entity.tokens.of(tokens_), "static");
  return has_host_code_ && !is_field;
}

void Selection::keep_less(SelectionItem& item) const {
  const Entity& entity = *item.entity;
  const bool is_special = is_special_member(item);
  item.kept_at_most =
      is_special && item.kept == KeptPart::whole && !entity.body.empty() ? KeptPart::declaration : KeptPart::nothing;
  if (!is_special || item.kept_at_most != KeptPart::nothing) return;
  // A virtual function or a constructor changes a class's layout just by being there.
  const std::span head = head_of(entity).of(tokens_);
  if (has(head, "virtual") || has(head, "override")) {
    item.placeholder = fmt::format("__device__ virtual void __cukload_virtual_{}() {{}}", entity.name_at);
  } else if (entity.names.front() != "operator") {
    item.placeholder =
        fmt::format("__device__ explicit {}(char (*)[{}], char*, char*);", entity.names.front(), entity.name_at);
  }
}

bool Selection::has_substitute(const SelectionItem& item) const {
  const Entity& entity = *item.entity;
  if (entity.on_device) return true;
  if (entity.names.empty() || entity.kind == Entity::Kind::directive || is_special_member(item)) return false;
  const auto found = uses_.find(entity.names.front());
  const unsigned uses = found == uses_.end() ? 0 : found->second;
  // Under nvcc, device code can't call a host function, so only an unevaluated use can matter.
  if (entity.kind == Entity::Kind::function && !entity.is_constant) return (uses & unevaluated) != 0;
  if (entity.names.front() == "operator") return true;
  if (uses == 0 || !item.is_reached) return false;
  return item.parent != nullptr || std::ranges::any_of(named(entity.names.front()), [&](const SelectionItem* other) {
           return other != &item && other->kept == KeptPart::whole && other->kept_at_most == KeptPart::whole &&
                  other->parent == nullptr;
         });
}

}  // namespace cukload::detail
