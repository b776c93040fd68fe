#pragma once

#include "source/outline.hpp"

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace cukload::detail {

enum class KeptPart : std::uint8_t { nothing, declaration, whole };

/// A declaration, and what becomes of it.
struct SelectionItem {
  const Entity* entity = nullptr;
  const SelectionItem* parent = nullptr;  ///< A member's class.
  std::vector<SelectionItem*> members{};
  KeptPart kept = KeptPart::nothing;
  /// A kernel or device variable reaches it by name. Names coincide, so that is no proof that it is needed.
  bool is_reached = false;
  KeptPart kept_at_most = KeptPart::whole;  ///< Less than whole once NVRTC has failed to compile it.
  bool is_folded = false;     ///< A const variable that is made constexpr, so that another can be worked out from it.
  std::string placeholder{};  ///< What keeps its class's layout, if it is left out.
};

/// Decides which declarations NVRTC gets: the device code, and whatever that reaches by name.
class Selection {
public:
  /// The spans must outlive it. `omits_headers` says that the file includes a header that NVRTC won't see.
  Selection(TokenSpan tokens, std::span<const Entity> entities, bool omits_headers);
  Selection(const Selection&) = delete;
  Selection(Selection&&) = delete;
  Selection& operator=(const Selection&) = delete;
  Selection& operator=(Selection&&) = delete;
  ~Selection() = default;

  /// Decides afresh. `also_wanted` are names that text outside the file uses.
  void choose(std::span<const std::string_view> also_wanted);

  /// Each class is followed by its members.
  [[nodiscard]] std::deque<SelectionItem>& items() noexcept { return items_; }
  [[nodiscard]] const std::deque<SelectionItem>& items() const noexcept { return items_; }
  /// Without any, every declaration is kept.
  [[nodiscard]] bool has_host_code() const noexcept { return has_host_code_; }

  /// Whether the file can be right without an item, so that an error in it may be the selection's fault.
  [[nodiscard]] bool is_dispensable(const SelectionItem& item) const;
  /// Keeps less of an item from the next choice on.
  void keep_less(SelectionItem& item) const;
  /// Whether leaving it out could make the device code mean something else, and still compile.
  [[nodiscard]] bool has_substitute(const SelectionItem& item) const;
  /// The items that declare a name, members too.
  [[nodiscard]] std::span<SelectionItem* const> named(std::string_view name) const;

private:
  /// How a name is used.
  enum Use : std::uint8_t { plain = 1, called = 2, unevaluated = 4, as_member = 8, as_type = 16 };

  void add(const Entity& entity, SelectionItem* parent);
  void add_device_function(const Entity& entity, const SelectionItem* parent);
  [[nodiscard]] bool does_host_work(const Entity& entity) const;
  [[nodiscard]] KeptPart wanted_operator(const Entity& entity) const;
  [[nodiscard]] bool may_hold_kernel(const SelectionItem& item) const;
  [[nodiscard]] bool completes_device_function(const SelectionItem& item) const;
  [[nodiscard]] unsigned use_at(std::size_t at) const;
  [[nodiscard]] bool is_special_member(const SelectionItem& item) const;
  [[nodiscard]] bool is_host_code(const SelectionItem& item) const;
  [[nodiscard]] KeptPart wanted_by_name(const SelectionItem& item) const;
  [[nodiscard]] KeptPart wanted_function(const SelectionItem& item, unsigned uses) const;
  [[nodiscard]] KeptPart wanted_with_class(const SelectionItem& member) const;
  [[nodiscard]] bool is_wanted_without_name(const SelectionItem& item);
  [[nodiscard]] bool is_absent(std::string_view name, bool types_only);
  void keep(SelectionItem& item, KeptPart how);
  void read_uses(TokenRange range, const Entity* owner);
  void use(std::string_view name, unsigned how);
  void follow_uses();

  TokenSpan tokens_;
  std::deque<SelectionItem> items_;
  std::unordered_map<std::string_view, std::vector<SelectionItem*>> by_name_;
  std::unordered_set<std::string_view> on_device_;      // The names of device functions.
  std::unordered_set<std::string_view> specialisable_;  // Those of device templates and members.
  // Each device function that has no body: its namespaces or else its class, its name and its parameters' types.
  std::set<std::tuple<Scope, std::string_view, std::string_view, std::string>> prototypes_;
  std::map<std::pair<std::string_view, bool>, std::size_t> known_absent_;
  std::unordered_set<std::string_view> namespaces_;
  std::unordered_map<std::string_view, unsigned> uses_;
  std::vector<SelectionItem*> unread_;
  bool has_host_code_ = false;
  bool is_reaching_ = false;
};

}  // namespace cukload::detail
