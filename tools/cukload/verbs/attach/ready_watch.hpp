#pragma once

#include "attach/shared_state.hpp"
#include "support/os/file.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace cukload::cli {

/// Passes one of a program's output streams on, and notes when a text appears in it.
class ReadyWatch {
public:
  /// Throws `io` if there is no pipe to be had.
  ReadyWatch(std::string text, int destination);

  [[nodiscard]] int program_end() const noexcept { return program_end_.get(); }
  /// -1 once the stream has ended.
  [[nodiscard]] int own_end() const noexcept { return own_end_.get(); }
  /// How the program's processes find the pipe, if they get it as that stream.
  [[nodiscard]] attach::SearchedPipe as_seen_at(int stream) const;
  /// The `errno` of a write that failed for another cause than that its reader had gone, or else 0.
  [[nodiscard]] int write_error() const noexcept { return write_error_; }
  void close_program_end() { program_end_ = {}; }

  /// Passes on what is there now, and returns whether there was anything. Sets `ready_ns` if it is unset and the text
  /// has come.
  bool pass_on(std::optional<std::int64_t>& ready_ns);

private:
  std::string text_;
  int destination_;
  int write_error_ = 0;
  detail::Descriptor own_end_;
  detail::Descriptor program_end_;
  std::string tail_;  ///< The end of what has been passed on, in which the text may have begun.
};

}  // namespace cukload::cli
