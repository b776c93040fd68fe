#pragma once

#include "support/os/process.hpp"
#include "support/os/watchdog.hpp"
#include "support/stop.hpp"

#include <filesystem>
#include <string>
#include <string_view>

namespace cukload::detail {

/// Whether a shell, and nvcc's splitting at commas, would leave the word as it is.
[[nodiscard]] bool is_plain_word(std::string_view word) noexcept;

/// A private temporary folder to run nvcc in. It is removed by the destructor, or when the process dies. Its path
/// satisfies `is_plain_word`.
class Workspace {
public:
  /// Throws `io` if it can't be made.
  Workspace();
  Workspace(const Workspace&) = delete;
  Workspace(Workspace&&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  Workspace& operator=(Workspace&&) = delete;
  ~Workspace();

  [[nodiscard]] std::filesystem::path operator/(std::string_view relative) const { return path_ / relative; }
  /// Writes a file, and the folders above it.
  void write(std::string_view relative, std::string_view content) const;
  /// Gives one of the user's folders a plain name.
  void link(std::string_view relative, const std::filesystem::path& folder) const;

  /// Runs a program in the folder, and returns both of its output streams in `err`. A stop request kills the program
  /// and its children, and throws. `work` is for messages, and reads like "compiling k.cu".
  [[nodiscard]] ProcessResult run(Command command, const Stop& stop, std::string_view work) const;

private:
  std::filesystem::path path_;
  Watchdog watchdog_;
};

}  // namespace cukload::detail
