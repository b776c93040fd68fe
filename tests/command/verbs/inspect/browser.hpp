#pragma once

#include "harness/paths.hpp"
#include "support/os/file.hpp"

#include <nlohmann/json_fwd.hpp>
#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

namespace cukload::test {

/// The name of a Chromium on `PATH` that runs.
[[nodiscard]] std::optional<std::string> find_chromium();

/// A headless Chromium with one tab of a laptop's size. It is driven over its standard streams, and resolves no host.
/// Whatever goes wrong, a page's exception included, is thrown.
class Browser {
public:
  explicit Browser(const std::string& program);
  Browser(const Browser&) = delete;
  Browser(Browser&&) = delete;
  Browser& operator=(const Browser&) = delete;
  Browser& operator=(Browser&&) = delete;
  ~Browser();

  /// Saves the page as a file, and waits until it has loaded.
  void open(std::string_view html);
  /// A JavaScript expression's value, as a string.
  std::string evaluate(const std::string& expression);
  /// The text of each element that the selector finds, joined by `|`.
  std::string texts(const std::string& selector);
  /// Whether the first element that the selector finds is on the screen, and not scrolled away.
  bool shows(const std::string& selector);

  // These go through the browser's own input, as a user's do.
  void hover(const std::string& selector);
  void click(const std::string& selector);
  void press(const std::string& key);

private:
  nlohmann::json call(const std::string& method, nlohmann::json params);
  nlohmann::json receive();
  void mouse(const std::string& selector, std::initializer_list<const char*> events);

  Scratch scratch_;
  detail::Descriptor channel_;
  pid_t process_ = 0;
  std::string unread_;
  std::string session_;
  int calls_ = 0;
  bool loaded_ = false;
};

}  // namespace cukload::test
