#include "source/host_code/selection.hpp"

#include "source/keywords.hpp"

namespace cukload::detail {
namespace {

using Kind = Entity::Kind;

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

bool is_mutable_host_variable(const Item& item, std::span<const MacroToken> tokens) {
  const Entity& entity = *item.entity;
  if (entity.kind != Kind::variable || entity.on_device || entity.is_constant) return false;
  return item.parent == nullptr ||
         has(entity.tokens.of(tokens).first(std::min<std::size_t>(2, entity.tokens.end - entity.tokens.begin)),
             "static");
}

/// A function's tokens without its body.
TokenRange head_of(const Entity& entity) {
  return {entity.tokens.begin, entity.body.empty() ? entity.tokens.end : entity.body.begin};
}

}  // namespace

Selection::Selection(std::span<const MacroToken> tokens, std::span<const Entity> entities, bool omits_headers)
    : tokens_(tokens) {
  for (const Entity& entity : entities) {
    add(entity, nullptr);
    namespaces_.insert(entity.scope.begin(), entity.scope.end());
  }
  has_host_code_ =
      omits_headers || std::ranges::any_of(items_, [this](const Item& item) { return is_host_code(item); });
}

void Selection::add(const Entity& entity, Item* parent) {
  Item& item = items_.emplace_back(Item{.entity = &entity, .parent = parent});
  if (parent != nullptr) parent->members.push_back(&item);
  for (const std::string_view name : entity.names) by_name_[name].push_back(&item);
  if (entity.kind == Kind::function && entity.on_device && parent == nullptr) on_device_.insert(entity.names.front());
  for (const Entity& member : entity.members) add(member, &item);
}

std::span<Item* const> Selection::named(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::span<Item* const>() : found->second;
}

bool Selection::does_host_work(const Entity& entity) const {
  const std::span tokens = entity.tokens.of(tokens_);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const bool launches = i + 2 < tokens.size() && tokens[i].is("<") && tokens[i + 1].is("<") && tokens[i + 2].is("<");
    if (launches || (tokens[i].is_word() && among(tokens[i], host_words))) return true;
  }
  return false;
}

bool Selection::is_host_code(const Item& item) const {
  const Entity& entity = *item.entity;
  if (entity.kind != Kind::function) return is_mutable_host_variable(item, tokens_);
  if (entity.on_device || entity.is_constant || (entity.body.empty() && item.parent != nullptr)) return false;
  return !entity.is_inline || does_host_work(entity);
}

/// These decide a class's layout and how it is copied, whether or not the device calls them.
bool Selection::is_special_member(const Item& item) const {
  const Entity& entity = *item.entity;
  if (item.parent == nullptr || entity.kind != Kind::function) return false;
  const std::span head = head_of(entity).of(tokens_);
  const std::vector<std::string_view>& class_names = item.parent->entity->names;
  return (!class_names.empty() && entity.names.front() == class_names.front()) || has(head, "virtual") ||
         has(head, "override") || (entity.names.front() == "operator" && tokens_[entity.name_at + 1].is("="));
}

/// nvcc lets device code see an unannotated function but not call it. Here it may call an inline one.
Keep Selection::wanted_function(const Item& item, unsigned uses) const {
  const Entity& entity = *item.entity;
  if (entity.on_device || entity.is_constant) return Keep::whole;
  const bool is_meant = (uses & called) != 0 && (item.parent != nullptr || !on_device_.contains(entity.names.front()));
  if (entity.is_instantiation) return Keep::nothing;
  // A member's declaration goes with a definition outside the class, and `const T x(a)` is no function at all.
  const bool may_be_more =
      entity.body.empty() && (item.parent != nullptr || has(head_of(entity).of(tokens_).first(2), "const"));
  if ((is_meant && entity.is_inline) || (may_be_more && (item.parent == nullptr || is_meant))) {
    if (!does_host_work(entity)) return Keep::whole;
  }
  const bool is_qualified = entity.name_at > 0 && tokens_[entity.name_at - 1].is("::");
  return (uses & unevaluated) != 0 && !is_qualified ? Keep::declaration : Keep::nothing;
}

Keep Selection::wanted_by_name(const Item& item) const {
  const Entity& entity = *item.entity;
  if (item.parent != nullptr && item.parent->keep == Keep::nothing) return Keep::nothing;
  unsigned uses = 0;
  for (const std::string_view name : entity.names) {
    if (const auto found = uses_.find(name); found != uses_.end()) uses |= found->second;
  }
  if (item.parent != nullptr && (uses & as_member) != 0) uses |= called;
  if (item.parent == nullptr) uses &= ~unsigned{as_member};
  if (uses == 0) return Keep::nothing;
  if (is_mutable_host_variable(item, tokens_)) return uses == unevaluated ? Keep::whole : Keep::nothing;
  return entity.kind == Kind::function && !is_special_member(item) ? wanted_function(item, uses) : Keep::whole;
}

Keep Selection::wanted_with_class(const Item& member) const {
  const Entity& entity = *member.entity;
  if (entity.kind != Kind::function)
    return is_mutable_host_variable(member, tokens_) ? wanted_by_name(member) : Keep::whole;
  if (entity.on_device || entity.is_constant) return Keep::whole;
  if (is_special_member(member))
    return entity.body.empty() || !does_host_work(entity) ? Keep::whole : Keep::declaration;
  if (entity.names.front() == "operator") return does_host_work(entity) ? Keep::nothing : Keep::whole;
  return wanted_by_name(member);
}

/// Operators, specialisations of others' templates and assertions act without being named.
bool Selection::is_wanted_without_name(const Item& item) const {
  const Entity& entity = *item.entity;
  const std::span head = head_of(entity).of(tokens_);
  if (entity.kind == Kind::directive) {
    const std::string_view name = entity.names.front();
    return head.size() <= 4 || !has(head, "std") || has(head, "cuda") || namespaces_.contains(name);
  }
  const bool is_operator = entity.kind == Kind::function && entity.names.front() == "operator" && entity.is_inline;
  const bool is_specialisation = entity.kind == Kind::type && entity.is_template && !entity.body.empty() &&
                                 entity.template_parameters.end < head.size() + entity.tokens.begin &&
                                 head.back().is(">");
  if (!is_operator && !is_specialisation && entity.kind != Kind::assertion) return false;
  if (does_host_work(entity)) return false;
  return std::ranges::all_of(head, [&](const MacroToken& token) {
    const std::span declarations =
        token.is_word() && !token.is("operator") ? named(token.text) : std::span<Item* const>();
    const auto is_absent = [&](const Item* other) {
      return other != &item && other->parent == nullptr && other->keep == Keep::nothing &&
             (other->entity->kind == Kind::type || entity.kind == Kind::assertion);
    };
    return declarations.empty() || !std::ranges::all_of(declarations, is_absent);
  });
}

void Selection::keep(Item& item, Keep how) {
  how = std::min(how, item.at_most);
  if (how <= item.keep) return;
  item.keep = how;
  item.is_reached = is_reaching_;
  unread_.push_back(&item);
}

void Selection::use(std::string_view name, unsigned how) {
  const auto declared = by_name_.find(name);
  if (declared == by_name_.end() || name == "operator") return;
  unsigned& uses = uses_[name];
  if ((uses & how) == how) return;
  uses |= how;
  for (Item* item : declared->second) {
    if (item->entity->kind != Kind::directive && !is_special_member(*item)) keep(*item, wanted_by_name(*item));
  }
}

void Selection::read_uses(TokenRange range, const Entity* owner) {
  std::size_t unevaluated_end = 0;
  for (std::size_t i = range.begin; i < range.end; ++i) {
    const MacroToken& token = tokens_[i];
    if (!token.is_word()) continue;
    const bool is_call = i + 1 < tokens_.size() && (tokens_[i + 1].is("(") || tokens_[i + 1].is("<"));
    if (is_call && i >= unevaluated_end && among(token, unevaluating)) unevaluated_end = skip_group(tokens_, i + 1);
    const bool is_member = i > 0 && (tokens_[i - 1].is(".") || tokens_[i - 1].is("->"));
    unsigned how = is_call ? called : plain;
    if (is_member) how = is_call ? as_member : 0;
    if (i < unevaluated_end) how = unevaluated;
    // Declaring a variable is no use of it.
    if (owner != nullptr && owner->kind == Kind::variable &&
        std::ranges::find(owner->names, token.text) != owner->names.end())
      continue;
    if (how != 0) use(token.text, how);
  }
}

void Selection::settle() {
  while (!unread_.empty()) {
    const Item& item = *unread_.back();
    unread_.pop_back();
    const Entity& entity = *item.entity;
    if (item.members.empty()) {
      read_uses(item.keep == Keep::whole ? entity.tokens : head_of(entity),
                entity.names.size() <= 8 ? &entity : nullptr);
      continue;
    }
    read_uses(head_of(entity), nullptr);
    if (entity.kind == Kind::variable) read_uses({entity.body.end, entity.tokens.end}, &entity);
    for (Item* member : item.members) keep(*member, wanted_with_class(*member));
  }
}

void Selection::choose(std::span<const std::string_view> also_wanted) {
  uses_.clear();
  for (Item& item : items_) {
    item.keep = Keep::nothing;
    item.is_reached = false;
  }
  const auto keep_all = [this](const auto& is_wanted) {
    for (Item& item : items_) {
      if (item.keep == Keep::nothing && (item.parent == nullptr || item.parent->keep != Keep::nothing) &&
          is_wanted(item))
        keep(item, Keep::whole);
    }
    settle();
  };
  const auto keep_nameless = [&] {
    keep_all([this](const Item& item) { return item.parent == nullptr && is_wanted_without_name(item); });
  };

  is_reaching_ = true;
  keep_all([](const Item& item) {
    return item.parent == nullptr &&
           (item.entity->is_kernel || (item.entity->on_device && item.entity->kind == Kind::variable));
  });
  is_reaching_ = false;
  for (const std::string_view name : also_wanted) use(name, called);
  // The toolkit's templates and the linker can call a device function that the file never names.
  keep_all([](const Item& item) { return item.parent == nullptr && item.entity->on_device; });
  keep_nameless();
  keep_nameless();
  if (has_host_code_) return;
  for (Item& item : items_) keep(item, Keep::whole);
  unread_.clear();
}

bool Selection::is_dispensable(const Item& item) const {
  const Entity& entity = *item.entity;
  if (item.keep == Keep::nothing || entity.is_kernel) return false;
  if (entity.on_device)
    return has_host_code_ && entity.kind == Kind::function && (!item.is_reached || item.parent != nullptr) &&
           (entity.on_host || !item.is_reached);
  if (entity.kind == Kind::function) {
    const bool has_body = item.keep == Keep::whole && !entity.body.empty();
    return has_body || !has(head_of(entity).of(tokens_), "virtual");
  }
  const bool is_field =
      item.parent != nullptr && entity.kind != Kind::type && !has(entity.tokens.of(tokens_), "static");
  return has_host_code_ && !is_field && !(entity.kind == Kind::assertion && item.parent != nullptr);
}

void Selection::cut_back(Item& item) const {
  // Without its declaration, the class might be laid out or copied differently.
  const bool keeps_declaration = is_special_member(item) && item.keep == Keep::whole && !item.entity->body.empty();
  item.at_most = keeps_declaration ? Keep::declaration : Keep::nothing;
}

bool Selection::has_substitute(const Item& item) const {
  const Entity& entity = *item.entity;
  if (!item.is_reached || entity.names.empty() ||
      (entity.kind == Kind::function && !entity.is_constant && !entity.on_device))
    return false;
  return std::ranges::any_of(named(entity.names.front()), [&](const Item* other) {
    const bool is_rival = other != &item && other->parent == item.parent && other->entity->kind == entity.kind;
    return is_rival && other->keep == Keep::whole && other->at_most == Keep::whole &&
           (entity.kind == Kind::variable || !other->entity->body.empty());
  });
}

}  // namespace cukload::detail
