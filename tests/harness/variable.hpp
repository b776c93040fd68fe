#pragma once

#include "support/text.hpp"

#include <cstdlib>
#include <optional>
#include <string>

namespace cukload::test {

/// Sets an environment variable while it lives. A null value removes it.
class Variable {
public:
  Variable(const char* name, const char* value) : name_(name), before_(detail::environment(name)) { set(value); }
  Variable(const Variable&) = delete;
  Variable(Variable&&) = delete;
  Variable& operator=(const Variable&) = delete;
  Variable& operator=(Variable&&) = delete;
  ~Variable() { set(before_ ? before_->c_str() : nullptr); }

  void set(const char* value) const {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): these tests start no thread that reads the environment.
    static_cast<void>(value != nullptr ? ::setenv(name_, value, 1) : ::unsetenv(name_));
  }

private:
  const char* name_;
  std::optional<std::string> before_;
};

}  // namespace cukload::test
