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

/// A declaration, and how much of it NVRTC gets.
struct SelectionItem {
  const Entity* entity = nullptr;
  const SelectionItem* parent = nullptr;  ///< A member's class.
  std::vector<SelectionItem*> members{};
  KeptPart kept = KeptPart::nothing;
  /// Reachable by name from a kernel or device variable. Unrelated names can match, so the item may still be unneeded.
  bool is_reached = false;
  KeptPart kept_at_most = KeptPart::whole;  ///< Lowered after NVRTC fails to compile the item.
  /// A const variable that is made constexpr, so that other constants can be computed from it.
  bool is_folded = false;
  std::string placeholder{};  ///< If the member is left out, the text that preserves its class's layout.
};

/// Decides which declarations NVRTC gets: the device code, and whatever that reaches by name.
class Selection {
public:
  /// The spans must outlive this object. `omits_headers` says that the file includes a header that NVRTC won't see.
  Selection(TokenSpan tokens, std::span<const Entity> entities, bool omits_headers);
  Selection(const Selection&) = delete;
  Selection(Selection&&) = delete;
  Selection& operator=(const Selection&) = delete;
  Selection& operator=(Selection&&) = delete;
  ~Selection() = default;

  /// Makes the selection from scratch. `also_wanted` are names that text outside the file uses.
  void choose(std::span<const std::string_view> also_wanted);

  /// Each class is followed by its members.
  [[nodiscard]] std::deque<SelectionItem>& items() noexcept { return items_; }
  [[nodiscard]] const std::deque<SelectionItem>& items() const noexcept { return items_; }
  /// If the file has no host code, every declaration is kept.
  [[nodiscard]] bool has_host_code() const noexcept { return has_host_code_; }

  /// Whether device code can do without the item, so that an error in the item may just mean that it should be left
  /// out.
  [[nodiscard]] bool is_dispensable(const SelectionItem& item) const;
  /// Makes later calls of `choose` keep only the item's declaration, or none of the item.
  void keep_less(SelectionItem& item) const;
  /// Whether device code might still compile without the item, but with a different meaning.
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
  std::unordered_set<std::string_view> specialisable_;  // The names of device templates and device member functions.
  // The device functions that have no body, each as its namespaces, its class, its name and its parameters' types.
  std::set<std::tuple<Scope, std::string_view, std::string_view, std::string>> prototypes_;
  std::map<std::pair<std::string_view, bool>, std::size_t> known_absent_;
  std::unordered_set<std::string_view> namespaces_;
  std::unordered_map<std::string_view, unsigned> uses_;
  std::vector<SelectionItem*> unread_;
  bool has_host_code_ = false;
  bool is_reaching_ = false;
};

}  // namespace cukload::detail
