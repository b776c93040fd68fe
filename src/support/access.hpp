#pragma once

#include <utility>

namespace cukload::detail {

/// Lets the library's own code construct the public handles and reach their private state. Each handle names this
/// struct as its only friend.
struct Access {
  template <class Handle, class... Parts>
  [[nodiscard]] static Handle make(Parts&&... parts) {
    return Handle(std::forward<Parts>(parts)...);
  }

  template <class Handle>
  [[nodiscard]] static const auto& state(const Handle& handle) noexcept {
    return handle.state_;
  }

  template <class Handle>
  [[nodiscard]] static const auto& context(const Handle& handle) noexcept {
    return handle.context_;
  }

  template <class Handle>
  [[nodiscard]] static const auto& compiler(const Handle& device) noexcept {
    return device.compiler_;
  }

  template <class List>
  [[nodiscard]] static const auto& arguments(const List& list) noexcept {
    return list.arguments_;
  }

  template <class Account>
  [[nodiscard]] static auto& phases(Account& costs) noexcept {
    return costs.phases_;
  }
};

}  // namespace cukload::detail
