#pragma once

#include <cukload/error.hpp>

#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace cukload::detail {

/// Catches disk errors, and keeps the first as a warning. Thread-safe.
class DiskErrors {
public:
  /// What `action` returns or, if it throws an `Error`, an empty value of that type.
  template <class Action>
  std::invoke_result_t<Action> attempt(const Action& action) {
    try {
      return action();
    } catch (const Error& error) {
      const std::scoped_lock lock(mutex_);
      if (!std::exchange(seen_, true)) warning_ = error.what();
      return std::invoke_result_t<Action>();
    }
  }

  [[nodiscard]] std::optional<std::string> take_warning() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(warning_, std::nullopt);
  }

private:
  std::mutex mutex_;
  std::optional<std::string> warning_;
  bool seen_ = false;
};

}  // namespace cukload::detail
