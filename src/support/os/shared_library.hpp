#pragma once

#include <string>

namespace cukload::detail {

/// Returns what `dlopen` does. A fork in another thread waits until the library is open.
[[nodiscard]] void* open_library(const std::string& name);

/// A library opened at run time. The library is never closed, because CUDA's libraries leave threads and exit handlers
/// behind.
class SharedLibrary {
public:
  /// Opens a path, or a bare name through the system's search. Throws `unavailable` with the loader's reason.
  explicit SharedLibrary(std::string name);

  /// Sets `function` to the symbol, or to null if the library lacks it.
  template <class Function>
  void find(Function*& function, const char* symbol) const noexcept {
    function = reinterpret_cast<Function*>(address(symbol));
  }

  /// Like `find`, but throws `unavailable` if the library lacks the symbol.
  template <class Function>
  void require(Function*& function, const char* symbol) const {
    find(function, symbol);
    if (function == nullptr) fail_missing(symbol);
  }

private:
  [[nodiscard]] void* address(const char* symbol) const noexcept;
  [[noreturn]] void fail_missing(const char* symbol) const;

  std::string name_;
  void* handle_;
};

}  // namespace cukload::detail
